import base64
import gzip
import json
import socket

import pytest
from fluent.sender import FluentSender
from msgspec import Raw
from msgspec.msgpack import Ext, encode

from tests.support.forward import NextHop, Sender, entries_of, event_time, packed, unpack, wait_until
from tests.support.sidecar import Sidecar

RECORDINGS = [
    "default",
    "ack",
    "gzip",
    "time_as_integer",
    "metadata_retained",
    "metadata_not_retained",
    "message_mode",
    "groups",
    "groups_not_retained",
    "metrics",
    "traces",
    "duplicate_keys",
    "unix_socket",
    "tcp_json_lines",
    "tcp_msgpack",
]


def as_expected(value):
    if isinstance(value, dict):
        return {key: as_expected(each) for key, each in value.items()}
    return {"$base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else value


def nanoseconds(time):
    if isinstance(time, Ext):
        return int.from_bytes(time.data[:4]) * 10**9 + int.from_bytes(time.data[4:])
    return time * 10**9


def play(url, data):
    """Everything that the sidecar answers before it hangs up."""
    with Sender(url) as sender:
        sender.socket.sendall(data)
        sender.socket.shutdown(socket.SHUT_WR)
        return list(iter(sender.read, None))


@pytest.fixture(scope="module")
def before_fluent_bit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unix")
    listen = ["forward://127.0.0.1:0", "lines://127.0.0.1:0", f"forward+unix://{folder}/in"]
    with (
        NextHop(folder / "out") as hop,
        Sidecar(folder, forward=hop.url, listen=listen, forward_metadata=True) as one,
    ):
        yield one, hop


@pytest.mark.parametrize("name", RECORDINGS)
def test_recordings_of_fluent_bit(captures, before_fluent_bit, name):
    sidecar, hop = before_fluent_bit
    hop.frames.clear()
    data = (captures / f"{name}.bin").read_bytes()
    expected = [json.loads(line) for line in (captures / f"{name}.expected.jsonl").read_bytes().splitlines()]
    frames = [] if name.startswith("tcp_") else unpack(data)
    answers = play(sidecar.urls[{"tcp": 1, "unix": 2}.get(name.partition("_")[0], 0)], data)

    assert answers == [{"ack": frame[-1]["chunk"]} for frame in frames if isinstance(frame[-1], dict)]
    found, markers = [], []
    for place, (tag, (time, record)) in enumerate(hop.entries()):
        time, metadata = time if isinstance(time, list) else (time, {})
        if nanoseconds(time) >= 0xFFFFFFFE * 10**9:
            markers.append((place, [[time, metadata], record]))
            continue
        assert len(record.pop("pattern_hash")) == 11
        event = {
            "tag": tag,
            "time_ns": nanoseconds(time),
            "metadata": metadata,
            "record": as_expected(record),
        }
        found.append(event)
    assert found == [
        event | {"tag": event["tag"] or "lines", "metadata": event["metadata"] or {}} for event in expected
    ]
    assert markers == ([(0, frames[0][1][0]), (22, frames[0][1][22])] if name == "groups" else [])
    if name in ("metrics", "traces"):
        relayed = [(tag, body, options | {"chunk": ""}) for tag, body, options in hop.frames]
        assert relayed == [(tag, body, options | {"chunk": ""}) for tag, body, options in frames]


def test_every_byte_of_a_record_but_the_stamp_leaves_as_it_came(relay):
    sidecar, hop = relay
    pairs = (
        b"\xa3log\xdb\x00\x00\x00\x0ccaf\xe9 order 7\xa1n\xcf"
        + bytes(8)
        + b"\xa1b\xc4\x01\xff\xa1n\xca?\x80\0\0"
    )
    assert sidecar.sender().send_frame(["app", [[5, Raw(b"\xdf\0\0\0\4" + pairs)], [6, {"log": "good"}]]])
    assert pairs in hop.frames[0][1]
    assert "linestamp_pattern_events_total" in sidecar.get("/metrics")


def test_the_default_output_is_the_plain_form_and_says_what_it_left_out(relay):
    sidecar, hop = relay
    moment = event_time(1800000000, 123456789)
    entries = [[moment, {"log": "a"}], [[moment, {"zone": "b"}], {"log": "b"}], [1800000000.5, {"log": "c"}]]
    assert sidecar.sender().send_frame(["app", entries])
    assert [entry[0] for _, entry in hop.entries()] == [moment, moment, event_time(1800000000, 500000000)]
    assert hop.frames[0][2].keys() == {"chunk", "size"}
    assert sidecar.metric("linestamp_stripped_metadata_events_total") == 1
    assert "forward_metadata" in sidecar.log()


def test_three_gzip_members_of_four_events(relay):
    sidecar, hop = relay
    assert sidecar.sender().send_frame(
        ["app", gzip.compress(packed(entries_of("abcd"))) * 3], compressed="gzip"
    )
    assert hop.lines() == list("abcd") * 3


def test_a_frame_too_large_for_the_next_hop_is_split(relay):
    sidecar, hop = relay
    lines = [f"{number} {'x' * 1000}" for number in range(25_000)]
    assert sidecar.send(lines)
    assert hop.lines() == lines
    assert max(len(payload) for _, payload, _ in hop.frames) < 2_500_000


def test_heartbeats(relay):
    sidecar, _ = relay
    errors = sidecar.metric("linestamp_errors_total")
    assert play(sidecar.url, b"") == []
    with sidecar.sender() as sender, socket.socket(type=socket.SOCK_DGRAM) as udp:
        sender.socket.sendall(b"\xc0")
        assert sender.send(["after a nil"])
        udp.settimeout(10)
        udp.sendto(b"\0", sender.socket.getpeername())
        assert udp.recv(9) == b"\0"
    assert sidecar.metric("linestamp_errors_total") == errors


def test_a_logging_library_that_writes_record_by_record(relay):
    sidecar, hop = relay
    with FluentSender("app", host="127.0.0.1", port=int(sidecar.url.rpartition(":")[2])) as library:
        for number in range(2000):
            library.emit("web", {"n": number})
    assert [record["n"] for record in hop.wait_for(2000)] == list(range(2000))
    assert len(hop.frames) < 500


def test_lines_as_people_send_them(relay):
    sidecar, hop = relay
    play(sidecar.urls[1], b'\xef\xbb\xbfplain\r\n\n{"msg": "json"}\nno line end')
    records = [{key: one[key] for key in one.keys() - {"pattern_hash"}} for one in hop.records()]
    assert records == [{"log": "plain"}, {"msg": "json"}, {"log": "no line end"}]


@pytest.mark.parametrize("bad", [[[5, "no map"]], [["no time", {}]], [7], packed([[5, {}]]) + b"\xc1"])
def test_a_bad_frame_costs_its_own_connection_and_nothing_else(relay, bad):
    sidecar, hop = relay
    counted, errors = sidecar.metric("linestamp_pattern_events_total"), sidecar.errors("malformed")
    bad = [[5, {"log": "in the bad frame"}], *bad] if isinstance(bad, list) else bad
    with sidecar.sender() as bystander:
        good = encode(["app", entries_of(["before"]), {"chunk": "good"}])
        assert play(sidecar.url, good + encode(["app", bad, {"chunk": "bad"}])) == [{"ack": "good"}]
        assert bystander.send(["beside"])
    assert hop.lines() == ["before", "beside"]
    assert sidecar.metric("linestamp_pattern_events_total") == counted + 2
    assert sidecar.errors("malformed") == errors + 1


def test_an_oversized_frame_is_refused_at_its_head_with_the_reason(relay):
    sidecar, _ = relay
    with sidecar.sender() as sender:
        sender.socket.sendall(b"\x93\xa6big\nit\xc6\x10\0\0\0")
        assert sender.read() is None
    assert r"tagged 'big\nit' has at least 268,435,464 bytes, and max_frame_mb is 64" in sidecar.log()


def test_limits_on_lines_and_connections(start_sidecar, next_hop):
    sidecar = start_sidecar(
        forward=next_hop.url, listen="lines://127.0.0.1:0", max_event_mb=0.001, max_connections=2
    )
    play(sidecar.url, b"x" * 5000 + b"\n")
    assert "".join(next_hop.lines()) == "x" * 5000
    with sidecar.sender(), sidecar.sender(), sidecar.sender() as third:
        assert third.read() is None
    assert "longer than max_event_mb" in sidecar.log()
    assert "max_connections is 2" in sidecar.log()


def test_the_default_next_hop_is_standard_output(start_sidecar):
    sidecar = start_sidecar()
    assert sidecar.send(["hello"], tag="app")
    assert sidecar.sender().send_frame(["stats", b"\xff"], fluent_signal=1)
    line, signal = map(json.loads, sidecar.stdout().splitlines())
    assert (line["log"], line["tag"], len(line["pattern_hash"])) == ("hello", "app", 11)
    assert (signal["fluent_signal"], signal["tag"]) == (1, "stats")
    assert "only Fluent Bit can read" in sidecar.log()


@pytest.mark.parametrize("prefix", ["", "stamped."])
def test_a_routing_loop_is_refused(start_sidecar, next_hop, prefix):
    sidecar = start_sidecar(forward=next_hop.url)
    assert sidecar.send(["round we go"])
    for lap in range(9):
        tag, payload, _ = next_hop.frames[-1]
        payload = (
            packed([[time, record | {"lap": lap}] for time, record in unpack(payload)]) if prefix else payload
        )
        if not sidecar.sender().send_frame([prefix + tag, payload]):
            break
    assert lap < 5
    wait_until(lambda: "routing loop" in sidecar.log())


def test_retries_and_events_stamped_upstream_are_no_loop(relay):
    sidecar, hop = relay
    assert all(sidecar.send(["same again"], seconds=5) for _ in range(10))
    assert all(sidecar.send([hop.records()[0]], seconds=6) for _ in range(10))
