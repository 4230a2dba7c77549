import asyncio
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw
from msgspec.msgpack import encode

from linestamp.errors import LinestampError
from linestamp.sidecar.appender import Appender
from linestamp.sidecar.backlog import frames_of, to_record
from linestamp.sidecar.segment import Segment
from linestamp.wire.frame import Outgoing
from tests.support.forward import packed, unpack

GOLDEN = Path(__file__).with_name("golden")
EVENTS = [[[record, event, "x" * 9] for event in range(3)] for record in range(4)]


def append(segment, records):
    async def write():
        outcome, pieces = asyncio.Future(), segment.pieces_for(records)
        Appender("spool").start(segment.path, segment.size, pieces, outcome.set_result)
        if error := await outcome:
            raise error
        segment.size += sum(map(len, pieces))

    asyncio.run(write())


def written(path):
    path.unlink(missing_ok=True)
    segment = Segment(path)
    for events in EVENTS:
        append(segment, [[packed(events[:1]), packed(events[1:])]])
    return segment


def events_in(segment):
    return [event for payload in segment.read() for event in unpack(payload)]


def test_a_cut_anywhere_keeps_every_whole_event_and_says_so(tmp_path):
    segment = written(tmp_path / "1.spool")
    whole = segment.path.read_bytes()
    for size in range(len(whole) + 1):
        segment.path.write_bytes(whole[:size])
        survivors = [event for events in EVENTS for event in events if encode(event) in whole[:size]]
        assert events_in(segment) == survivors
        assert segment.torn_only
        assert bool(segment.lost_bytes) == (size > 8 and (size - 8) % ((len(whole) - 8) // 4) != 0)


@given(st.data())
def test_a_changed_byte_costs_one_record_at_most(tmp_path, data):
    segment = written(tmp_path / "1.spool")
    content = bytearray(segment.path.read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    segment.path.write_bytes(content)
    found = [unpack(payload) for payload in segment.read()]
    assert all(events in EVENTS for events in found)
    assert len(found) == 4 or (len(found) == 3 and segment.lost_bytes and not segment.torn_only)


def test_blocks_that_a_power_cut_left_blank_are_not_taken_for_events(tmp_path):
    segment = Segment(tmp_path / "1.spool")
    append(segment, [[packed([[1, "kept"], [2, "x" * 2000], [3, "y" * 2000]])]])
    segment.path.write_bytes(segment.path.read_bytes()[:100] + bytes(2500))
    assert events_in(segment) == [[1, "kept"]]


def test_a_file_deleted_under_us_takes_no_writes(tmp_path):
    segment = written(tmp_path / "1.spool")
    segment.path.unlink()
    with pytest.raises(FileNotFoundError):
        append(segment, [[encode([1])]])


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "1.spool").write_bytes(b"LSSPOOL\x02")
    with pytest.raises(LinestampError, match="upgrade linestamp"):
        Segment(tmp_path / "1.spool").check_format()


FRAMES = [
    Outgoing(b"caf\xe9", packed([[1800000000, {"log": "one"}], [1800000001, {"log": "two"}]]), 2),
    Outgoing(b"metrics", encode(b"opaque"), 0, {"fluent_signal": Raw(b"\x01")}),
]


def test_format_1_is_still_read_and_written(tmp_path):
    golden = Segment(GOLDEN / "forward-1.spool")
    assert frames_of(golden) == FRAMES
    again = Segment(tmp_path / "1.spool")
    again.marker = golden.head()[8:]
    append(again, list(map(to_record, FRAMES)))
    assert again.path.read_bytes() == golden.path.read_bytes()


def test_a_group_of_more_records_than_one_system_call_takes(tmp_path):
    segment, events = Segment(tmp_path / "1.spool"), [[number, "x"] for number in range(1500)]
    append(segment, [[packed([event])] for event in events])
    assert events_in(segment) == events
    assert segment.size == segment.path.stat().st_size
