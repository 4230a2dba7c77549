import gzip
import time
from compression import zstd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Raw
from msgspec.msgpack import Ext, decode, encode

from linestamp.wire.errors import LimitError, WireError
from linestamp.wire.frame import Outgoing, Signal, encode_frame, relayed
from linestamp.wire.frames import FrameReader
from linestamp.wire.values import read_control, whole_arrays
from tests.support.forward import event_time, packed, unpack

ENTRY = [1700000000, {"log": "a"}]


def read(*pieces, max_frame=1 << 20, max_event=1 << 19):
    """Every entry with its tag, every ack, and the error that ended it all."""
    reader = FrameReader(max_frame, max_event, b"bare")
    pending, events, acks = b"", [], b""
    try:
        for piece in pieces:
            pending += piece
            while True:
                frame = reader.next_frame(pending)
                pending = pending[reader.consumed :]
                if frame is None:
                    break
                acks += frame.ack
                if isinstance(frame, Signal):
                    events.append(frame)
                else:
                    events += [(frame.tag, encode(entry)) for entry in unpack(bytes(frame.entries))]
    except WireError as error:
        return events, acks, error
    return events, acks, None


scalars = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats(allow_nan=False)
    | st.text(max_size=40)
    | st.binary(max_size=300)
    | st.builds(Ext, st.integers(1, 9), st.binary(max_size=17))
)
keys = st.text(max_size=5)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=17) | st.dictionaries(keys, inner), max_leaves=8
)
records = st.dictionaries(keys, values, max_size=3)
times = (
    st.integers(0, 2**31)
    | st.builds(event_time, st.integers(0, 2**32 - 1), st.integers(0, 10**9 - 1))
    | st.floats(0, 2e9)
)
entries = st.lists(st.tuples(times | st.tuples(times, records), records), max_size=3)


@st.composite
def frames(draw):
    """The bytes of one frame, the events in it, and its ack."""
    tag = draw(st.sampled_from(["app", "kube." + "x" * 40]))
    mode = draw(st.sampled_from(["message", "forward", "packed", "gzip", "zstd", "bare", "heartbeat"]))
    options = draw(st.none() | st.fixed_dictionaries({}, optional={"chunk": keys, "other": values}))
    inside = [(draw(times), draw(records))] if mode in ("message", "bare") else draw(entries)
    if mode == "heartbeat":
        return b"\xc0", [], b""
    if mode == "bare":
        return encode(inside[0]), [(b"bare", encode(inside[0]))], b""
    if mode in ("gzip", "zstd"):
        options = (options or {}) | {"compressed": mode}
        body = [{"gzip": gzip, "zstd": zstd}[mode].compress(packed(inside))]
    else:
        body = {"message": inside[:1] and list(inside[0]), "forward": [inside], "packed": [packed(inside)]}[
            mode
        ]
    tail = [options] if options is not None or draw(st.booleans()) else []
    ack = encode({"ack": options["chunk"]}) if options and "chunk" in options else b""
    return encode([tag, *body, *tail]), [(tag.encode(), encode(entry)) for entry in inside], ack


@settings(max_examples=60)
@given(st.lists(frames(), max_size=4))
def test_agrees_with_msgspec_at_every_split_point(stream):
    data = b"".join(frame for frame, _, _ in stream)
    expected = (
        [event for _, events, _ in stream for event in events],
        b"".join(ack for *_, ack in stream),
        None,
    )
    assert read(*(data[at : at + 1] for at in range(len(data)))) == expected
    for at in range(len(data) + 1):
        assert read(data[:at], data[at:]) == expected


