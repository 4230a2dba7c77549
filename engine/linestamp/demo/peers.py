"""Stand-ins for Fluent Bit on both sides of the demo's sidecar."""

import socket
import socketserver
from urllib.parse import urlsplit

from linestamp.errors import LinestampError
from linestamp.wire.frame import Frame, Outgoing, encode_frame, new_chunk_id
from linestamp.wire.frames import FrameReader
from linestamp.wire.lines import LineReader

_LARGEST = 64_000_000
_PATIENCE_SECONDS = 60


class Backend(socketserver.ThreadingTCPServer):
    """Acks what it is sent, and counts the bytes."""

    daemon_threads = True
    block_on_close = False

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Connection)
        self.url = f"forward://127.0.0.1:{self.server_address[1]}"
        self.received = 0


class _Connection(socketserver.BaseRequestHandler):
    server: Backend

    def handle(self) -> None:
        reader, pending = FrameReader(_LARGEST, _LARGEST), b""
        while data := self.request.recv(1 << 20):
            pending += data
            while isinstance(frame := reader.next_frame(pending), Frame):
                self.server.received += len(frame.entries)
                self.request.sendall(frame.ack)
                pending = pending[reader.consumed :]


def send(url: str, tag: bytes, lines: bytes) -> int:
    """As one acked frame. Returns the number of events."""
    entries, count = LineReader(_LARGEST).feed(lines)
    address = urlsplit(url)
    with socket.create_connection((address.hostname, address.port or 0), _PATIENCE_SECONDS) as connection:
        connection.sendall(b"".join(encode_frame(Outgoing(tag, entries, count), new_chunk_id())))
        if not connection.recv(512):
            raise LinestampError("the demo's sidecar did not ack")
    return count
