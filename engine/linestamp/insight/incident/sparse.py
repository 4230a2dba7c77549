"""Patterns too rare to have a baseline worth dividing by, which matter all the same."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from linestamp.insight.change import BASELINE_GUARD, NOISE_FLOOR
from linestamp.insight.incident.timeline import Timeline
from linestamp_symbols.model import Level

_LEAST_EVENTS = 3
_CELLS = 300_000
# Log-likelihood ratios. The bar for an error is lower: missing one costs more than a needless mention.
_SURE, _SURE_OF_ERROR = 10, 4


class Stirring(Struct):
    row: int
    since: int
    """The block from which `current_rate` is measured."""
    baseline_rate: float
    current_rate: float
    events: int
    rose: bool
    """False for an error that simply keeps coming."""


def find_stirrings(
    timeline: Timeline, first: int, end: int, rows: list[int], levels: Sequence[Level]
) -> list[Stirring]:
    """Rare patterns that picked up between these blocks, and rare errors that recur above the noise floor."""
    if end - first < 1:
        return []
    seconds, lead_in = timeline.block_seconds, max(1, min(first or end, end // 10))
    counts = timeline.blocks[rows, :end]
    rare = (counts[:, :lead_in].mean(axis=1) <= 5 * BASELINE_GUARD * seconds) & (
        counts[:, first:].sum(axis=1) >= _LEAST_EVENTS
    )
    sums = np.cumsum(counts[rare], axis=1, dtype=float)
    splits = np.arange(max(first, lead_in), end, 1 + len(sums) * (end - first) // _CELLS)
    if not len(splits):
        return []
    before, after = sums[:, splits - 1], sums[:, -1:] - sums[:, splits - 1]
    old, new, flat = before / splits, after / (end - splits), sums[:, -1:] / end
    evidence = before * np.log(np.maximum(old, 1e-12) / flat) + after * np.log(np.maximum(new, 1e-12) / flat)
    evidence[(new <= 2 * old) | (old > BASELINE_GUARD * seconds) | (after < _LEAST_EVENTS)] = 0
    found, strongest = [], np.argmax(evidence, axis=1).tolist()
    for index, row in enumerate(np.array(rows)[rare].tolist()):
        best, error = strongest[index], levels[row] >= Level.ERROR
        if (
            evidence[index, best] >= (_SURE_OF_ERROR if error else _SURE)
            and new[index, best] > NOISE_FLOOR * seconds
        ):
            rates = float(old[index, best]) / seconds, float(new[index, best]) / seconds
            found.append(Stirring(row, int(splits[best]), *rates, round(after[index, best]), True))
        elif error:
            earlier = float(sums[index, first - 1]) if first else 0
            events = float(sums[index, -1]) - earlier
            rates = earlier / max(1, first) / seconds, events / (end - first) / seconds
            if (rates[0] if first else rates[1]) <= BASELINE_GUARD and rates[1] > NOISE_FLOOR:
                found.append(Stirring(row, first, *rates, round(events), False))
    return sorted(found, key=lambda one: (not one.rose, -levels[one.row], -one.events))
