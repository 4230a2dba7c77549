"""Take what a connection has read through the pipeline, and see it safely delivered.

The order is what makes delivery at least once without copying events again and again in an outage:
reserve spool space, forward, await the next hop's ack, sync the withheld part, commit the counts, ack.
"""

import asyncio
import time

from linestamp.pipeline.batch import Batch
from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.stream import Stream
from linestamp.settings import Settings
from linestamp.sidecar.backlog import Backlog
from linestamp.sidecar.memory import Memory
from linestamp.sidecar.monitor import Monitor
from linestamp.sidecar.outputs import NextHop, NoHop
from linestamp.sidecar.segment import Record, stored_size
from linestamp.sidecar.spool import Room
from linestamp.sidecar.uploader import Uploader
from linestamp.wire.frame import Bytes, Frame, Outgoing, Signal, relayed
from linestamp.wire.loops import LoopDetector

# Charged to the memory budget for a batch and for each of its events, so that tiny ones are bounded too.
BATCH_OVERHEAD_BYTES = 2048
EVENT_OVERHEAD_BYTES = 160
# Frames of one tag are sent on as one, up to this size.
MERGED_BYTES = 64_000
RETRY_SECONDS = 0.1


class Parcel:
    """Frames from one read of one connection, which succeed or fail together."""

    __slots__ = ("acks", "batches", "frames", "size", "wants_ack", "withheld")

    def __init__(self, wants_ack: bool) -> None:
        self.wants_ack = wants_ack
        self.acks: list[bytes] = []
        self.batches: list[Batch] = []
        self.frames: list[Outgoing] = []
        self.withheld: list[Record] = []
        self.size = 0

    def add_frame(self, frame: Outgoing) -> None:
        last = self.frames[-1] if self.frames else None
        small = last and len(last.payload) + len(frame.payload) < MERGED_BYTES
        if last and small and last.tag == frame.tag and last.options is frame.options is None:
            payload: Bytes = b"".join((last.payload, frame.payload))
            self.frames[-1] = Outgoing(frame.tag, payload, last.count + frame.count)
        else:
            self.frames.append(frame)


class Courier:
    def __init__(
        self, pipeline: Pipeline, hop: NextHop, uploader: Uploader, memory: Memory, settings: Settings
    ) -> None:
        self.pipeline = pipeline
        self.hop = hop
        self.uploader = uploader
        self.room: Room = uploader.spool.room
        self.monitor: Monitor = self.room.monitor
        self.backlog = Backlog(hop, self.room)
        self.memory = memory
        self.timeout = settings.forward_timeout_seconds
        self.hop_is_fluent_bit = settings.forward_metadata
        self.loops = LoopDetector()
        self.stripped_metadata = 0
        self.only_copies = 0
        """Parcels in hand that no sender will send again."""

    def pack(self, parcel: Parcel, frame: Frame | Signal, stream: Stream) -> None:
        """Afterwards nothing refers to the connection's buffer."""
        size = BATCH_OVERHEAD_BYTES + len(frame.ack)
        withheld: Bytes
        if isinstance(frame, Signal):
            outgoing, withheld = [] if isinstance(self.hop, NoHop) else [relayed(frame)], b""
            if outgoing and not self.hop_is_fluent_bit:
                self.monitor.complain(
                    "signal",
                    "relaying metrics or traces, which only Fluent Bit can read. If the next hop is one, set "
                    "forward_metadata = true; if not, keep them out of the sender's Match",
                )
        else:
            batch = self.pipeline.process(
                frame.tag, frame.entries, stream if frame.ordered else None, frame.ack or None
            )
            outgoing, withheld = [Outgoing(*each) for each in batch.forwarded], batch.withheld
            try:
                self.loops.check(frame, outgoing)
            except BaseException:
                batch.abandon()
                raise
            parcel.batches.append(batch)
            size += batch.events * EVENT_OVERHEAD_BYTES + len(withheld)
        for each in outgoing:
            parcel.add_frame(each)
            size += len(each.payload)
        if withheld:
            parcel.withheld.append([withheld])
        parcel.acks.append(frame.ack)
        parcel.size += size
        self.memory.in_flight += size

    async def deliver(self, parcel: Parcel) -> bool:
        """Whether the parcel is safe. If not it leaves no count, and its sender must send it again."""
        try:
            safe = await (self.deliver_acked(parcel) if parcel.wants_ack else self.deliver_unacked(parcel))
            if safe:
                self.commit(parcel)
            return safe
        finally:
            for batch in parcel.batches:
                batch.abandon()
            parcel.batches, parcel.frames, parcel.withheld = [], [], []
            self.memory.in_flight -= parcel.size
            self.memory.wake()

    def commit(self, parcel: Parcel) -> None:
        for batch in parcel.batches:
            batch.commit()
            if batch.stripped_metadata:
                self.stripped_metadata += batch.stripped_metadata
                self.monitor.complain(
                    "metadata",
                    "events come with metadata or groups, which only Fluent Bit can read, so they go on "
                    "without. If the next hop is Fluent Bit, set forward_metadata = true",
                )

    async def deliver_acked(self, parcel: Parcel) -> bool:
        if not parcel.withheld:
            return await self.forward(parcel)
        size = sum(map(stored_size, parcel.withheld))
        deadline = time.monotonic() + self.timeout
        while self.uploader.holds_up_acks or not self.room.reserve(size):
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(RETRY_SECONDS)
        try:
            if not await self.forward(parcel):
                return False
            segment = await self.uploader.spool.append(parcel.withheld)
        except OSError:
            return False
        finally:
            self.room.release(size)
        return await self.uploader.is_durable(segment)

    async def forward(self, parcel: Parcel) -> bool:
        results = [await result for result in self.hop.submit(parcel.frames)] if parcel.frames else []
        return all(results)

    async def deliver_unacked(self, parcel: Parcel) -> bool:
        """There is no sender to try again, so this never gives up, and neither part waits for the other."""
        self.only_copies += 1
        if parcel.withheld:
            await asyncio.gather(self.backlog.deliver(parcel.frames), self.spool_withheld(parcel))
        else:
            await self.backlog.deliver(parcel.frames)
        self.only_copies -= 1
        return True

    async def spool_withheld(self, parcel: Parcel) -> None:
        while not await self.uploader.spool.try_append(parcel.withheld):
            await asyncio.sleep(RETRY_SECONDS)
