import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from linestamp.wire.json_lines import entries_to_json
from linestamp.wire.lines import LineReader

TIME = "2027-01-02T03:04:05.678Z"


def read(*pieces, max_line=1_000_000, stored=True, dated=False):
    reader = LineReader(max_line, stored=stored)
    results = [*map(reader.feed, pieces), reader.finish()]
    text = b"".join(entries_to_json(None, entries, dated=dated) for entries, _ in results)
    records = [json.loads(line) for line in text.split(b"\n")[:-1]]
    assert len(records) == sum(count for _, count in results)
    return records


def test_lines_as_people_save_them():
    records = read(b'\xef\xbb\xbfone\r\n\r\n  \n{"msg": "two", "n": 2}\r\n{"cut\n[3]')
    assert records == [{"log": "one"}, {"msg": "two", "n": 2}, {"log": '{"cut'}, {"log": "[3]"}]


def test_cri_parts_join_and_the_other_stream_stays_apart():
    parts = [f"{TIME} stdout P {'x' * 16_000}\n{TIME} stderr F oops\n"] * 25
    records = read("".join([*parts, f"{TIME} stdout F end\n"]).encode())
    assert [record["log"] for record in records] == ["oops"] * 25 + ["x" * 400_000 + "end"]
    assert records[-1]["stream"] == "stdout"


def test_docker_parts_join():
    lines = [{"log": log, "stream": "stdout", "time": TIME} for log in ("x" * 16_384, "end\n", "next\n")]
    records = read("\n".join(map(json.dumps, lines)).encode())
    assert [record["log"] for record in records] == ["x" * 16_384 + "end\n", "next\n"]


def test_a_part_that_never_ends_is_kept():
    assert read(f"{TIME} stdout P half".encode())[0]["log"] == "half"


def test_a_line_past_the_limit_is_cut_with_nothing_lost():
    assert [record["log"] for record in read(b"abcdefghij\nabcd\n", max_line=4)] == [
        "abcd",
        "efgh",
        "ij",
        "abcd",
    ]


@pytest.mark.parametrize(
    ("date", "moved"), [(1798859045.25, True), (20270102, False), (1798859045250, False)]
)
def test_a_live_line_takes_fluent_bits_date(date, moved):
    line = json.dumps({"date": date, "log": "a"}).encode()
    assert read(line, stored=False) == [{"log": "a"} if moved else {"date": date, "log": "a"}]
    assert read(line, stored=False, dated=True)[0]["date"] == date


LINES = st.lists(
    st.binary(max_size=30)
    | st.sampled_from(
        [f"{TIME} {stream} {flag} text".encode() for stream in ("stdout", "stderr") for flag in "PF"]
    )
    | st.sampled_from([b"{}", b'{"a": [1]}', b"\r", b"y" * 200])
)


@given(LINES, st.integers(1, 50))
def test_any_split_gives_the_same_records(lines, step):
    data = b"\n".join(lines)
    pieces = [data[start : start + step] for start in range(0, len(data), step)]
    assert read(*pieces, max_line=150) == read(data, max_line=150)


@pytest.mark.parametrize(
    ("record", "fields"), [({}, {}), ({"a": 1}, {"a": 1}), ([1], {"record": [1]}), ({1: 2}, {"$map": [1, 2]})]
)
def test_any_record_becomes_a_json_line(record, fields):
    entry = msgpack.encode([7, record])
    assert json.loads(entries_to_json(b"app", entry)) == {"date": 7, "tag": "app", **fields}
    assert json.loads(entries_to_json(None, entry, dated=False)) == fields
