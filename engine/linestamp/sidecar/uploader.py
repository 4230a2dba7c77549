"""Move withheld events from the spool to the archive, by size and age, for as long as it takes."""

import asyncio
import time
from contextlib import suppress

from linestamp import limits
from linestamp.allocator import trim_heap
from linestamp.archive.store import Store, open_store
from linestamp.settings import MB, Settings
from linestamp.sidecar.checks import state_is_ephemeral
from linestamp.sidecar.memory import Memory
from linestamp.sidecar.monitor import Backoff, cause_of, log
from linestamp.sidecar.segment import Segment
from linestamp.sidecar.spool import Room, Spool
lazy from linestamp.archive.writer import ArchiveWriter

FOLDER_SECONDS = 5.0
BUCKET_SECONDS = 60.0  # requests are billed
# When acks wait for the upload: long enough for the chunks of one flush to share an object.
LINGER_SECONDS = 0.05
# Events take about this many times the memory of their object and its index.
USUAL_COMPRESSION = 5


class Uploader:
    def __init__(self, settings: Settings, room: Room, memory: Memory) -> None:
        self.memory = memory
        self.settings = settings
        self.store: Store = open_store(settings)
        self.writer: ArchiveWriter | None = None
        # Half the spool at most, so that one part fills while the other is uploaded.
        self.spool = Spool("archive", room, int(min(settings.upload_mb * MB, room.limit / 2)))
        in_bucket = settings.archive_location.lower().startswith("s3://")
        self.max_age = settings.upload_seconds or (BUCKET_SECONDS if in_bucket else FOLDER_SECONDS)
        self.ephemeral = state_is_ephemeral(settings)
        self.backoff = Backoff(limits.UPLOAD_RETRY_SECONDS)
        self.hurried = asyncio.Event()
        self.settled = asyncio.Event()
        self.awaited = 0
        self.events = 0
        self.stored_bytes = 0

    @property
    def holds_up_acks(self) -> bool:
        """Forwarding what cannot then be acked would only make copies."""
        return self.ephemeral and self.backoff.failing

    async def is_durable(self, segment: Segment) -> bool:
        """The spool is enough, unless it dies with the pod."""
        if not self.ephemeral:
            return True
        deadline = time.monotonic() + self.settings.forward_timeout_seconds
        self.awaited += 1
        self.spool.changed.set()
        try:
            while segment in self.spool.segments and not (
                self.backoff.failing and time.monotonic() > deadline
            ):
                await self.settled.wait()
        finally:
            self.awaited -= 1
        return segment.delivered and not segment.lost_bytes

    def hurry(self) -> None:
        """From now on upload at once, and forget earlier failures."""
        self.hurried.set()
        self.backoff.succeeded()
        self.spool.changed.set()

    def seconds_until_due(self) -> float | None:
        spool = self.spool
        if not spool.segments:
            return None
        if spool.segments[0] is not spool.open or self.hurried.is_set() or spool.room.refusing:
            return 0
        return max(0.0, (LINGER_SECONDS if self.awaited else self.max_age) - spool.open_age)

    async def run(self) -> None:
        while True:
            if (seconds := self.seconds_until_due()) != 0:
                await self.spool.wait_for_change(seconds and min(seconds, 1.0))
                continue
            segment = await self.spool.seal_oldest()
            try:
                if not await self.spool.forget_if_deleted(segment):
                    await self.upload(segment)
            except Exception as error:
                message = f"cannot archive yet; the events stay in the spool: {cause_of(error)}"
                self.spool.room.monitor.error("upload", message)
                self.backoff.failed()
            else:
                if self.backoff.failing:
                    log.info("the archive takes events again")
                self.backoff.succeeded()
            self.settled.set()
            self.settled.clear()
            await self.rest()

    async def rest(self) -> None:
        if self.hurried.is_set():
            await asyncio.sleep(min(self.backoff.pause, 1.0))
        elif self.backoff.failing:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.hurried.wait(), self.backoff.pause)

    async def upload(self, segment: Segment) -> None:
        self.writer = self.writer or await asyncio.to_thread(self.load_writer)
        # The source makes the keys repeatable, so a second attempt adds no second copy.
        source = segment.path.name.encode() + segment.head()
        with self.memory.lent(segment.size // USUAL_COMPRESSION):
            written = await self.writer.write(segment.read(), source)
        segment.delivered = True
        self.events += written.events
        self.stored_bytes += written.stored_bytes
        await self.spool.remove(segment)
        await asyncio.to_thread(trim_heap)

    def load_writer(self) -> ArchiveWriter:
        return ArchiveWriter(self.store, self.settings)