@settings(max_examples=200)
@given(frames(), st.data())
def test_damaged_frames_end_the_same_way_however_they_are_split(frame, draw):
    data = bytearray(frame[0])
    for _ in range(draw.draw(st.integers(1, 3))):
        data[draw.draw(st.integers(0, len(data) - 1))] = draw.draw(st.integers(0, 255))

    def outcome(pieces):
        reader, pending, consumed = FrameReader(1 << 20, 1 << 19), b"", 0
        try:
            for piece in pieces:
                pending += piece
                while True:
                    found = reader.next_frame(pending[consumed:])
                    consumed += reader.consumed
                    if found is None:
                        break
        except WireError:
            return "refused"
        return consumed

    assert outcome([data]) == outcome(data[at : at + 1] for at in range(len(data)))


@given(values)
def test_finds_the_end_of_a_value_where_msgspec_does(value):
    data = encode([value])
    assert whole_arrays(data + data + data[:-1]) == (2 * len(data), 2)


def test_a_large_frame_in_small_pieces_is_walked_once():
    data = memoryview(encode(["app", [ENTRY] * 200_000]))
    reader = FrameReader(1 << 30, 1 << 20)
    started = time.process_time()
    assert not any(reader.next_frame(data[:end]) for end in range(1, len(data), 50))
    assert len(reader.next_frame(data).entries) == 200_000 * len(encode(ENTRY))
    assert time.process_time() - started < 10  # starting over each time would take minutes


def test_one_record_frames_of_a_tag_become_one_batch():
    data = b"".join(encode([tag, 5, {"n": n}]) for n, tag in enumerate("aaab"))
    reader = FrameReader(1000, 1000)
    frame = reader.next_frame(data)
    assert (frame.tag, frame.ordered) == (b"a", True)
    assert unpack(frame.entries) == [[5, {"n": n}] for n in range(3)]
    assert reader.next_frame(data[reader.consumed :]).tag == b"b"


def test_frames_that_want_an_ack_are_not_batched_with_those_that_do_not():
    reader = FrameReader(1000, 1000)
    frame = reader.next_frame(encode(["a", 5, {}]) + encode(["a", 6, {}, {"chunk": "c"}]))
    assert (unpack(frame.entries), frame.ack) == ([[5, {}]], b"")


def test_message_metadata_moves_into_the_entry():
    events, _, _ = read(encode(["a", 5, {"log": "x"}, {"metadata": {"zone": "b"}}]))
    assert events == [(b"a", encode([[5, {"zone": "b"}], {"log": "x"}]))]


def test_fluentd_packs_into_a_str_and_calls_no_compression_text():
    payload = packed([ENTRY, [1, {"b": b"\xff"}]])
    frame = encode(["a", Raw(b"\xdb" + len(payload).to_bytes(4) + payload), {"compressed": "text"}])
    assert len(read(frame)[0]) == 2


@pytest.mark.parametrize(("method", "module"), [("gzip", gzip), ("zstd", zstd)])
def test_every_member_is_decoded_and_a_cut_one_is_refused(method, module):
    members = module.compress(packed([ENTRY] * 4)) * 3
    assert len(read(encode(["a", members, {"compressed": method}]))[0]) == 12
    events, _, error = read(encode(["a", members[:-3], {"compressed": method}]))
    assert (events, "damaged" in str(error)) == ([], True)


