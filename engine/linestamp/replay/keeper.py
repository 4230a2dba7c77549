"""What `replay --state` keeps: the history, the withheld events and the templates."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

import xxhash

from linestamp import limits
from linestamp.archive.store import open_store
from linestamp.archive.templates import put_templates
from linestamp.archive.writer import ArchiveWriter
from linestamp.meter.deltas import Deltas
from linestamp.meter.history_replay import ReplayHistory
from linestamp.pipeline.batch import Batch
from linestamp.replay.files import LogFile
from linestamp.rules.template_files import save_templates
from linestamp.settings import Settings


class Keeper:
    """Use `history` as a context manager. It writes the folder's own archive, never a configured one."""

    def __init__(self, state: Path, settings: Settings, files: Sequence[LogFile]) -> None:
        self._settings = Settings(state=state, message_keys=settings.message_keys)
        heads = [file.head()[: limits.REPLAY_HEAD_BYTES] for file in files]
        self.history = ReplayHistory(state, heads)
        self.archived_events = 0
        # Naming each lot after its input lets the archive recognise a replay that is repeated.
        self._source = xxhash.xxh3_128_digest(b"".join(heads))
        self._withheld: list[bytes | memoryview] = []
        self._size = 0
        self._moment = 0

    def keep(self, batch: Batch) -> None:
        self._moment = batch.first_time_ns // 10**9
        self.history.record(self._moment, Deltas([], [], batch.template_bytes))
        self._withheld.append(batch.withheld)
        self._size += len(batch.withheld)
        if self._size >= limits.REPLAY_ARCHIVE_BYTES:
            self.flush({})

    def flush(self, templates: Mapping[str, str]) -> None:
        save_templates(self._settings.state, templates)
        if self._size or templates:
            asyncio.run(self._write(templates))
        self._withheld, self._size = [], 0

    async def _write(self, templates: Mapping[str, str]) -> None:
        async with open_store(self._settings) as store:
            source = b"%s %d" % (self._source, self.archived_events)
            # With room for the whole lot, each of its hours makes one object.
            writer = ArchiveWriter(store, self._settings, 2 * limits.REPLAY_ARCHIVE_BYTES)
            written = await writer.write(self._withheld, source)
            await put_templates(store, templates)
        self.archived_events += written.events
        self.history.record(self._moment, Deltas([], []), written.stored_bytes)
