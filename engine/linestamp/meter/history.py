"""Writes the embedded history. The sidecar loads this module, so it stays clear of numpy."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec
import xxhash

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.meter import history_format as stored
from linestamp.meter.deltas import Deltas
from linestamp.meter.history_expiry import expire, remove_origins
from linestamp.meter.history_format import DAY, FINE, HOUR, LIVE, SECOND, STEPS
from linestamp_symbols.identity import IDENTITY_EPOCH

_Labels = tuple[str | bool, ...]
_Amounts = tuple[int, int, int]


class _Bucket(msgspec.Struct):
    cells: dict[int, _Amounts] = {}
    row: int | None = None
    changed: bool = True


class _Writer:
    """Sums increases into buckets in memory, and writes those that changed."""

    def __init__(self, state: Path) -> None:
        self._path = state / stored.FILE_NAME
        with stored.explained(self._path):
            self._database = stored.open_for_writing(self._path)
        self._origin = LIVE
        self._buckets: dict[tuple[int, int], _Bucket] = {}
        self._ids: dict[_Labels, int] = {}
        self._ids_valid = range(0)

    def _add(self, moment: float, deltas: Deltas, archive_bytes: int) -> int:
        start = int(moment // FINE) * FINE
        cells = self._cells_of(start, list(_rows_of(deltas, archive_bytes)))
        for step in (SECOND, *STEPS) if cells and self._origin == LIVE else STEPS:
            bucket = self._buckets.setdefault((step, int(moment // step) * step), _Bucket())
            bucket.changed = bucket.changed or bool(cells)
            held = bucket.cells
            for series, new in cells:
                old = held.get(series)
                held[series] = (old[0] + new[0], old[1] + new[1], old[2] + new[2]) if old else new
        return len(cells)

    def _cells_of(self, start: int, rows: list[tuple[str, _Labels, _Amounts]]) -> list[tuple[int, _Amounts]]:
        # Looking a series up again each day, or when time runs back, keeps its first and last sighting right.
        if start not in self._ids_valid:
            self._ids = {}
        self._ids_valid = range(start, start - start % DAY + DAY)
        if unknown := [(kind, labels) for kind, labels, _ in rows if labels not in self._ids]:
            with self._database:
                found = {labels: self._series_id(kind, labels, start) for kind, labels in unknown}
            self._ids |= found
        return [(self._ids[labels], amounts) for _, labels, amounts in rows]

    def _series_id(self, kind: str, labels: _Labels, start: int) -> int:
        key = (self._origin, IDENTITY_EPOCH, kind, msgspec.json.encode(labels).decode())
        # An upsert would use up an id each time, and readers size their arrays by id.
        known = self._database.execute(
            "UPDATE series SET first_seen = min(first_seen, ?), last_day = max(last_day, ?)"
            " WHERE (origin, epoch, kind, labels) = (?, ?, ?, ?) RETURNING id",
            (start, start // DAY, *key),
        ).fetchall()
        insert = "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id"
        return int((known or self._database.execute(insert, (*key, start, start // DAY)).fetchall())[0][0])

    def _write(self, keep: float | None = None) -> None:
        """Store what changed, then forget every bucket but those that hold the time `keep`."""
        changed = [(key, bucket) for key, bucket in self._buckets.items() if bucket.changed]
        with self._database:
            rows = [
                self._database.execute(
                    "INSERT OR REPLACE INTO buckets VALUES (?, ?, ?, ?, ?)",
                    (bucket.row, self._origin, step, start, stored.pack(bucket.cells)),
                ).lastrowid
                for (step, start), bucket in changed
            ]
        for (_, bucket), row in zip(changed, rows, strict=True):
            bucket.row, bucket.changed = row, False
        self._buckets = {
            (step, start): bucket
            for (step, start), bucket in self._buckets.items()
            if keep is not None and start <= keep < start + step
        }


def _rows_of(deltas: Deltas, archive_bytes: int) -> Iterator[tuple[str, _Labels, _Amounts]]:
    for one in deltas.series:
        labels: _Labels = (one.pattern_hash, one.pattern, one.service, one.severity, one.outcome)
        yield "pattern", labels, (one.events, one.bytes, one.emitted_bytes)
    for rule in deltas.rules:
        labels = (rule.rule, rule.action, rule.outcome, rule.dry_run)
        yield "rule", labels, (rule.events, rule.bytes, rule.emitted_bytes)
    for name, size in (("templates", deltas.template_bytes), ("archive", archive_bytes)):
        if size:
            yield "overhead", (name,), (0, size, 0)


class History(_Writer):
    """A sidecar's history. Its calls block, and may come from any thread."""

    def __init__(self, state: Path) -> None:
        super().__init__(state)
        self._lock = threading.Lock()
        self._expired_hour = 0
        self._backlog: list[tuple[float, Deltas, int]] = []

    def pause(self, began: float) -> float:
        """Seconds from `began` to the next drain. It never spans two buckets, and grows with the series."""
        period = 1 if len(self._ids) <= 500 else 5 if len(self._ids) <= 2_500 else FINE
        return period - began % period + 0.005

    def record(self, moment: float, deltas: Deltas, archive_bytes: int = 0) -> None:
        """Add what was counted at `moment`. Empty deltas matter too: they show that a sidecar was watching.

        `archive_bytes` is what the archive grew by, as stored.
        If the file cannot be written this raises, and the next call writes these deltas along with its own.
        """
        with self._lock, stored.explained(self._path):
            self._backlog = [*self._backlog[-limits.HISTORY_BACKLOG :], (moment, deltas, archive_bytes)]
            while self._backlog:
                self._add(*self._backlog[0])
                del self._backlog[0]
            self._write(keep=moment)
            if moment // HOUR != self._expired_hour:
                self._expired_hour = int(moment // HOUR)
                expire(self._database, moment)

    def close(self) -> None:
        with self._lock:
            self._database.close()


class ReplayHistory(_Writer):
    """A replay's history, as a context manager: it counts only once the block ends without an error.

    `heads` holds the first `limits.REPLAY_HEAD_BYTES` of each input. A replay of the same inputs, grown or
    with others added, takes the earlier one's place, and `replaced` says how many gave way.
    """

    def __init__(self, state: Path, heads: Sequence[bytes]) -> None:
        super().__init__(state)
        heads = [head[: limits.REPLAY_HEAD_BYTES] for head in heads if head]
        self._pending = 0
        with stored.explained(self._path), self._database as database:
            self._earlier = _earlier_replays(database, heads, state)
            origin = database.execute("INSERT INTO origins VALUES (NULL, ?, 0)", (int(time.time()),))
            self._origin = origin.lastrowid or 0
            inputs = [(self._origin, len(head), xxhash.xxh3_128_hexdigest(head)) for head in heads]
            database.executemany("INSERT INTO inputs VALUES (?, ?, ?)", inputs)
        self.replaced = len(self._earlier)

    def record(self, moment: float, deltas: Deltas, archive_bytes: int = 0) -> None:
        """Add what happened at the event time `moment`. Times may come in any order."""
        with stored.explained(self._path):
            self._pending += self._add(moment, deltas, archive_bytes) + 1
            if self._pending > limits.HISTORY_PENDING_CELLS:
                self._pending = 0
                self._write(keep=moment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        with stored.explained(self._path):
            if not failed:
                self._write()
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