def nested(depth):
    return Raw(b"\x81\xa1k" * depth + b"\x01")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"GET / HTTP/1.1\r\n", "lines://"),
        (b"\x16\x03\x01", "TLS"),
        (encode(["a"]), "2 to 4 elements"),
        (encode([1, 2, 3]), "tag is not a string"),
        (encode(["a", {}]), "neither entries nor a time"),
        (encode(["a", 5]), "3 or 4 elements"),
        (encode(["a", 5, "text"]), "not a map"),
        (encode(["a", [[5, "text"]]]), "record is not a map"),
        (encode(["a", encode([[5, 1], {}])]), "metadata is not a map"),
        (encode(["a", -5, {}]), "before 1970"),
        (encode([event_time(5, 10**9), {}]), "nanoseconds"),
        (encode(["a", [7]]), "neither [time, record]"),
        (encode(["a", [ENTRY], 7]), "options are not a map"),
        (encode(["a", [ENTRY], {"chunk": 7}]), "chunk id"),
        (encode(["a", encode(ENTRY)[:-1]]), "end in the middle"),
        (encode(["a", b"x", {"compressed": "lz4"}]), "unknown compression"),
        (encode(["a", [Raw(b"\xc1")]]), "not valid msgpack"),
    ],
)
def test_a_malformed_frame_is_named_and_the_good_one_before_it_is_kept(data, cause):
    events, acks, error = read(encode(["a", 5, {}, {"chunk": "good"}]) + data)
    assert (len(events), acks) == (1, encode({"ack": "good"}))
    assert cause in str(error)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"\x92\xa1a\xc6\x7f\xff\xff\xff", "max_frame_mb"),
        (b"\x92\xa1a\xdd\x7f\xff\xff\xff", "max_frame_mb"),
        (b"\x93\xa1a\x05\x81\xa3log\xdb\x00\x09\x00\x00", "max_event_mb"),
        (b"\x92\xdb\x00\x01\x00\x00", "tag is longer"),
        (encode(["a", encode([5, {"log": "x" * 600_000}])]), "max_event_mb"),
        (encode(["a", gzip.compress(bytes(50_000_000)), {"compressed": "gzip"}]), "decompresses"),
        (encode(["a", zstd.compress(bytes(50_000_000)), {"compressed": "zstd"}]), "decompresses"),
        (encode(["a", encode([5, {}]) * 100_001]), "100,000 events"),
    ],
    ids=range(8),
)
def test_a_limit_is_refused_as_soon_as_it_shows(start, cause):
    error = read(start)[2]
    assert isinstance(error, LimitError)
    assert cause in str(error)


@pytest.mark.parametrize(
    "wrap", [lambda r: ["a", 5, r], lambda r: ["a", [[5, r]]], lambda r: ["a", encode([5, r])]]
)
def test_nesting_has_the_same_limit_in_every_mode(wrap):
    assert read(encode(wrap(nested(62))))[2] is None
    assert "nested more than 62" in str(read(encode(wrap(nested(63))))[2])


def test_a_signal_is_relayed_as_it_came_under_a_new_chunk_id():
    options = {"chunk": "old", "fluent_signal": 1, "compressed": "gzip"}
    (signal,), _, _ = read(encode(["m", b"opaque", options]))
    assert decode(b"".join(encode_frame(relayed(signal), "new"))) == [
        "m",
        b"opaque",
        options | {"chunk": "new"},
    ]


@pytest.mark.parametrize("method", ["none", "gzip", "zstd"])
def test_our_own_frames_read_back(method):
    frame = b"".join(encode_frame(Outgoing(b"caf\xe9", packed([ENTRY] * 2), 2), "id", method))
    assert read(frame) == ([(b"caf\xe9", encode(ENTRY))] * 2, encode({"ack": "id"}), None)


@given(st.binary(max_size=60))
def test_control_messages_never_crash(data):
    try:
        found = read_control(data)
    except WireError:
        return
    assert found is None or 0 < found[1] <= len(data)


def test_an_empty_tag_gives_way_to_the_default():
    assert [tag for tag, _ in read(encode(["", [ENTRY]]) + encode(["", *ENTRY]))[0]] == [b"bare"] * 2


PODS = [
    {"pod": "cart-1", "labels": {"app": "cart"}},
    {"pod": "cart-2", "labels": {"app": "cart"}},
    {"pod": [1]},
]


@given(st.lists(st.lists(st.sampled_from(PODS), max_size=6), min_size=1, max_size=6), st.integers(0, 900))
def test_records_whose_metadata_repeats_are_found_wherever_the_bytes_are_cut(records, cut):
    entries = [[1700000000, {str(place): pod for place, pod in enumerate(pods)}] for pods in records]
    for frame in (encode(["app", entries]), encode(["app", packed(entries)])):
        assert read(frame[:cut], frame[cut:]) == ([(b"app", encode(entry)) for entry in entries], b"", None)
