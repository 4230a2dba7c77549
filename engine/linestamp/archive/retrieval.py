"""Running a query: list the window's objects, choose frames by their indexes, read and scan those."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from linestamp import limits
from linestamp.archive import layout
from linestamp.archive.diagnostics import Diagnostics
from linestamp.archive.evidence import evidence_for
from linestamp.archive.index import Frame, UnusableIndexError
from linestamp.archive.index_reader import IndexReader
from linestamp.archive.inflate import Inflater
from linestamp.archive.matching import PIECES_A_STEP, THREADS, Query, pieces_of, run_step
from linestamp.archive.preview import Piece, Preview
from linestamp.archive.results import ResultFiles
from linestamp.archive.rollups import Rollups
from linestamp.archive.store import Store, Stored, StoreError
from linestamp.search.evaluator import Search

Progress = Callable[[int, int], None]
"""Told the bytes of data that are settled, and their total."""


async def _together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


def _runs(frames: list[Frame], chosen: int) -> Iterator[tuple[int, list[int]]]:
    """The offset and frame sizes of each read. Neighbours share one."""
    offset = size = 0
    run: list[int] = []
    for number, frame in enumerate(frames[: chosen.bit_length()]):
        wanted = chosen >> number & 1
        if run and (not wanted or size >= limits.READ_BYTES or len(run) == PIECES_A_STEP - 1):
            yield offset - size, run
            run, size = [], 0
        if wanted:
            run.append(frame.size)
            size += frame.size
        offset += frame.size
    if run:
        yield offset - size, run


class Retrieval:
    """One run of one query."""

    def __init__(
        self,
        store: Store,
        query: Query,
        preview: Preview,
        results: ResultFiles | None = None,
        progress: Progress | None = None,
        debug: bool = False,
    ) -> None:
        self._store, self._query, self._preview, self._results = store, query, preview, results
        self._progress, self._settled = progress, 0
        self._evidence = evidence_for(query.expression)
        self._search_with = cache(partial(Search, query.expression))
        self._threads = ThreadPoolExecutor(THREADS, "query")
        self._reads = asyncio.Semaphore(limits.CONCURRENT_REQUESTS)
        self._steps = asyncio.Semaphore(THREADS + 1)
        self.diagnostics = Diagnostics(debug=[]) if debug else Diagnostics()
        self.rollups = Rollups()
        self.throws, self.first_throw = 0, ""

    async def run(self) -> None:
        objects = iter(await self._list())

        async def work() -> None:
            for stored in objects:
                troubles: list[str] = []
                await self._read_object(stored, troubles)
                if troubles:
                    self.diagnostics.note_unreadable(stored.key, troubles[0])

        try:
            await _together(work() for _ in range(limits.CONCURRENT_OBJECTS))
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)
        if self._results:
            await self._results.flush()

    async def _list(self) -> list[Stored]:
        query, diagnostics = self._query, self.diagnostics
        listed: list[Stored] = []

        async def list_range(first: str, last: str) -> None:
            async for stored in self._store.scan(first, last):
                if layout.may_overlap(stored.key, query.start_ns, query.end_ns):
                    listed.append(stored)

        await _together(list_range(*edges) for edges in layout.partition_ranges(query.start_ns, query.end_ns))
        within_budget = []
        for stored in sorted(listed, key=lambda stored: stored.key):
            if query.budget_bytes is None or diagnostics.bytes_total < query.budget_bytes:
                within_budget.append(stored)
            diagnostics.bytes_total += stored.size
        diagnostics.objects_total = len(listed)
        diagnostics.objects_past_budget = len(listed) - len(within_budget)
        return within_budget

    async def _get(self, key: str, start: int, size: int) -> bytes | None:
        self.diagnostics.requests += 1
        content = await self._store.get(key, start, size)
        self.diagnostics.trace("read", key, offset=start, bytes=len(content or b""))
        return content

    async def _get_index(self, key: str, start: int, size: int) -> bytes | None:
        content = await self._get(key, start, size)
        self.diagnostics.index_bytes_read += len(content or b"")
        return content

    async def _get_data(self, key: str, start: int, size: int, troubles: list[str]) -> bytes | None:
        try:
            content = await self._get(key, start, size)
        except StoreError as error:
            troubles.append(str(error))
            return None
        if content is None or len(content) != size:
            troubles.append("it was removed or changed during the query")
            return None
        self.diagnostics.bytes_read += size
        return content

    def _settle(self, size: int) -> None:
        self._settled += size
        if self._progress:
            self._progress(self._settled, self.diagnostics.bytes_total)

    async def _read_object(self, stored: Stored, troubles: list[str]) -> None:
        index_key, message_keys, chosen = layout.index_key(stored.key), self._query.message_keys, 0
        try:
            index = await IndexReader.open(partial(self._get_index, index_key), stored.size)
            if index:
                message_keys = index.header.message_keys
                if (size := index.data_size) != stored.size:
                    troubles.append(f"it has {stored.size:,} bytes where its index says {size:,}")
                    index = None
            if index:
                chosen = await index.choose(self._evidence, self._query.start_ns, self._query.end_ns)
        except (UnusableIndexError, StoreError) as error:
            self.diagnostics.note_unusable_index(index_key, str(error))
            index = None
        search = self._search_with(message_keys)
        if index is None:
            self.diagnostics.objects_unindexed += 1
            await self._read_whole(stored, search, troubles)
            return
        for token, before, after in index.decisions:
            self.diagnostics.trace("bloom", index_key, token=f"{token:016x}", frames=before, kept=after)
        runs = list(_runs(index.header.frames, chosen))
        self.diagnostics.frames_skipped += len(index.header.frames) - chosen.bit_count()
        self._settle(stored.size - sum(sum(sizes) for _, sizes in runs))
        await _together(self._read_frames(stored.key, *run, search, troubles) for run in runs)

    async def _read_frames(
        self, key: str, start: int, sizes: list[int], search: Search, troubles: list[str]
    ) -> None:
        def pieces(content: memoryview) -> Iterator[tuple[Piece, bytes]]:
            offset = 0
            for size in sizes:
                yield from pieces_of(
                    key, start + offset, content[offset : offset + size], Inflater(), True, troubles
                )
                offset += size

        async with self._reads:
            if content := await self._get_data(key, start, sum(sizes), troubles):
                self.diagnostics.frames_read += len(sizes)
                await self._scan(search, pieces(memoryview(content)), troubles)
        self._settle(sum(sizes))

    async def _read_whole(self, stored: Stored, search: Search, troubles: list[str]) -> None:
        inflater = Inflater()
        breaks: list[str] = []
        for start in range(0, stored.size, limits.READ_BYTES):
            size = min(limits.READ_BYTES, stored.size - start)
            if not breaks and (content := await self._get_data(stored.key, start, size, breaks)):
                last = start + size == stored.size
                await self._scan(
                    search, pieces_of(stored.key, start, content, inflater, last, breaks), troubles
                )
            self._settle(size)
        self.diagnostics.frames_read += inflater.frames
        troubles += breaks

    async def _scan(self, search: Search, pieces: Iterator[tuple[Piece, bytes]], troubles: list[str]) -> None:
        job = partial(run_step, self._query, search, pieces, self._preview, self._results is not None)
        while True:
            async with self._steps:
                step = await asyncio.get_running_loop().run_in_executor(self._threads, job)
                self.rollups.add(step.counts)
                if self._results and step.lines:
                    await self._results.add(step.lines)
            self.throws += step.throws
            self.first_throw = self.first_throw or step.first_throw
            if step.damaged_lines:
                troubles.append("it has lines that are not archive lines")
            if step.finished:
                return
