import base64
import json
import random
import subprocess
import time
import tracemalloc
import uuid

import duckdb
import pytest
from msgspec import Raw, msgpack

from linestamp.archive.objects import ObjectBuilder
from linestamp.codec.json_in import from_json
from linestamp.errors import LinestampError
from linestamp.insight.retriever_query import retriever_query
from linestamp.settings import Settings
from tests.support.archives import NOON_NS, archived_lines, withheld, write_archive
from tests.support.programs import need

HOUR_NS = 3600 * 10**9


@pytest.fixture
def settings(tmp_path):
    return Settings(archive=str(tmp_path), state=tmp_path / "state")


def partitions(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("data/*/*"))


def test_a_line_keeps_the_whole_event(settings, tmp_path):
    record = msgpack.encode({"log": Raw(b"\xaccaf\xe9 order 7"), "blob": b"\0\1", "n": [1, 2.5, None]})
    write_archive(settings, [withheld(Raw(record), NOON_NS + 7, severity=5, metadata={"zone": "b"})])
    [line] = archived_lines(tmp_path)
    assert from_json(json.dumps(line.pop("record")).encode(), markers=True) == record
    assert line == {
        "time": "2026-01-01T12:00:00.000000007Z",
        "tag": "app",
        "pattern_hash": "00000000001",
        "service": "cart",
        "severity": "ERROR",
        "metadata": {"zone": "b"},
    }


def test_events_go_to_their_own_hour_and_implausible_ones_are_still_found(settings, tmp_path):
    far = time.time_ns() + 400 * 24 * HOUR_NS
    write_archive(settings, [withheld("x", at) for at in (NOON_NS, NOON_NS - 1, -5, 10**9, far)])
    assert partitions(tmp_path) == [
        "data/dt=1970-01-01/hour=00",
        "data/dt=2026-01-01/hour=11",
        "data/dt=2026-01-01/hour=12",
    ]
    for window, count in [(("1960-01-01", "1971-01-01"), 2), (("now+399d", "now+401d"), 1)]:
        assert retriever_query(settings, from_=window[0], to=window[1]).data.events_matched == count


def test_a_source_written_twice_is_stored_once_and_other_sources_are_all_kept(settings, tmp_path):
    events = [withheld("same") for _ in range(3)]
    write_archive(settings, events, b"segment 1")
    write_archive(settings, [b"".join(events)], b"segment 1")
    assert len(archived_lines(tmp_path)) == 3
    for source in (b"segment 2", None, None):
        write_archive(settings, events, source)
    assert len(archived_lines(tmp_path)) == 12


def test_damaged_input_is_refused(settings):
    with pytest.raises(LinestampError, match="damaged at byte"):
        write_archive(settings, [withheld("whole") + withheld("cut")[:-1]])


@pytest.mark.parametrize("kind", ["uuid", "base64", "constant"])
def test_the_index_stays_within_a_fifth_and_selective(settings, kind):
    chance = random.Random(1)
    fresh = {
        "uuid": lambda: str(uuid.UUID(int=chance.getrandbits(128))),
        "base64": lambda: base64.b64encode(chance.randbytes(18)).decode(),
        "constant": lambda: "same",
    }[kind]
    events = [withheld(f"request {fresh()} done by {fresh()}", NOON_NS + n * 997_003) for n in range(120_000)]
    events[70_000] = withheld("dial failed: xECONNREFUSEDx trace 5f0c2a9be7d14c38a1")
    written = write_archive(settings, [b"".join(events)])
    assert written.index_bytes <= 0.2 * written.data_bytes
    for search in ('includes(text, "ECONNREFUSED")', 'word(text, "5f0c2a9be7d14c38a1")'):
        data = retriever_query(settings, from_="2026-01-01", search=search).data
        assert data.events_matched == 1
        assert data.diagnostics.frames_read <= 3 < data.diagnostics.frames_skipped
        assert data.diagnostics.index_bytes_read < max(written.index_bytes / 4, 4096)


def test_a_huge_event_is_found_by_any_part(settings):
    write_archive(settings, [withheld("small"), withheld("lorem ipsum " * 300_000 + "needle")])
    data = retriever_query(settings, from_="2026-01-01", search='word(text, "needle")').data
    assert len(data.events_preview[0]["record"]["log"]) == 3_600_006


def test_memory_is_bounded_however_many_hours_are_open():
    chance = random.Random(2)
    chunks = (
        withheld(chance.randbytes(500).hex(), NOON_NS - chance.randrange(40) * HOUR_NS) for _ in range(30_000)
    )
    tracemalloc.start()
    try:
        events = sum(built.events for built in ObjectBuilder(["log"], NOON_NS, 20_000, 2 << 20).build(chunks))
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
    assert events == 30_000


def test_more_hours_than_a_writer_keeps_open():
    chunk = b"".join(withheld("x", NOON_NS - hour * HOUR_NS) for hour in range(5_000))
    assert len({built.hour for built in ObjectBuilder(["log"], NOON_NS).build([chunk])}) == 5_000


def test_other_engines_read_it_in_place(settings, tmp_path):
    events = [withheld(f"order {n}", NOON_NS + n * 10**10, service=f"s{n % 3}") for n in range(20_000)]
    odd = [withheld({"log": Raw(b"\xa1\xe9"), "n": {"a": 1}}), withheld("stray", 1)]
    write_archive(settings, events + odd + [withheld(f"burst {n}") for n in range(20_000)])
    everything = retriever_query(settings, from_=0).data
    unpacked = subprocess.check_output([need("zstd"), "-dc", *tmp_path.glob("data/*/*/*")])
    assert unpacked.count(b"\n") == everything.events_matched == 40_002

    table = f"""read_ndjson('{tmp_path}/data/*/*/*.jsonl.zst', hive_partitioning = true,
        columns = {{time: 'TIMESTAMP_NS', service: 'VARCHAR', record: 'JSON'}})"""
    assert (
        dict(duckdb.sql(f"SELECT service, count(*) FROM {table} GROUP BY 1").fetchall())
        == everything.by_service
    )
    # Pruned partitions are never opened, so damage to them goes unseen.
    for path in tmp_path.glob("data/dt=2026-01-01/*/*"):
        path.write_bytes(b"not zstd")
    [(count,)] = duckdb.sql(
        f"SELECT count(*) FROM {table} WHERE dt = '2026-01-02' AND hour = '03'"
    ).fetchall()
    assert (
        count
        == 360
        == retriever_query(settings, from_="2026-01-02T03", to="2026-01-02T04").data.events_matched
    )


def test_members_that_repeat_from_record_to_record_come_back_whole(settings, tmp_path):
    chance = random.Random(1)
    values = [
        "stdout",
        "caf\xe9",
        7,
        {"pod": "cart-1"},
        {"pod": "cart-2"},
        {1: "odd key"},
        {"$map": "marker"},
    ]
    keys = ["$base64", *(f"key{number}" for number in range(40))]
    forms = [
        {key: chance.choice(values[:reach]) for key in chance.sample(keys, size)}
        for size in (1, 2, 3, 40)
        for reach in (2, 5, 7)
    ]
    records = [chance.choice(forms) | {"n": chance.randrange(3)} for _ in range(3000)]
    write_archive(settings, [b"".join(map(withheld, records))])
    restored = [
        from_json(json.dumps(line["record"]).encode(), markers=True) for line in archived_lines(tmp_path)
    ]
    assert restored == list(map(msgpack.encode, records))
