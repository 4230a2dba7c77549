"""A query's whole match set, as JSONL files beside the data."""

import asyncio

from linestamp import limits
from linestamp.archive.store import Store, StoreError


def results_prefix(target: str, query_id: str) -> str:
    return f"results/{target}/{query_id}/"


class ResultFiles:
    def __init__(self, store: Store, prefix: str) -> None:
        self._store, self._prefix = store, prefix
        self._lines: list[bytes] = []
        self._size = 0
        self._writing = asyncio.Lock()
        self.files = 0
        self.failure: str | None = None
        """A reader may have no right to write. The query goes on without its files."""

    async def add(self, lines: bytes) -> None:
        async with self._writing:
            self._lines.append(lines)
            self._size += len(lines)
            if self._size >= limits.RESULT_FILE_BYTES:
                await self.flush()

    async def flush(self) -> None:
        content, self._lines, self._size = b"".join(self._lines), [], 0
        if content and not self.failure:
            try:
                await self._store.put(f"{self._prefix}part-{self.files:05}.jsonl", content)
                self.files += 1
            except StoreError as error:
                self.failure = str(error)
