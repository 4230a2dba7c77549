"""Slow, steady growth or decline."""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from linestamp.insight.incident.timeline import Timeline
from linestamp.meter.source import Floats

_PARTS = 12
_STEADILY = 0.8
"""The correlation with time that makes a drift."""
_LEAST_GROWTH = 1.2
_SURE = 5
_TOGETHER = 0.75


class Drift(Struct):
    row: int
    first_rate: float
    last_rate: float
    correlation: float
    """With the anchor; the sign says whether they go the same way."""


def find_drifts(timeline: Timeline, first: int, end: int, rows: list[int]) -> list[Drift]:
    """The strongest drift among `rows` over these blocks, then every pattern that drifts with it."""
    size = (end - first) // _PARTS
    if size < 1 or not rows:
        return []
    first = end - size * _PARTS
    parts = _part_means(timeline.blocks[:, first:end], size)
    early, late = parts[:, :3].mean(axis=1), parts[:, -3:].mean(axis=1)
    with_time = _correlations(parts, np.arange(_PARTS, dtype=float))
    sureness = abs(np.sqrt(late) - np.sqrt(early)) * np.sqrt(6 * size)
    grown = np.maximum(early, late) >= _LEAST_GROWTH * np.minimum(early, late)
    drifting = (
        (abs(with_time) >= _STEADILY)
        & (sureness >= _SURE)
        & grown
        & _breaks_range(timeline, first, size, parts)
    )
    own = [row for row in rows if drifting[row]]
    if not own:
        return []
    anchor = max(own, key=lambda row: sureness[row] * with_time[row] ** 2)
    together = _correlations(parts, parts[anchor])
    others = [int(row) for row in np.flatnonzero(drifting & (abs(together) >= _TOGETHER)) if row != anchor]
    others.sort(key=lambda row: (together[row] < 0, -abs(together[row])))
    seconds = timeline.block_seconds
    return [
        Drift(row, float(early[row]) / seconds, float(late[row]) / seconds, float(together[row]))
        for row in (anchor, *others)
    ]


def _part_means(blocks: Floats, size: int) -> Floats:
    """The top of each part is cut off, so that a burst does not bend the trend."""
    parts = np.sort(blocks.reshape(len(blocks), -1, size), axis=2)
    means: Floats = np.minimum(parts, parts[:, :, size * 3 // 4, None] + 2).mean(axis=2, dtype=float)
    return means


def _breaks_range(timeline: Timeline, first: int, size: int, parts: Floats) -> NDArray[np.bool]:
    """The upswing of a cycle only goes back to where the pattern has been before."""
    if first < size:
        return np.ones(len(parts), bool)
    before = _part_means(timeline.blocks[:, first % size : first], size)
    last, rising = parts[:, -2:].mean(axis=1), parts[:, -1] > parts[:, 0]
    beyond: NDArray[np.bool] = np.where(
        rising, last > 1.1 * before.max(axis=1), last < before.min(axis=1) / 1.1
    )
    return beyond


def _correlations(rows: Floats, other: Floats) -> Floats:
    rows, other = rows - rows.mean(axis=1, keepdims=True), other - other.mean()
    result: Floats = rows @ other / np.maximum(np.linalg.norm(rows, axis=1) * np.linalg.norm(other), 1e-12)
    return result
