"""The embedded history as a source."""

import time
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from linestamp import limits
from linestamp.meter import history_format as stored
from linestamp.meter.cells import NO_COLUMNS
from linestamp.meter.deltas import RuleDelta
from linestamp.meter.history_format import DAY, FINE, HOUR, LIVE, SECOND, STEPS
from linestamp.meter.source import EVERYTHING, Books, Floats, Grid, Measure, Row, Scope, Window
from linestamp.meter.spans import join_spans
from linestamp_symbols.identity import IDENTITY_EPOCH

_COMPLETE = "origin IN (SELECT id FROM origins WHERE complete)"
_IN_RANGE = f"step = ? AND start >= ? AND start < ? AND {_COMPLETE}"
_ALL_TIME = Window(-(2**40), 2**40)


class EmbeddedSource:
    """Reads one snapshot, so a sidecar may go on writing."""

    name = "embedded"

    def __init__(self, path: Path) -> None:
        self.warnings: list[str] = []
        self._path = path
        self._sums: dict[Window, NDArray[np.int64]] = {}
        with stored.explained(path):
            self._database = stored.open_for_reading(path)
        self._thinned = dict(self._ask("SELECT hour, finest FROM thinned ORDER BY hour"))
        # Ids only grow, so those of the series still on record are counted from the lowest.
        lowest, highest, oldest = self._ask("SELECT min(id), max(id), min(epoch) FROM series")[0]
        self._lowest, self._size = lowest or 0, (highest or 0) - (lowest or 0) + 1
        if oldest not in (None, IDENTITY_EPOCH):
            self.warnings.append("Part of the history is from another identity epoch, whose hashes differ.")

    def close(self) -> None:
        self._database.close()

    def aligned(self, window: Window) -> Window:
        wide = window.widened_to(FINE)
        recent = time.time() - limits.HISTORY_BY_SECOND_SECONDS
        replayed = self._replayed_spans

        def exact(edge: int) -> bool:
            return edge > recent and not any(span.start <= edge < span.end for span in replayed)

        return Window(*(edge if exact(edge) else widened for edge, widened in zip(window, wide, strict=True)))

    def totals(self, window: Window, scope: Scope = EVERYTHING) -> list[Row]:
        places, rows = self._select(scope)
        merged: dict[tuple[str, ...], Row] = {}
        for row, (events, size, emitted) in zip(rows, self._sum(window)[:, places].T.tolist(), strict=True):
            if events:
                labels = (row.pattern_hash, row.pattern, row.service, row.severity, row.outcome)
                total = merged.get(labels) or merged.setdefault(labels, Row(*labels))
                total.events += events
                total.bytes += size
                total.emitted_bytes += emitted
        return list(merged.values())

    def books(self, window: Window) -> Books:
        sums = self._sum(window)
        found: dict[tuple[Any, ...], Any] = {}
        query = f"SELECT id, labels FROM series WHERE kind != 'pattern' AND {_COMPLETE}"
        for series, text in self._ask(query):
            labels = tuple(msgspec.json.decode(text))
            found[labels] = found.get(labels, 0) + sums[:, series - self._lowest]
        templates, archive = (int(found.pop((name,), [0, 0])[1]) for name in ("templates", "archive"))
        rules = [RuleDelta(*labels, *amounts.tolist()) for labels, amounts in found.items() if amounts[0]]
        return Books(rules, templates, archive)

    def grid(self, window: Window, step: int, scope: Scope, measure: Measure = "events") -> Grid:
        places, rows = self._select(scope)
        hashes: dict[str, int] = {}
        indexes = [hashes.setdefault(row.pattern_hash, len(hashes)) for row in rows]
        row_of = np.full(self._size, len(hashes))  # the extra row takes what is out of scope
        row_of[places] = indexes
        # Whole numbers are exact up to 16 million in single precision, which halves a large grid.
        kind = np.float32 if len(hashes) > 1_000 else np.float64
        values = np.zeros((window.seconds // step, len(hashes) + 1), kind)
        coarsest = max(size for size in STEPS if step % size == 0)
        for span, share, ids, columns in self._buckets(self._parts(window, coarsest)):
            first, last = (span.start - window.start) // step, (span.end - 1 - window.start) // step + 1
            grown = np.bincount(row_of[ids], columns[measure == "bytes"], len(hashes) + 1)
            values[first:last] += grown * (share / (last - first))
        active = np.flatnonzero(values[:, :-1].any(axis=0))
        names = list(hashes)
        return Grid(window, step, [names[index] for index in active], values.T[active])

    def finest_step(self, window: Window) -> int:
        """The finest step that the window's end still has, and that can be read quickly."""
        kept = self._thinned.get((window.end - 1) // HOUR * HOUR, FINE)
        for step in STEPS[STEPS.index(kept) : -1]:
            query = f"SELECT total(length(cells)) FROM buckets WHERE {_IN_RANGE}"
            few = window.seconds // step <= limits.HISTORY_READ_BUCKETS
            if few and self._ask(query, step, *window)[0][0] <= limits.HISTORY_READ_BYTES:
                return step
        return HOUR

    def known(self, scope: Scope) -> list[Row]:
        return self._select(scope)[1]

    def seen_before(self, moment: int, hashes: Collection[str]) -> set[str]:
        _, rows, firsts = self._series
        return {row.pattern_hash for row, first in zip(rows, firsts, strict=True) if first < moment} & {
            *hashes
        }

    def first_seen(self, pattern_hash: str) -> int | None:
        _, rows, firsts = self._series
        times = (first for row, first in zip(rows, firsts, strict=True) if row.pattern_hash == pattern_hash)
        return min(times, default=None)

    def watched(self, window: Window) -> list[Window]:
        query = f"SELECT start, start + step FROM buckets WHERE {_IN_RANGE} AND origin = {LIVE}"
        spans = [
            row
            for step, part in self._parts(window, FINE)
            for row in self._ask(query, step, *part.widened_to(step))
        ]
        starts, ends = np.array(spans + self._replayed_spans, np.int64).reshape(-1, 2).T
        return join_spans(starts, ends, window, slack=FINE)

    def extent(self, *, replayed: bool = False) -> Window | None:
        empty = len(stored.packer()(NO_COLUMNS))
        condition = f"origin != {LIVE}" if replayed else f"length(cells) > {empty}"
        return self._extent(_ALL_TIME, condition)

    def _extent(self, within: Window, condition: str) -> Window | None:
        """Narrow each end down from its hour, as far as finer buckets remain."""
        ends = []
        for order in ("ASC", "DESC"):
            query = (
                f"SELECT start FROM buckets WHERE {_IN_RANGE} AND {condition} ORDER BY start {order} LIMIT 1"
            )
            span = within
            for step in reversed(STEPS):
                if found := self._ask(query, step, *span):
                    span = Window(found[0][0], found[0][0] + step)
                elif span is within:
                    return None
            ends.append(span)
        return Window(ends[0].start, ends[1].end)

    @cached_property
    def _replayed_spans(self) -> list[Window]:
        """A replay writes no empty buckets. It watched from its first event to its last, long gaps aside."""
        query = f"SELECT start FROM buckets WHERE {_IN_RANGE} AND origin != {LIVE}"
        hours = np.array(self._ask(query, HOUR, *_ALL_TIME), np.int64).ravel()
        runs = join_spans(hours, hours + HOUR, _ALL_TIME, slack=DAY // 2)
        return [span for run in runs if (span := self._extent(run, f"origin != {LIVE}"))]

    @cached_property
    def _series(self) -> tuple[NDArray[np.int64], list[Row], list[int]]:
        found = self._ask(
            f"SELECT id, labels, first_seen FROM series WHERE kind = 'pattern' AND {_COMPLETE} ORDER BY id"
        )
        rows = msgspec.json.decode("[" + ",".join(row[1] for row in found) + "]", type=list[Row])
        return np.array([row[0] for row in found], np.int64) - self._lowest, rows, [row[2] for row in found]

    def _select(self, scope: Scope) -> tuple[NDArray[np.int64], list[Row]]:
        places, rows, _ = self._series
        for label, values in scope.conditions().items():
            allowed = set(values)
            chosen = [index for index, row in enumerate(rows) if getattr(row, label) in allowed]
            places, rows = places[chosen], [rows[index] for index in chosen]
        return places, rows

    def _sum(self, window: Window) -> NDArray[np.int64]:
        if window not in self._sums:
            sums = np.zeros((3, self._size), np.int64)
            wide = window.widened_to(FINE)
            margins = [(SECOND, Window(wide.start, window.start)), (SECOND, Window(window.end, wide.end))]
            for sign, parts in ((1, self._parts(wide, HOUR)), (-1, margins)):
                for _, share, ids, columns in self._buckets(parts):
                    for total, column in zip(sums, columns, strict=True):
                        total[ids] += sign * (column if share == 1 else np.rint(column * share)).astype(
                            np.int64
                        )
            self._sums[window] = sums
        return self._sums[window]

    def _buckets(
        self, parts: Iterable[tuple[int, Window]]
    ) -> Iterator[tuple[Window, float, NDArray[np.int64], list[Floats]]]:
        """For each bucket: its span within the part, what share of it that is, its series and amounts."""
        query = f"SELECT start, cells FROM buckets WHERE {_IN_RANGE}"
        with stored.explained(self._path):
            for step, part in parts:
                for start, blob in self._database.execute(query, (step, *part.widened_to(step))):
                    span = Window(max(start, part.start), min(start + step, part.end))
                    gaps, *columns = (np.frombuffer(data, f"<u{size}") for size, data in stored.unpack(blob))
                    ids = np.cumsum(gaps, dtype=np.int64) - self._lowest
                    if span.seconds < step and len(ids) and _PRORATED not in self.warnings:
                        self.warnings.append(_PRORATED)
                    yield span, span.seconds / step, ids, columns

    def _parts(self, window: Window, step: int) -> Iterator[tuple[int, Window]]:
        """Cover the window with the fewest buckets of at most `step`, or coarser where those have expired."""
        start = window.start
        for hour, finest in self._thinned.items():
            part = Window(max(hour, window.start), min(hour + HOUR, window.end))
            if part.seconds > 0 and (finest > step or part.seconds < HOUR):
                yield from _tiles(Window(start, part.start), step, FINE)
                yield from _tiles(part, max(step, finest), finest)
                start = part.end
        yield from _tiles(Window(start, window.end), step, FINE)

    def _ask(self, query: str, *values: object) -> list[Any]:
        with stored.explained(self._path):
            return self._database.execute(query, values).fetchall()


_PRORATED = "Older history is kept in coarser buckets, so figures at a window's edges are prorated."


def _tiles(window: Window, step: int, finest: int) -> Iterator[tuple[int, Window]]:
    if window.seconds <= 0:
        return
    if step == finest:
        yield step, window
        return
    finer = STEPS[STEPS.index(step) - 1]
    whole = Window(-(-window.start // step) * step, window.end // step * step)
    if whole.seconds <= 0:
        yield from _tiles(window, finer, finest)
        return
    yield from _tiles(Window(window.start, whole.start), finer, finest)
    yield step, whole
    yield from _tiles(Window(whole.end, window.end), finer, finest)
