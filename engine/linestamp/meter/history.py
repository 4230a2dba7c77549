"""Writes a sidecar's embedded history. The sidecar loads this module, so it stays clear of numpy."""

import threading
from pathlib import Path

import msgspec

from linestamp import limits
from linestamp.meter import history_format as stored
from linestamp.meter.cells import NO_COLUMNS, Cells
from linestamp.meter.deltas import Deltas
from linestamp.meter.history_expiry import expire
from linestamp.meter.history_format import DAY, FINE, HOUR, LIVE, SECOND, STEPS
from linestamp.meter.history_series import Series, amounts_of, series_id


class _Bucket(msgspec.Struct):
    cells: Cells
    row: int | None = None
    changed: bool = True


class History:
    """Sums increases into buckets in memory, and writes those that changed. Any thread may call it."""

    def __init__(self, state: Path) -> None:
        self._path = state / stored.FILE_NAME
        with stored.explained(self._path):
            self._database = stored.open_for_writing(self._path)
        self._pack = stored.packer()
        self._buckets: dict[tuple[int, int], _Bucket] = {}
        self._ids: dict[Series, int] = {}
        self._ids_valid = range(0)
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

    def _add(self, moment: float, deltas: Deltas, archive_bytes: int) -> None:
        grown = list(amounts_of(deltas, archive_bytes))
        ids = self._ids_of(int(moment // FINE) * FINE, [series for series, _ in grown])
        for step in (SECOND, *STEPS) if grown else STEPS:
            start = int(moment // step) * step
            bucket = self._buckets.setdefault((step, start), _Bucket(Cells(step)))
            bucket.changed = bucket.changed or bool(grown)
            for number, (_, amounts) in zip(ids, grown, strict=True):
                bucket.cells.add(start, number, *amounts)

    def _ids_of(self, start: int, wanted: list[Series]) -> list[int]:
        # Looking a series up again each day, or when time runs back, keeps its first and last sighting right.
        if start not in self._ids_valid:
            self._ids = {}
        self._ids_valid = range(start, start - start % DAY + DAY)
        if unknown := [series for series in wanted if series not in self._ids]:
            with self._database as database:
                found = {series: series_id(database, LIVE, series, start, start) for series in unknown}
            self._ids |= found
        return [self._ids[series] for series in wanted]

    def _write(self, keep: float) -> None:
        """Store what changed, then forget every bucket but those that hold the time `keep`."""
        changed = [(key, bucket) for key, bucket in self._buckets.items() if bucket.changed]
        with self._database:
            rows = [self._store(step, start, bucket) for (step, start), bucket in changed]
        for (_, bucket), row in zip(changed, rows, strict=True):
            bucket.row, bucket.changed = row, False
        self._buckets = {
            (step, start): bucket
            for (step, start), bucket in self._buckets.items()
            if start <= keep < start + step
        }

    def _store(self, step: int, start: int, bucket: _Bucket) -> int | None:
        cells = self._pack(dict(bucket.cells.buckets()).get(start, NO_COLUMNS))
        insert = "INSERT OR REPLACE INTO buckets VALUES (?, ?, ?, ?, ?)"
        return self._database.execute(insert, (bucket.row, LIVE, step, start, cells)).lastrowid
