"""One connection to the next hop. Frames are written back to back, and their acks matched by chunk id."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from linestamp.wire.compression import Compression
from linestamp.wire.errors import AuthError, WireError
from linestamp.wire.frame import Outgoing, encode_frame, new_chunk_id
from linestamp.wire.handshake import ClientHandshake
from linestamp.wire.values import read_control


@dataclass(slots=True)
class Post:
    """A frame on its way. `done` comes to hold whether it was acked."""

    frame: Outgoing
    done: asyncio.Future[bool]
    deadline: float
    writes: int = 0
    written_at: float = 0.0

    def settle(self, acked: bool) -> None:
        if not self.done.done():
            self.done.set_result(acked)


class Link(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(
        self, handshake: ClientHandshake | None, compression: Compression, changed: Callable[[Link], None]
    ) -> None:
        self.handshake = handshake
        self.compression: Compression = compression
        self.changed = changed
        self.greeted = asyncio.Event()
        self.pinged = False
        self.replies = b""
        self.unacked: dict[bytes, Post] = {}
        self.unacked_bytes = 0
        self.progressed_at = 0.0
        self.latest_acked = 0.0
        """When the newest frame that has its ack was written."""
        self.fault: str | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        if not self.handshake:
            self.greeted.set()

    def write(self, post: Post) -> None:
        chunk = new_chunk_id()
        post.writes += 1
        post.written_at = time.monotonic()
        if not self.unacked:
            self.progressed_at = post.written_at
        self.unacked[chunk.encode()] = post
        self.unacked_bytes += len(post.frame.payload)
        if not self.transport.is_closing():
            self.transport.writelines(encode_frame(post.frame, chunk, self.compression))

    def take(self, chunk: bytes) -> Post:
        post = self.unacked.pop(chunk)
        self.unacked_bytes -= len(post.frame.payload)
        return post

    def data_received(self, data: bytes) -> None:
        replies = memoryview(self.replies + data)
        try:
            while reply := read_control(replies):
                replies = replies[reply[1] :]
                self.hear(reply[0])
        except WireError as error:
            self.fail(str(error))
            return
        self.replies = bytes(replies)
        self.changed(self)

    def hear(self, reply: object) -> None:
        if self.handshake and not self.pinged:
            self.transport.write(self.handshake.ping(reply))
            self.pinged = True
        elif self.handshake and not self.greeted.is_set():
            self.handshake.check(reply)
            self.greeted.set()
        else:
            match reply:
                case {b"ack": bytes(chunk)} if chunk in self.unacked:
                    post = self.take(chunk)
                    self.progressed_at = time.monotonic()
                    self.latest_acked = max(self.latest_acked, post.written_at)
                    post.settle(True)
                case {b"ack": bytes()}:
                    pass  # too late: that frame was given up
                case [b"HELO", *_]:
                    raise AuthError("it asks for a shared key; set forward_shared_key")
                case _:
                    raise WireError("it answered with something other than an ack")

    def connection_lost(self, error: Exception | None) -> None:
        cause = f" ({error})" if error else ""
        if not self.greeted.is_set():
            self.fail(f"it hung up during the handshake{cause}; check forward_shared_key")
        else:
            largest = max((len(post.frame.payload) for post in self.unacked.values()), default=0)
            self.fail(f"it hung up{cause} with no ack for a frame of {largest:,} bytes")

    def fail(self, fault: str) -> None:
        if self.fault is None:
            self.fault = fault
            self.transport.abort()
            self.greeted.set()
            self.changed(self)
