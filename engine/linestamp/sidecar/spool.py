"""Queues on disk: withheld events on their way to the archive, and frames the next hop has not taken.

- `append` returns only once its records are synced. Appends that wait together share one sync.
- A segment is deleted only by `remove`, once all of it is safe elsewhere. Nothing is discarded for room.
"""

import asyncio
import math
import os
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from linestamp import limits
from linestamp.folders import make_folder
from linestamp.sidecar.appender import Appender
from linestamp.sidecar.monitor import Monitor, cause_of
from linestamp.sidecar.segment import Record, Segment, stored_size
from linestamp.status import SEGMENT_SUFFIX, Queue, queue_folder, segment_files

PAUSE_AFTER_FAILED_WRITE = 1.0


class Room:
    """The space that the queues share. It is reserved before anything is forwarded."""

    def __init__(self, state: Path, limit: int, monitor: Monitor) -> None:
        self.state = state
        self.limit = limit
        self.last_chance = False
        """At a stop, what is in hand may pass the limit and use the headroom."""
        self.monitor = monitor
        self.used = 0
        self.reserved = 0
        self.broken_until = 0.0
        self.refused_at = -math.inf

    @property
    def refusing(self) -> bool:
        return time.monotonic() - self.refused_at < 2

    def reserve(self, size: int) -> bool:
        obstacle = self.obstacle(size)
        if not obstacle:
            self.reserved += size
            return True
        self.refused_at = time.monotonic()
        self.monitor.error("spool_full", f"the spool takes no more, so senders must wait: {obstacle}")
        return False

    def obstacle(self, size: int) -> str | None:
        taken = self.used + self.reserved
        if taken and taken + size > self.limit and not self.last_chance:
            return f"it has reached spool_mb, which is {self.limit / 1e6:g}"
        if time.monotonic() < self.broken_until:
            return "its last write failed"
        try:
            disk = os.statvfs(self.state)
        except OSError as error:
            return f"{self.state}: {error.strerror}"
        total, free = disk.f_blocks * disk.f_frsize, disk.f_bavail * disk.f_frsize
        headroom = 0 if self.last_chance else min(limits.DISK_HEADROOM_BYTES, total // 10)
        if total and free - self.reserved - size < headroom:
            return f"the disk of {self.state} is full"
        return None

    def release(self, size: int) -> None:
        self.reserved -= size


class Spool:
    def __init__(self, queue: Queue, room: Room, segment_bytes: int) -> None:
        self.folder = queue_folder(room.state, queue)
        self.room = room
        self.segment_bytes = segment_bytes
        make_folder(self.folder)
        self.segments = deque(Segment(path, path.stat().st_size) for path in segment_files(self.folder))
        for segment in self.segments:
            segment.check_format()
        room.used += self.size
        self.last_name = int(self.segments[-1].path.stem) if self.segments else 0
        self.open: Segment | None = None
        self.opened_at = 0.0
        self.changed = asyncio.Event()
        """Set when a segment is started, and when it is full."""
        self.appender = Appender(f"{queue} spool")
        self.group: list[Record] = []
        self.waiting: list[asyncio.Future[Segment]] = []
        """For the group to be written."""
        self.writing: list[asyncio.Future[Segment]] = []
        """For the write that is under way."""

    @property
    def size(self) -> int:
        return sum(segment.size for segment in self.segments)

    @property
    def oldest_age(self) -> float:
        return max(0.0, time.time() - self.segments[0].started) if self.segments else 0.0

    @property
    def open_age(self) -> float:
        return time.monotonic() - self.opened_at

    @property
    def empty(self) -> bool:
        return not (self.segments or self.waiting or self.writing)

    def append(self, records: Sequence[Record]) -> asyncio.Future[Segment]:
        """The records take their place in line at once. The result is the segment that holds them."""
        loop = asyncio.get_running_loop()
        if not (self.waiting or self.writing):
            loop.call_soon(self.write_group)
        self.group += records
        self.waiting.append(loop.create_future())
        return self.waiting[-1]

    async def try_append(self, records: Sequence[Record]) -> bool:
        """Reserve and append in one step. False if there is no room, or the write failed."""
        size = sum(map(stored_size, records))
        if not self.room.reserve(size):
            return False
        try:
            await self.append(records)
        except OSError:
            return False
        finally:
            self.room.release(size)
        return True

    def write_group(self) -> None:
        group, self.group, self.writing, self.waiting = self.group, [], self.waiting, []
        segment = self.open = self.open or self.new_segment()
        try:
            if not segment.size:
                make_folder(self.folder)
            pieces = segment.pieces_for(group)
            done = partial(self.end_write, segment, sum(map(len, pieces)))
            self.appender.start(segment.path, segment.size, pieces, done)
        except Exception as error:  # whatever it is, those who wait must hear of it
            self.end_write(segment, 0, error)

    def end_write(self, segment: Segment, grown: int, error: Exception | None) -> None:
        if error:
            self.note_failure(segment, error)
        else:
            self.note_growth(segment, grown)
        results, self.writing = self.writing, []
        for result in results:
            if result.cancelled():
                continue
            if error:
                result.set_exception(error)
            else:
                result.set_result(segment)
        if self.waiting:
            asyncio.get_running_loop().call_soon(self.write_group)

    def note_growth(self, segment: Segment, grown: int) -> None:
        if not segment.size:
            self.segments.append(segment)
            self.changed.set()
        segment.size += grown
        self.room.used += grown
        if segment.size >= self.segment_bytes:
            self.open = None
            self.changed.set()

    def note_failure(self, segment: Segment, error: Exception) -> None:
        self.open = None
        self.room.broken_until = time.monotonic() + PAUSE_AFTER_FAILED_WRITE
        cause = error.strerror if isinstance(error, OSError) else cause_of(error)
        self.room.monitor.error("spool_write", f"cannot write {segment.path}: {cause}")
        if not segment.size:
            with suppress(OSError):
                segment.path.unlink()
        self.changed.set()

    def new_segment(self) -> Segment:
        self.last_name = max(time.time_ns(), self.last_name + 1)  # the clock may step back
        self.opened_at = time.monotonic()
        return Segment(self.folder / f"{self.last_name:020}{SEGMENT_SUFFIX}")

    async def wait_for_change(self, seconds: float | None = None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.changed.wait()
        self.changed.clear()

    async def seal_oldest(self) -> Segment:
        """Nothing more is written to it."""
        oldest = self.segments[0]
        if self.open is oldest:
            self.open = None
            if self.writing:
                self.writing.append(asyncio.get_running_loop().create_future())
                with suppress(Exception):
                    await self.writing[-1]
        return oldest

    async def remove(self, segment: Segment) -> None:
        """Reports what could not be read. A file with more than a torn end is set aside, not deleted."""
        kept = None if segment.torn_only else segment.path.with_suffix(".damaged")
        if segment.lost_bytes:
            self.room.monitor.error(
                "spool_damage",
                f"{segment.path} is damaged: {segment.lost_bytes:,} bytes "
                + (
                    f"could not be read, and the file is kept as {kept}"
                    if kept
                    else "at its end were cut short"
                )
                + ". Every whole event in it was delivered",
            )
        with suppress(FileNotFoundError):
            await (
                asyncio.to_thread(segment.path.rename, kept)
                if kept
                else asyncio.to_thread(segment.path.unlink)
            )
        self.segments.remove(segment)
        self.room.used -= segment.size

    async def forget_if_deleted(self, segment: Segment) -> bool:
        if segment.path.exists():
            return False
        self.room.monitor.error(
            "spool_damage", f"{segment.path} was deleted before its events were delivered"
        )
        await self.remove(segment)
        return True
