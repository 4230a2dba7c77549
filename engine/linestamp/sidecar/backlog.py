"""Frames of senders that ask for no ack. Nobody else has a copy, so what is not taken promptly is spooled."""

import asyncio
from collections.abc import Sequence
from typing import Any

import msgspec
from xxhash import xxh3_128_intdigest

from linestamp import limits
from linestamp.sidecar.monitor import Backoff
from linestamp.sidecar.outputs import NextHop, NoHop
from linestamp.sidecar.segment import Record, Segment
from linestamp.sidecar.spool import Room, Spool
from linestamp.wire.frame import Outgoing
from linestamp.wire.values import whole_arrays

# A segment is sent in one go, and a crash sends it again.
SEGMENT_BYTES = 2_000_000
RETRY_SECONDS = 0.1

Attempt = asyncio.Future[bool]


class Label(msgspec.Struct, array_like=True):
    """Opens a record. Entries follow it; a signal's body is inside it."""

    tag: bytes
    options: dict[str, msgspec.Raw] | None = None
    body: bytes = b""


def to_record(frame: Outgoing) -> Record:
    if frame.options is not None:
        return [msgspec.msgpack.encode(Label(frame.tag, frame.options, bytes(frame.payload)))]
    return [msgspec.msgpack.encode(Label(frame.tag)), frame.payload]


def from_record(record: bytes) -> Outgoing:
    label_size, _ = whole_arrays(record, most=1)
    label = msgspec.msgpack.decode(record[:label_size], type=Label)
    entries = memoryview(record)[label_size:]
    return Outgoing(label.tag, label.body or entries, whole_arrays(entries)[1], label.options)


def frames_of(segment: Segment) -> list[Outgoing]:
    return [frame for frame in map(from_record, segment.read()) if frame.payload]


def acked(attempt: Attempt | None) -> bool:
    return attempt is not None and attempt.done() and attempt.result()


class Backlog:
    def __init__(self, hop: NextHop, room: Room) -> None:
        self.hop = hop
        self.room = room
        self.spool = Spool("forward", room, SEGMENT_BYTES)
        self.stopping = False
        self.give_up: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # A frame that was spooled in mid-flight may yet be acked, and then need not be sent again.
        self.attempts: dict[tuple[bytes, int], list[Attempt]] = {}

    async def deliver(self, frames: Sequence[Outgoing]) -> None:
        """Returns once each frame is acked or in the spool, however long that takes."""
        open_frames: dict[int, Attempt | None] = dict.fromkeys(range(len(frames)))
        spool_first = self.stopping
        while open_frames:
            if self.spool.empty and not spool_first:
                unsent = [index for index, attempt in open_frames.items() if not attempt or attempt.done()]
                if unsent:
                    open_frames |= zip(
                        unsent, self.hop.submit([frames[index] for index in unsent]), strict=True
                    )
                await self.wait_briefly([attempt for attempt in open_frames.values() if attempt])
            pending = [
                (frames[index], attempt) for index, attempt in open_frames.items() if not acked(attempt)
            ]
            if not pending or await self.store(pending):
                return
            spool_first = False
            await asyncio.sleep(RETRY_SECONDS)
            open_frames = {index: attempt for index, attempt in open_frames.items() if not acked(attempt)}

    async def wait_briefly(self, attempts: list[Attempt]) -> None:
        timer = asyncio.get_running_loop().call_later(limits.PROMPT_SECONDS, self.spool_all_in_hand)
        give_up = self.give_up
        for attempt in attempts:
            if not attempt.done() and not give_up.done():
                either: list[asyncio.Future[Any]] = [attempt, give_up]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        timer.cancel()

    def spool_all_in_hand(self) -> None:
        """All at once, so that they reach the spool in the order they came."""
        self.give_up.set_result(None)
        self.give_up = asyncio.get_running_loop().create_future()

    def stop_waiting(self) -> None:
        self.stopping = True
        self.spool_all_in_hand()

    async def store(self, pending: list[tuple[Outgoing, Attempt | None]]) -> bool:
        if not await self.spool.try_append([to_record(frame) for frame, _ in pending]):
            return False
        for frame, attempt in pending:
            if attempt:
                self.attempts.setdefault(key_of(frame), []).append(attempt)
        return True

    def earlier_attempt(self, frame: Outgoing) -> Attempt | None:
        """Each attempt excuses one frame, however many are equal."""
        if not self.attempts or not (attempts := self.attempts.pop(key := key_of(frame), None)):
            return None
        if attempts[1:]:
            self.attempts[key] = attempts[1:]
        return attempts[0]

    async def run(self) -> None:
        while not isinstance(self.hop, NoHop):  # a Reporter leaves an earlier run's frames alone
            if not self.spool.segments:
                await self.spool.wait_for_change()
                continue
            segment = await self.spool.seal_oldest()
            await asyncio.sleep(0)  # lets `store` note the attempts of what has just been written
            if await self.spool.forget_if_deleted(segment):
                continue
            try:
                await self.send(await asyncio.to_thread(frames_of, segment))
                await self.spool.remove(segment)
            except OSError as error:
                self.room.monitor.error("spool_damage", f"cannot use {segment.path}: {error.strerror}")
                await asyncio.sleep(limits.RECONNECT_SECONDS[1])

    async def send(self, frames: list[Outgoing]) -> None:
        earlier = [self.earlier_attempt(frame) for frame in frames]
        frames = [
            frame for frame, attempt in zip(frames, earlier, strict=True) if not (attempt and await attempt)
        ]
        backoff = Backoff(limits.RECONNECT_SECONDS)
        while frames:
            await asyncio.sleep(backoff.pause)
            results = self.hop.submit(frames)
            frames = [frame for frame, result in zip(frames, results, strict=True) if not await result]
            backoff.failed()


def key_of(frame: Outgoing) -> tuple[bytes, int]:
    return frame.tag, xxh3_128_intdigest(frame.payload)
