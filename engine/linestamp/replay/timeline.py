"""Bytes over event time, by pattern, in bounded memory whatever span the files turn out to have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate

from linestamp.meter.deltas import SeriesDelta

# Each divides the next, so buckets merge exactly.
_STEPS = (1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, *(86_400 << n for n in range(20)))
_MOST_KEPT = 600
_MOST_SHOWN = 150
_STRAY_SHARE = 0.002


class Timeline:
    def __init__(self) -> None:
        self.step = _STEPS[0]
        self.total: Counter[int] = Counter()
        self.errors: Counter[int] = Counter()
        self.patterns: defaultdict[str, Counter[int]] = defaultdict(Counter)

    def add(self, moment: int, deltas: Iterable[SeriesDelta]) -> None:
        start = moment - moment % self.step
        for delta in deltas:
            self.total[start] += delta.bytes
            self.patterns[delta.pattern_hash][start] += delta.bytes
            if delta.severity in ("ERROR", "FATAL"):
                self.errors[start] += delta.bytes
        if len(self.total) > _MOST_KEPT:
            self.step = _STEPS[_STEPS.index(self.step) + 1]
            self.total, self.errors = _merged(self.total, self.step), _merged(self.errors, self.step)
            self.patterns.update({name: _merged(sizes, self.step) for name, sizes in self.patterns.items()})

    def axis(self) -> range:
        """The buckets to draw. A few stray times do not stretch it; they count at its ends."""
        starts = sorted(self.total)
        running = list(accumulate(self.total[start] for start in starts))
        margin = running[-1] * _STRAY_SHARE
        first = next(start for start, size in zip(starts, running, strict=True) if size > margin)
        last = next(
            start for start, size in zip(starts, running, strict=True) if size >= running[-1] - margin
        )
        if starts[-1] - starts[0] < 2 * (last - first):
            first, last = starts[0], starts[-1]
        step = next(step for step in _STEPS if step >= self.step and (last - first) / step < _MOST_SHOWN)
        return range(first - first % step, last + 1, step)


def along(axis: range, sizes: Mapping[int, int]) -> list[int]:
    values = [0] * len(axis)
    for start, size in sizes.items():
        values[min(max((start - axis.start) // axis.step, 0), len(axis) - 1)] += size
    return values


def _merged(sizes: Mapping[int, int], step: int) -> Counter[int]:
    merged: Counter[int] = Counter()
    for start, size in sizes.items():
        merged[start - start % step] += size
    return merged
