"""Writes a replay's part of the embedded history."""

import sqlite3
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import xxhash

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.meter import history_format as stored
from linestamp.meter.cells import Cells
from linestamp.meter.deltas import Deltas
from linestamp.meter.history_expiry import expire, remove_origins
from linestamp.meter.history_format import FINE, STEPS
from linestamp.meter.history_series import Series, amounts_of, series_id


class ReplayHistory:
    """A replay's history, as a context manager: it counts only once the block ends without an error.

    `heads` holds the first `limits.REPLAY_HEAD_BYTES` of each input. A replay of the same inputs, grown or
    with others added, takes the earlier one's place, and `replaced` says how many gave way.
    """

    def __init__(self, state: Path, heads: Sequence[bytes]) -> None:
        self._path = state / stored.FILE_NAME
        with stored.explained(self._path):
            self._database = stored.open_for_writing(self._path)
        heads = [head[: limits.REPLAY_HEAD_BYTES] for head in heads if head]
        self._recorded = Cells(FINE)
        self._numbers: dict[Series, int] = {}
        with stored.explained(self._path), self._database as database:
            self._earlier = _earlier_replays(database, heads, state)
            origin = database.execute("INSERT INTO origins VALUES (NULL, ?, 0)", (int(time.time()),))
            self._origin = origin.lastrowid or 0
            inputs = [(self._origin, len(head), xxhash.xxh3_128_hexdigest(head)) for head in heads]
            database.executemany("INSERT INTO inputs VALUES (?, ?, ?)", inputs)
        self.replaced = len(self._earlier)

    def record(self, moment: float, deltas: Deltas, archive_bytes: int = 0) -> None:
        """Add what happened at the event time `moment`. Times may come in any order."""
        for series, amounts in amounts_of(deltas, archive_bytes):
            self._recorded.add(int(moment), self._numbers.setdefault(series, len(self._numbers)), *amounts)

    def add(self, cells: Cells, series_of: Callable[[int], Series]) -> None:
        """Store cells of the finest step. `series_of` names their series' numbers."""
        pack = stored.packer()
        with stored.explained(self._path), self._database as database:
            ids = {
                number: series_id(database, self._origin, series_of(number), *span)
                for number, span in cells.spans().items()
            }
            for step in STEPS:
                summed = Cells(step)
                summed.add_all(cells, ids)
                rows = ((self._origin, step, start, pack(columns)) for start, columns in summed.buckets())
                database.executemany("INSERT INTO buckets VALUES (NULL, ?, ?, ?, ?)", rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        with stored.explained(self._path):
            if not failed:
                self.add(self._recorded, list(self._numbers).__getitem__)
            with self._database as database:
                database.execute("UPDATE origins SET complete = 1 WHERE id = ?", (self._origin,))
                remove_origins(database, [self._origin] if failed else self._earlier)
            expire(database, time.time())
            database.close()


def _earlier_replays(database: sqlite3.Connection, heads: Sequence[bytes], state: Path) -> list[int]:
    inputs = database.execute(
        "SELECT origin, head_size, head_digest FROM inputs JOIN origins ON id = origin WHERE complete"
    ).fetchall()
    sizes = {size for _, size, _ in inputs}
    digests = {
        xxhash.xxh3_128_hexdigest(head[:size]) for head in heads for size in sizes if size <= len(head)
    }
    again = {origin for origin, _, digest in inputs if digest in digests}
    if any(origin in again and digest not in digests for origin, _, digest in inputs):
        raise LinestampError(
            f"Some of this input was already replayed into {state} together with other files, and would be "
            "counted twice. Replay all of those files together again, or use another --state."
        )
    return sorted(again)
