"""Storing withheld events."""

import asyncio
import os
import time
from collections.abc import Iterable

import xxhash
from msgspec import Struct

from linestamp import limits
from linestamp.archive import layout
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.store import Store
from linestamp.settings import Settings


class Written(Struct):
    events: int = 0
    objects: int = 0
    data_bytes: int = 0
    index_bytes: int = 0

    @property
    def stored_bytes(self) -> int:
        return self.data_bytes + self.index_bytes


class ArchiveWriter:
    def __init__(
        self, store: Store, settings: Settings, memory_bytes: int = limits.WRITER_MEMORY_BYTES
    ) -> None:
        self._memory_bytes = memory_bytes
        self._store = store
        self._message_keys = settings.message_keys
        self._failed_source: bytes | None = None

    async def write(self, chunks: Iterable[bytes | memoryview], source: bytes | None = None) -> Written:
        """Return once every event is durable. `chunks`, runs of whole events, is read in a worker thread.

        Keys derive from `source` and the content, so writing the same events from the same source again adds
        nothing. No two lots of events may share a source. With none given, a call after a failed one is taken
        to be its retry.
        """
        source = source or self._failed_source or os.urandom(16)
        self._failed_source = None
        try:
            return await self._write(chunks, source)
        except BaseException:
            self._failed_source = source
            raise

    async def _write(self, chunks: Iterable[bytes | memoryview], source: bytes) -> Written:
        written = Written()
        objects = ObjectBuilder(self._message_keys, time.time_ns(), memory_bytes=self._memory_bytes).build(
            chunks
        )
        while (built := await asyncio.to_thread(next, objects, None)) is not None:
            digest = xxhash.xxh3_128(b"%d %s" % (written.objects, source))
            digest.update(built.data)
            key = layout.data_key(built.hour, built.first_ms, built.last_ms, digest.hexdigest())
            await self._store.put(key, built.data)
            await self._store.put(layout.index_key(key), built.index)
            written.events += built.events
            written.objects += 1
            written.data_bytes += len(built.data)
            written.index_bytes += len(built.index)
            del built
        return written
