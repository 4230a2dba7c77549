"""Evens out cycles and scheduled jobs, which would otherwise hide a real move or pass for one."""

import numpy as np

from linestamp.meter.source import Floats

_LEAST_PERIOD = 5
_LEAST_CYCLES = 4
_LEAST_LIKENESS = 0.35
"""The correlation of a pattern with itself one period later, above what it has within a period."""
_OTHER_CYCLES = 7
_MOST_PATTERNS = 300
_LEAST_MEAN = 0.5
"""Events in a bucket. Rarer patterns are reported by their exact counts."""


def even_out(counts: Floats) -> None:
    """Divides each periodic row, in place, by what is usual at that point of its cycle."""
    length = counts.shape[1]
    if length < _LEAST_PERIOD * _LEAST_CYCLES * 2:
        return
    early = counts[:, : length // 2]
    means = early.mean(axis=1)
    excess = np.where(means > _LEAST_MEAN, early.var(axis=1) / (means + 0.1), 0)
    rows = np.argsort(-excess)[: min(_MOST_PATTERNS, int((excess > 2).sum()))]
    for row in rows:
        if period := _period_of(counts[row]):
            counts[row] /= _profile(counts[row], period)


def _period_of(counts: Floats) -> int:
    # Taking out the slow part keeps an incident from swamping the cycle.
    values = np.log(counts + 2.0)
    values = values - _running_mean(values, len(values) // _LEAST_CYCLES)
    spectrum = np.fft.rfft(values, 2 * len(values))
    likeness = np.fft.irfft(abs(spectrum) ** 2)[: len(values) // _LEAST_CYCLES + 2]
    likeness /= max(likeness[0], 1e-9)
    peaks = np.minimum(likeness, likeness - np.minimum.accumulate(likeness))
    peaks[:_LEAST_PERIOD] = 0
    best = int(np.argmax(peaks))
    # A flapping incident repeats too, but it was not there from the start.
    early = values[: max(2 * best, len(values) // 3)]
    early = early - early.mean()
    from_start = early[best:] @ early[: len(early) - best] > 0.15 * (early @ early)
    return best if peaks[best] >= _LEAST_LIKENESS and best < len(peaks) - 1 and from_start else 0


def _profile(counts: Floats, period: int) -> Floats:
    """Each bucket's usual ratio to a typical one: the median over other cycles.

    Earlier cycles are preferred, so that an incident is not taken for what is usual just before it.
    """
    shares = (counts + 0.5) / (_running_mean(counts, period) + 0.5)
    buckets = np.arange(len(counts))[:, None]
    cycles = np.arange(_OTHER_CYCLES) - np.minimum(buckets // period, _OTHER_CYCLES)
    places = buckets + period * (cycles + (cycles >= 0))
    inside = (places >= 0) & (places < len(counts))
    around = np.sort(np.where(inside, shares[places.clip(0, len(counts) - 1)], np.inf), axis=1)
    rows, known = np.arange(len(counts)), inside.sum(axis=1)
    profile: Floats = (around[rows, (known - 1) // 2] + around[rows, known // 2]) / 2
    # The typical bucket is left as it is, and so is any that differs from it by no more than counting noise.
    profile /= np.median(profile)
    noise = 1.5 / np.sqrt(np.median(counts) + 0.5)
    profile[abs(np.log(profile)) < (noise if noise > 0.4 else 0)] = 1
    return np.maximum(profile, 0.1)


def _running_mean(values: Floats, width: int) -> Floats:
    """Near the ends the window slides no further, so it always spans a whole period."""
    sums = np.r_[0, np.cumsum(values, dtype=float)]
    starts = (np.arange(len(values)) - width // 2).clip(0, len(values) - width)
    means: Floats = (sums[starts + width] - sums[starts]) / width
    return means
