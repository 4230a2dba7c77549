"""Peers for the sidecar, written with msgspec alone: a sender, and a next hop that records and misbehaves."""

import gzip
import os
import socket
import socketserver
import struct
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
import pytest
from msgspec.msgpack import Ext, decode, encode

PAYLOAD_WIDTHS = {0xC4: 1, 0xC5: 2, 0xC6: 4}


def wait_until(condition, seconds=30, what=None):
    """Returns the first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, what() if what else f"still false after {seconds} s"
        time.sleep(0.02)
    return result


def event_time(seconds=None, nanos=0):
    return Ext(0, struct.pack(">II", int(time.time()) if seconds is None else seconds, nanos))


def entries_of(records, seconds=None):
    """Each record is a dict, or a line for the `log` field."""
    moment = event_time(seconds)
    return [[moment, {"log": one} if isinstance(one, str) else one] for one in records]


def packed(entries):
    return b"".join(map(encode, entries))


def unpack(data):
    """Every msgpack value in `data`. Strings come back as bytes if they are not UTF-8."""
    values, position = [], 0
    while position < len(data):
        value, position = read_value(data, position)
        values.append(value)
    return values


def read_value(data, at):
    """A second, plain reading of msgpack, for what msgspec refuses: streams, and invalid UTF-8."""

    def take(size):
        nonlocal at
        at += size
        if at > len(data):
            raise EOFError
        return bytes(data[at - size : at])

    def number(size, signed=False):
        return int.from_bytes(take(size), signed=signed)

    def value():
        code = number(1)
        if code < 0x80 or code >= 0xE0:
            return code if code < 0x80 else code - 256
        if code < 0x90 or code in (0xDE, 0xDF):
            return {value(): value() for _ in range(code & 15 if code < 0x90 else number(2 << (code & 1)))}
        if code < 0xA0 or code in (0xDC, 0xDD):
            return [value() for _ in range(code & 15 if code < 0xA0 else number(2 << (code & 1)))]
        if code < 0xC0 or code >= 0xD9:
            text = take(code & 31 if code < 0xC0 else number(1 << (code - 0xD9)))
            with suppress(UnicodeDecodeError):
                return text.decode()
            return text
        if code <= 0xC3:
            return {0xC0: None, 0xC2: False, 0xC3: True}[code]
        if code in PAYLOAD_WIDTHS:
            return take(number(PAYLOAD_WIDTHS[code]))
        if code in (0xCA, 0xCB):
            return struct.unpack(">f", take(4))[0] if code == 0xCA else struct.unpack(">d", take(8))[0]
        if 0xCC <= code <= 0xD3:
            return number(1 << (code & 3), signed=code >= 0xD0)
        size = 1 << (code - 0xD4) if code >= 0xD4 else number(1 << (code - 0xC7))
        return Ext(number(1, signed=True), take(size))

    return value(), at


def connect(url, timeout=30):
    parts = urlsplit(url)
    if not parts.scheme.endswith("+unix"):
        return socket.create_connection((parts.hostname, parts.port), timeout)
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    connection.connect(url.partition("://")[2])
    return connection


class Peer:
    """Reads whole msgpack values from a socket."""

    def __init__(self, connection):
        self.socket = connection
        self.pending = bytearray()

    def read(self):
        """None once the other side has hung up."""
        while True:
            with suppress(EOFError):
                value, size = read_value(self.pending, 0)
                del self.pending[:size]
                return value
            try:
                data = self.socket.recv(1 << 20)
            except ConnectionError:
                return None
            if not data:
                return None
            self.pending += data


class Sender(Peer):
    def __init__(self, url, tls=None, timeout=30):
        connection = connect(url, timeout)
        super().__init__(tls.wrap_socket(connection, server_hostname="localhost") if tls else connection)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, records, tag="app", ack=True, seconds=None):
        """One Forward-mode frame. Whether it was acked."""
        return self.send_frame([tag, entries_of(records, seconds)], ack=ack)

    def send_frame(self, elements, ack=True, **options):
        chunk = os.urandom(12).hex()
        options |= {"chunk": chunk} if ack else {}
        try:
            self.socket.sendall(encode([*elements, options] if options else elements))
        except ConnectionError:
            return False
        return ack and self.read() == {"ack": chunk}


class Server:
    """Serves each connection on a thread. It can go down, and come up again at the same address."""

    def __init__(self, path=None):
        self.address = str(path) if path else ("127.0.0.1", 0)
        self.connections = set()
        self.server = None
        self.up()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.down()

    def up(self):
        if self.server:
            return
        tcp = isinstance(self.address, tuple)
        kind = socketserver.ThreadingTCPServer if tcp else socketserver.ThreadingUnixStreamServer
        options = {"allow_reuse_address": True, "daemon_threads": True, "request_queue_size": 128}
        self.server = type("Server", (kind,), options)(self.address, self.accepted)
        self.address = self.server.server_address
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def down(self):
        if self.server:
            self.server.shutdown()
            self.server.server_close()
            self.server = None
        self.hang_up()

    def hang_up(self):
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def accepted(self, connection, *_):
        with suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), self.secured(connection) as connection:
            self.connections.add(connection)
            self.serve(connection)
        self.connections.discard(connection)

    def secured(self, connection):
        return connection


class NextHop(Server):
    """A Forward server on loopback. `mode` is ack, silent (reads, never acks) or hang_up."""

    def __init__(self, path=None, tls=None):
        self.tls = tls
        self.mode = "ack"
        self.delay = 0.0
        self.frames = []
        """Those it acked: tag, payload, options."""
        self.frames_seen = 0
        super().__init__(path)

    @property
    def url(self):
        if isinstance(self.address, tuple):
            return f"forward{'+tls' if self.tls else ''}://127.0.0.1:{self.address[1]}"
        return f"forward+unix://{self.address}"

    def secured(self, connection):
        return self.tls.wrap_socket(connection, server_side=True) if self.tls else connection

    def serve(self, connection):
        peer = Peer(connection)
        while frame := peer.read():
            self.frames_seen += 1
            if self.mode == "hang_up":
                break
            time.sleep(self.delay)
            if self.mode == "ack":
                self.take(*frame)
                connection.sendall(encode({"ack": frame[2]["chunk"]}))

    def take(self, tag, payload, options):
        self.frames.append((tag, payload, options))

    def entries(self):
        """Every log entry it acked, as tag and entry."""
        return [
            (tag, entry)
            for tag, payload, options in list(self.frames)
            if not options.get("fluent_signal")
            for entry in decode_entries(payload, options)
        ]

    def records(self):
        return [entry[1] for _, entry in self.entries()]

    def lines(self):
        return [record.get("log") for record in self.records()]

    def wait_for(self, count):
        """Its records, once there are that many."""
        wait_until(lambda: sum(options.get("size", 0) for *_, options in list(self.frames)) >= count)
        return self.records()


def decode_entries(payload, options):
    payload = gzip.decompress(payload) if options.get("compressed") == "gzip" else payload
    with suppress(UnicodeDecodeError, msgspec.DecodeError):
        return decode(b"\xdd" + options["size"].to_bytes(4) + payload)
    return unpack(payload)


@pytest.fixture
def next_hop():
    with NextHop() as hop:
        yield hop
