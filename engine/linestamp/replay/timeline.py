"""Bytes over event time, by pattern, in bounded memory whatever span the files turn out to have."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate

from linestamp.meter.cells import Cells
from linestamp.meter.names import ERRORS, RuleName, SeriesName

# Each divides the next, so buckets merge exactly.
_STEPS = (1, 5, 10, 30, 60, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, *(86_400 << n for n in range(20)))
_MOST_KEPT = 600
_MOST_SHOWN = 150
_STRAY_SHARE = 0.002


@dataclass
class Curves:
    """Bytes in each bucket of `axis`."""

    axis: range
    total: list[int]
    errors: list[int]
    patterns: dict[str, list[int]]


class Timeline:
    def __init__(self, describe: Callable[[int], SeriesName | RuleName]) -> None:
        self._describe = describe
        self._cells = Cells(_STEPS[0])

    @property
    def step(self) -> int:
        return self._cells.step

    def add(self, cells: Cells) -> None:
        """Leaves out the rules' cells, which count the same events again."""
        patterns = {
            number: number for number in cells.spans() if isinstance(self._describe(number), SeriesName)
        }
        self._cells.add_all(cells, patterns)
        starts = set(self._cells.sizes())
        self._cells = self._at(
            next(
                step
                for step in _STEPS
                if step >= self.step and len({at // step for at in starts}) <= _MOST_KEPT
            )
        )

    def curves(self) -> Curves:
        """A few stray times do not stretch the axis; they count at its ends."""
        axis = self._axis()
        curves = Curves(axis, [0] * len(axis), [0] * len(axis), defaultdict(lambda: [0] * len(axis)))
        for start, number, size in self._at(axis.step):
            name, place = (
                self._describe(number),
                min(max((start - axis.start) // axis.step, 0), len(axis) - 1),
            )
            assert isinstance(name, SeriesName)
            curves.total[place] += size
            curves.errors[place] += size * (name.severity in ERRORS)
            curves.patterns[name.pattern_hash][place] += size
        return curves

    def _at(self, step: int) -> Cells:
        if step == self.step:
            return self._cells
        merged = Cells(step)
        merged.add_all(self._cells)
        return merged

    def _axis(self) -> range:
        sizes = self._cells.sizes()
        starts = sorted(sizes)
        running = list(accumulate(sizes[start] for start in starts))
        margin = running[-1] * _STRAY_SHARE
        first = next(start for start, size in zip(starts, running, strict=True) if size > margin)
        last = next(
            start for start, size in zip(starts, running, strict=True) if size >= running[-1] - margin
        )
        if starts[-1] - starts[0] < 2 * (last - first):
            first, last = starts[0], starts[-1]
        step = next(step for step in _STEPS if step >= self.step and (last - first) / step < _MOST_SHOWN)
        return range(first - first % step, last + 1, step)
