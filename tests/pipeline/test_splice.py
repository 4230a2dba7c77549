import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.pipeline.stream import Stream
from linestamp.settings import Settings
from tests.pipeline.rig import (
    NOON,
    Raw,
    entries,
    hash_of,
    pack,
    pipeline,
    raw_text,
    rule,
    run,
    sent,
    total,
    unpack_run,
    withheld,
)

LINE = "INFO cache warmed in 12 ms"
SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.text() | st.binary()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=6
)
KEYS = st.sampled_from(["log", "msg", "service", "pattern_hash", "kubernetes", "level"]) | st.text()


def event_time(seconds, nanos=0):
    return msgspec.msgpack.Ext(0, seconds.to_bytes(4, "big") + nanos.to_bytes(4, "big"))


def group(attributes, inside):
    opening = pack([[event_time(0xFFFFFFFF), {"schema": "otlp"}], attributes])
    return opening + inside + pack([[event_time(0xFFFFFFFE), {}], {}])


def test_only_the_stamp_is_added():
    fields = (
        pack("log") + raw_text(b"caf\xe9 order 7") + pack("n") + b"\xd2\0\0\0\1" + pack("n") + pack(b"bin")
    )
    batch = run(pipeline(), [Raw(b"\xdf\0\0\0\3" + fields)])
    ((tag, data, count),) = batch.forwarded
    assert (tag, count) == (b"app", 1)
    assert data[:-11] == b"\x92" + pack(NOON) + b"\xdf\0\0\0\4" + fields + pack("pattern_hash") + b"\xab"


@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=18), max_size=4))
def test_any_record_keeps_its_fields_in_order(records):
    pipe = pipeline()
    out = sent(run(pipe, records))
    assert [pack(one) for one in out] == [
        pack(record | {"pattern_hash": one["pattern_hash"]}) for record, one in zip(records, out, strict=True)
    ]
    assert total(pipe, "linestamp_pattern_bytes_total") == sum(map(len, map(pack, records)))
    assert total(pipe, "linestamp_pattern_emitted_bytes_total") == sum(map(len, map(pack, out)))


@pytest.mark.parametrize("size", [14, 15, 16, 65_535])
def test_a_full_map_header_grows(size):
    record = {"log": LINE} | {f"k{n}": n for n in range(size - 1)}
    assert sent(run(pipeline(), [record])) == [record | {"pattern_hash": hash_of(LINE)}]


def test_the_stamp_field_is_a_setting():
    pipe = pipeline(settings=Settings(stamp_field="id"))
    assert sent(run(pipe, [{"id": [1], "log": LINE}])) == [{"id": hash_of(LINE), "log": LINE}]


@given(st.binary(max_size=30), st.integers(0, 80))
def test_damaged_entries_are_refused_or_balance(noise, place):
    pipe, good = pipeline(), entries([LINE, LINE])
    try:
        batch = pipe.process(b"app", good[:place] + noise + good[place:])
    except LinestampError as error:
        assert "malformed" in str(error) and total(pipe) == 0
    else:
        batch.commit()
        assert total(pipe) == batch.events == sum(count for *_, count in batch.forwarded)


def test_what_cannot_be_understood_passes():
    records = [[1, 2], None, {}, {"cpu": 3}, {"msg": {"a": 1}}]
    pipe = pipeline(rule("drop", errors=True))
    out = sent(run(pipe, records))
    assert out[:2] == records[:2] and len(out) == total(pipe, outcome="passed") == 5


def test_metadata_is_kept_or_counted():
    data = pack([[event_time(NOON, 7), {"zone": "b"}], {"log": LINE}]) + pack([NOON + 0.5, {"log": LINE}])
    kept = pipeline(keep_metadata=True).process(b"app", data)
    plain = pipeline().process(b"app", data)
    later = event_time(NOON, 500_000_000)
    assert [t for t, _ in unpack_run(*kept.forwarded[0][1:])] == [[event_time(NOON, 7), {"zone": "b"}], later]
    assert [t for t, _ in unpack_run(*plain.forwarded[0][1:])] == [event_time(NOON, 7), later]
    assert (kept.stripped_metadata, plain.stripped_metadata) == (0, 1)


