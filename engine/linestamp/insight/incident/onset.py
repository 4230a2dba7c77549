"""When a move began, and how sure that is."""

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.moves import Move, median
from linestamp.insight.incident.timeline import Timeline
from linestamp.meter.source import Floats

# Seconds that a move takes to reach its level, and how likely each is before the data is seen.
_RAMPS = {0: 0.7, 30: 0.1, 60: 0.1, 120: 0.09, 240: 0.01}
_SEARCH_SECONDS = 240
_FIT_SECONDS = 300
_BURST, _DIP = 4, 16
"""The most that one bucket can count against a fit. Stray bursts are common, and stray dips are not."""


class Onset(Struct):
    times: Floats
    weights: Floats
    """The probability of each of `times`."""

    @property
    def time(self) -> float:
        return float(self.times[np.searchsorted(np.cumsum(self.weights), 0.5)])


def onset_of(timeline: Timeline, move: Move) -> Onset:
    """Fits steps and ramps at each nearby time to the buckets, as overdispersed counts."""
    step, size = timeline.step, timeline.buckets_in_block
    base, level, lasted = move.base, move.level, _first_pulse(timeline, move)
    guess, reach = move.block * size, max(2, _SEARCH_SECONDS // step)
    first = max(0, guess - reach - 3)
    end = guess + max(1, min(lasted * size - (lasted > 1) * size // 2, max(3, _FIT_SECONDS // step)))
    base, level = max(base / size, 0.005), level / size
    counts = np.minimum(timeline.counts[move.row, first:end], 1.5 * max(base, level) + 5)
    ends = (first + 1 + np.arange(len(counts))) * float(step)
    times = np.arange(first * step, min(guess + reach, first + len(counts)) * step, step / 2)
    elapsed = ends - times[:, None]
    shapes = np.stack([(elapsed - (step / 2 if ramp else 0)) / (ramp or step) for ramp in _RAMPS]).clip(0, 1)
    heights = (shapes * (counts - base)).sum(axis=2) / np.maximum((shapes**2).sum(axis=2), 1e-9)
    heights = np.maximum(heights, 0) if move.sign > 0 else np.minimum(heights, 0)
    expected = np.maximum(base + heights[..., None] * shapes, 0.005)
    misfit = counts * np.log(np.maximum(counts, 1e-9) / expected) - counts + expected
    best = misfit[np.unravel_index(np.argmin(misfit.sum(axis=2)), misfit.shape[:2])]
    dispersion = max(1.0, 2.9 * float(np.quantile(best, 0.6)))
    # Uncapped, an unrelated burst just before the move would claim its onset.
    fit = -np.minimum(misfit / dispersion, np.where(counts > expected, _BURST, _DIP)).sum(axis=2)
    weights = np.array(list(_RAMPS.values())) @ np.exp(fit - fit.max())
    return Onset(timeline.start + times, weights / weights.sum())


def _first_pulse(timeline: Timeline, move: Move) -> int:
    """The blocks that show how a move began. Its lulls would pass for the time before it, if it flaps."""
    values = timeline.blocks[move.row, move.block : move.block + move.lasted]
    away = move.sign * (values - ((move.base**0.5 + move.level**0.5) / 2) ** 2) > 0
    lulls = np.flatnonzero(away[:-1] & ~away[1:]) + 1
    beyond_noise = abs(move.level**0.5 - move.base**0.5) > 2
    return int(lulls[0]) if beyond_noise and len(lulls) > 1 and away.mean() < 0.85 else move.lasted


def is_gradual(timeline: Timeline, move: Move, seconds: int) -> bool:
    """Whether a slope of at least that long explains the move better than a quicker one."""
    slow = max(4, seconds // timeline.block_seconds)
    row = timeline.blocks[move.row]
    jump = median(row[move.block : move.block + 7]) - median(row[max(0, move.block - 7) : move.block])
    if move.lasted < slow // 2 or move.sign * jump > 0.65 * abs(move.level - move.base):
        return False
    first = max(0, move.block - slow)
    values = row[first : move.block + min(slow, move.lasted)].astype(float)
    elapsed = np.arange(len(values)) - np.arange(-slow, len(values) - 1)[:, None]
    explained = []
    for ramp in (1, slow / 10, slow / 4, slow / 2, slow, 2 * slow):
        shapes = (elapsed / ramp).clip(0, 1)
        shapes -= shapes.mean(axis=1, keepdims=True)
        explained.append(((shapes @ values) ** 2 / np.maximum((shapes**2).sum(axis=1), 1e-9)).max())
    return bool(max(explained[-2:]) > max(explained[:-2]))
