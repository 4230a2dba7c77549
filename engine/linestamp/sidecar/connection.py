"""One sender's connection: read, hand parcels to the courier, ack in order, push back."""

import asyncio
import socket
import time
from collections.abc import Callable
from typing import Any, cast

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.pipeline.stream import Stream
from linestamp.sidecar.courier import Courier, Parcel
from linestamp.sidecar.memory import READ_BYTES, SMALL_BYTES, Inbox
from linestamp.sidecar.monitor import log
from linestamp.wire.errors import LimitError, WireError
from linestamp.wire.receivers import Receiver

# A sender that waits for no ack may write line by line. Its bytes are gathered into batches for this long,
# and between reads they may pile up in the socket for a moment.
GATHER_SECONDS = 0.02
REST_SECONDS = 0.005
# After a wait of this many `forward_timeout_seconds` a sender has probably timed out and sent its frame
# again. Turning the old one away, unacked, keeps an outage from ending in a flood of copies.
STALE_TIMEOUTS = 2


class Connection(asyncio.BufferedProtocol):
    transport: asyncio.Transport
    tls: bool
    may_rest: bool

    def __init__(
        self, courier: Courier, receiver: Receiver, peer: str, finished: Callable[[Connection], None]
    ) -> None:
        self.courier = courier
        self.memory = courier.memory
        self.receiver = receiver
        self.peer = peer
        self.finished = finished
        self.inbox = Inbox(self.memory)
        self.stream = Stream()
        self.deliveries: set[asyncio.Task[None]] = set()
        self.last_delivery: asyncio.Task[None] | None = None
        self.wants_acks: bool | None = None
        self.heard_at = self.resumed_at = time.monotonic()
        self.cut_lines = 0
        self.held_back = 0.0
        """Seconds that the frame now being read has waited for memory."""
        self.enlisted_at: float | None = None
        self.reading = True
        self.gathering: asyncio.TimerHandle | None = None
        self.resting = False
        self.acks_unread = False
        self.ended = False
        """No more bytes will be read, though some may still wait in the inbox."""
        self.exhausted = False
        """No more frames will be taken."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.tls = transport.get_extra_info("ssl_object") is not None
        # A unix socket holds only a few hundred writes, so a rest would hold its sender up.
        self.may_rest = transport.get_extra_info("socket").family != socket.AF_UNIX
        if self.tls:
            # The TLS layer drops what it has not yet decrypted when it meets the end of the stream. So it
            # may read no further while it holds anything, and each buffer has room for all it holds.
            cast(Any, transport).set_read_buffer_limits(high=1, low=0)
        self.send_reply()

    def get_buffer(self, sizehint: int) -> memoryview:
        if self.tls:
            return self.inbox.room(READ_BYTES)
        return self.inbox.room(self.memory.read_bytes if self.memory.roomy(self.inbox) else SMALL_BYTES)

    def buffer_updated(self, nbytes: int) -> None:
        if self.exhausted:
            return
        self.heard_at = time.monotonic()
        self.inbox.received(nbytes)
        if self.wants_acks is False and len(self.inbox) < READ_BYTES and self.memory.roomy(self.inbox):
            self.gather(nbytes)
        else:
            self.advance()

    def gather(self, nbytes: int) -> None:
        loop = asyncio.get_running_loop()
        self.gathering = self.gathering or loop.call_later(GATHER_SECONDS, self.advance)
        if self.may_rest and nbytes < SMALL_BYTES and not self.resting:
            self.resting = True
            loop.call_later(REST_SECONDS, self.end_rest)
            self.steer()

    def end_rest(self) -> None:
        self.resting = False
        self.steer()

    def eof_received(self) -> bool:
        self.end()
        # A sender may close its half and still wait for acks. TLS has no such state.
        return not self.tls

    def connection_lost(self, error: Exception | None) -> None:
        self.end()

    def pause_writing(self) -> None:
        self.acks_unread = True

    def resume_writing(self) -> None:
        self.acks_unread = False
        self.steer()

    def end(self) -> None:
        self.ended = True
        self.advance()

    def advance(self) -> None:
        if self.gathering:
            self.gathering.cancel()
            self.gathering = None
        if self.enlisted_at is not None:
            self.held_back += time.monotonic() - self.enlisted_at
            self.enlisted_at = None
        favoured = self.memory.favoured is self.inbox
        if not self.exhausted:
            try:
                self.take_frames()
            except LinestampError as error:
                self.refuse(error)
            except Exception:
                self.courier.monitor.errors["internal"] += 1
                log.exception("%s: closing the connection after an internal error", self.peer)
                self.exhausted = True
            self.send_reply()
        if self.exhausted:
            self.inbox.discard()
        self.inbox.tidy()
        self.steer()
        if self.memory.waiters and (self.exhausted or (favoured and self.memory.favoured is None)):
            asyncio.get_running_loop().call_soon(self.memory.wake)
        self.close_if_done()

    def take_frames(self) -> None:
        parcel = None
        while self.memory.may_process:
            frame = self.receiver.next_frame(self.inbox.view(), self.ended)
            self.inbox.consume(self.receiver.consumed)
            if frame is None:
                self.exhausted = self.ended
                break
            self.wants_acks = bool(frame.ack)
            held_back, self.held_back = self.held_back, 0.0
            if self.wants_acks and held_back > STALE_TIMEOUTS * self.courier.timeout:
                self.refuse(
                    LimitError(f"its frame waited {held_back:.0f} s for memory, and must be sent again")
                )
                break
            if parcel is None or parcel.wants_ack != self.wants_acks:
                parcel = self.open_parcel(self.wants_acks)
            self.courier.pack(parcel, frame, self.stream)
        if self.receiver.cut_lines > self.cut_lines:
            self.cut_lines = self.receiver.cut_lines
            message = "a line is longer than max_event_mb, and goes on as several events"
            self.courier.monitor.error("limit", message, self.peer)

    def open_parcel(self, wants_ack: bool) -> Parcel:
        """Its delivery starts on the loop's next turn, by when it is filled."""
        parcel = Parcel(wants_ack)
        self.last_delivery = asyncio.create_task(self.deliver(parcel, self.last_delivery))
        self.deliveries.add(self.last_delivery)
        self.last_delivery.add_done_callback(self.delivery_done)
        return parcel

    async def deliver(self, parcel: Parcel, previous: asyncio.Task[None] | None) -> None:
        safe = await self.courier.deliver(parcel)
        if not parcel.wants_ack:
            return
        if previous and not previous.done():
            await asyncio.wait([previous])
        if not safe:
            self.hang_up()  # the protocol has no negative ack
        elif not self.transport.is_closing():
            self.transport.write(b"".join(parcel.acks))

    def delivery_done(self, delivery: asyncio.Task[None]) -> None:
        self.deliveries.discard(delivery)
        if not delivery.cancelled() and (error := delivery.exception()):
            self.courier.monitor.errors["internal"] += 1
            log.error("%s: closing the connection after an internal error", self.peer, exc_info=error)
            self.hang_up()
        self.close_if_done()

    def steer(self) -> None:
        """Read on, or let the socket fill up until the sender has to wait."""
        if self.exhausted:
            allowed = False
            self.memory.waiters.pop(self.advance, None)
        elif not (allowed := self.memory.may_read(self.inbox)):
            if self.reading:
                self.inbox.shrink()
            self.memory.waiters[self.advance] = None
            self.enlisted_at = self.enlisted_at or time.monotonic()
        wanted = allowed and not (self.ended or self.resting or self.acks_unread)
        if wanted != self.reading and not self.transport.is_closing():
            self.reading = wanted
            if wanted:
                self.resumed_at = time.monotonic()
                self.transport.resume_reading()
            else:
                self.transport.pause_reading()

    @property
    def silence(self) -> float:
        """For how long we have been ready to read, in vain."""
        return time.monotonic() - max(self.heard_at, self.resumed_at) if self.reading else 0.0

    def check_silence(self) -> None:
        crowded = self.memory.waiters and not self.receiver.greeting
        patience = limits.CROWDED_SILENCE_SECONDS if crowded else limits.SILENCE_SECONDS
        if self.silence > patience and (self.receiver.greeting or len(self.inbox) >= SMALL_BYTES):
            unfinished = "handshake" if self.receiver.greeting else "frame"
            self.refuse(LimitError(f"silent for {patience:g} s in the middle of a {unfinished}"))
            self.advance()

    def refuse(self, error: LinestampError) -> None:
        """What came before the fault is still delivered and acked."""
        self.exhausted = True
        self.courier.monitor.error(
            error.kind if isinstance(error, WireError) else "malformed", str(error), self.peer
        )

    def stop_taking(self) -> None:
        """For a sender that will send again whatever is not acked."""
        self.exhausted = True
        self.advance()

    def hang_up(self) -> None:
        self.transport.close()
        self.stop_taking()

    def send_reply(self) -> None:
        reply, self.receiver.reply = self.receiver.reply, b""
        if reply and not self.transport.is_closing():
            self.transport.write(reply)

    def close_if_done(self) -> None:
        if self.exhausted and not self.deliveries:
            self.transport.close()
            self.finished(self)
