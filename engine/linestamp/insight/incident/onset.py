"""When a move began, and how sure that is."""

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.moves import Move, Scanner
from linestamp.insight.incident.timeline import Timeline
from linestamp.meter.source import Floats

# Seconds that a move takes to reach its level, and how likely each is before the data is seen.
_RAMPS = {0: 0.7, 30: 0.1, 60: 0.08, 120: 0.07, 240: 0.05}
_SEARCH_SECONDS = 240
_FIT_SECONDS = 300
_GRADUAL_SECONDS = 1_200


class Onset(Struct):
    times: Floats
    weights: Floats
    """The probability of each of `times`."""

    @property
    def time(self) -> float:
        return float(self.times[np.searchsorted(np.cumsum(self.weights), 0.5)])


def onset_of(timeline: Timeline, scanner: Scanner, move: Move) -> Onset:
    """Fits steps and ramps at each nearby time to the buckets, as overdispersed counts."""
    step, size = timeline.step, timeline.buckets_in_block
    base, level, lasted = scanner.levels(move)
    guess, reach = move.block * size, max(2, _SEARCH_SECONDS // step)
    first = max(0, guess - reach - 3)
    end = guess + max(1, min(lasted * size - (lasted > 1) * size // 2, max(3, _FIT_SECONDS // step)))
    base, level = max(base / size, 0.005), level / size
    counts = np.minimum(timeline.counts[move.row, first:end], 3 * max(base, level) + 5)
    ends = (first + 1 + np.arange(len(counts))) * float(step)
    times = np.arange(first * step, min(guess + reach, first + len(counts)) * step, step / 2)
    elapsed = ends - times[:, None]
    shapes = np.stack([(elapsed - (step / 2 if ramp else 0)) / (ramp or step) for ramp in _RAMPS]).clip(0, 1)
    heights = (shapes * (counts - base)).sum(axis=2) / np.maximum((shapes**2).sum(axis=2), 1e-9)
    heights = np.maximum(heights, 0) if move.sign > 0 else np.minimum(heights, 0)
    expected = np.maximum(base + heights[..., None] * shapes, 0.005)
    fit = (counts * np.log(expected) - expected).sum(axis=2)
    best = expected[np.unravel_index(np.argmax(fit), fit.shape)]
    dispersion = max(1.0, float(np.mean(np.minimum((counts - best) ** 2 / (best + 0.1), 1e6))))
    weights = np.array(list(_RAMPS.values())) @ np.exp((fit - fit.max()) / dispersion)
    return Onset(timeline.start + times, weights / weights.sum())


def is_gradual(timeline: Timeline, scanner: Scanner, move: Move) -> bool:
    """Whether a slope of twenty minutes or more explains the move better than a quick one: a drift's start."""
    slow = max(4, _GRADUAL_SECONDS // timeline.block_seconds)
    if scanner.levels(move)[2] < slow // 2:
        return False
    first = max(0, move.block - slow)
    values = scanner.blocks[move.row, first : move.block + min(slow, scanner.levels(move)[2])].astype(float)
    elapsed = np.arange(len(values)) - np.arange(-slow, len(values) - 1)[:, None]
    explained = []
    for ramp in (1, slow / 10, slow / 4, slow / 2, slow, 2 * slow):
        shapes = (elapsed / ramp).clip(0, 1)
        shapes -= shapes.mean(axis=1, keepdims=True)
        explained.append(((shapes @ values) ** 2 / np.maximum((shapes**2).sum(axis=1), 1e-9)).max())
    return bool(max(explained[-2:]) > max(explained[:-2]))