def test_each_split_frame_has_its_group_markers(monkeypatch):
    monkeypatch.setattr(limits, "FORWARD_FRAME_BYTES", 1000)
    data = group({"resource": {"host": "a"}}, entries([LINE] * 100))
    frames = pipeline(keep_metadata=True).process(b"app", data).forwarded
    first, last = unpack_run(group({"resource": {"host": "a"}}, b""), 2)
    assert len(frames) > 4 and sum(count - 2 for *_, count in frames) == 100
    for _, packed, count in frames:
        inside = unpack_run(packed, count)
        assert len(packed) < 1100 and (inside[0], inside[-1]) == (first, last)
    assert len(sent(pipeline().process(b"app", data))) == 100


def test_a_withheld_event_is_whole():
    record = {"log": LINE, "service": "cart", "pattern_hash": "old"}
    data = group({"resource": {"host": "a"}}, pack([[event_time(NOON, 7), {"zone": "b"}], record]))
    batch = pipeline(rule("offload"), keep_metadata=True).process(b"app", data)
    ((time_ns, tag, _, service, severity, metadata, kept),) = withheld(batch)
    assert (time_ns, tag, service, severity, kept) == (NOON * 10**9 + 7, "app", "cart", 3, record)
    assert metadata == {"zone": "b", "linestamp_group": {"resource": {"host": "a"}}}
    assert batch.forwarded == []


def test_lines_of_a_file_take_their_own_time_or_a_neighbours():
    pipe, stream = pipeline(rule("offload"), live=False), Stream()
    lines = ["starting up now", "2023-11-15 12:00:00 INFO ready", "2023-11-15 12:00:09 INFO ready"]
    batches = [run(pipe, part, time=0, stream=stream) for part in (lines, ["still going strong"])]
    assert [row[0] // 10**9 - NOON for batch in batches for row in withheld(batch)] == [0, 0, 9, 9]
    assert [batch.time_span for batch in batches] == [(NOON * 10**9, (NOON + 9) * 10**9), None]


def test_a_live_line_with_a_time_that_cannot_be_sent_takes_its_arrival():
    batch = run(pipeline(), ["1969-12-31 19:00:00 INFO ready", "2200-01-01 00:00:00 INFO ready"], time=0)
    for moment, _ in unpack_run(*batch.forwarded[0][1:]):
        assert abs(int.from_bytes(moment.data[:4], "big") - time.time()) < 60


def test_the_input_may_be_reused_before_the_commit():
    pipe, data = pipeline(), bytearray(entries([{"log": LINE, "service": "cart"}]))
    batch = pipe.process(b"app", memoryview(data))
    data.clear()
    batch.commit()
    assert total(pipe, service="cart") == 1 and sent(batch)[0]["log"] == LINE


def test_threads_identify_alike():
    pipe = pipeline()
    parts = [entries([f'{{"msg": "step {"ab" * n} done", "service": "s{n}"}}'] * 600) for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        batches = [pipe.decide(one) for one in pool.map(lambda part: pipe.identify(b"app", part), parts)]
    assert [one.forwarded for one in batches] == [
        pipeline().process(b"app", part).forwarded for part in parts
    ]
    for batch in batches:
        batch.commit()
    assert total(pipe, service="s5") == 600


@given(
    st.lists(st.dictionaries(KEYS | st.just("sample_rate"), VALUES | st.just(LINE), max_size=18) | SCALARS),
    st.sampled_from([rule("pass"), rule("compact"), rule("sample", rate=0.5), rule("tier_down")]),
)
def test_bytes_that_are_only_counted_equal_those_that_are_sent(records, table):
    long = {"log": b"cache warmed in " + b"1" * 250, "pattern_hash": None}
    sending, counting = (pipeline(table, live=False, forward=forward) for forward in (True, False))
    for pipe in (sending, counting):
        run(pipe, [*records, long, LINE] * 3, salt=b"same")
    assert counting.counters.drain() == sending.counters.drain()
