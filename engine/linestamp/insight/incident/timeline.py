"""Event counts by pattern and time, made ready for comparison."""

from functools import cached_property

import numpy as np

from linestamp.insight.incident.cycles import even_out
from linestamp.insight.survey import Survey
from linestamp.meter.source import Floats, Scope, Window

BLOCK_SECONDS = 30
"""Moves are found in blocks of about this size, and then timed on the buckets themselves."""
_FINE_SECONDS = 60


class Timeline:
    def __init__(self, start: int, step: int, hashes: list[str], counts: Floats) -> None:
        self.start, self.step, self.hashes, self.counts = start, step, hashes, counts
        self.buckets_in_block = max(1, round(BLOCK_SECONDS / step))
        self.block_seconds = self.buckets_in_block * step
        self.length = counts.shape[1] // self.buckets_in_block
        """In blocks."""

    @cached_property
    def blocks(self) -> Floats:
        size = self.buckets_in_block
        whole = self.counts[:, : self.length * size]
        return np.asarray(sum(whole[:, offset::size] for offset in range(size)), np.float32)

    def block_at(self, moment: float) -> int:
        return min(self.length, max(0, int(moment - self.start) // self.block_seconds))

    def time_of(self, block: int) -> int:
        return self.start + block * self.block_seconds

    def rows_of(self, hashes: set[str]) -> list[int]:
        return [row for row, name in enumerate(self.hashes) if name in hashes]


def read_timeline(look: Survey, window: Window, step: int, scope: Scope) -> Timeline:
    """Only whole, watched buckets are evidence. Otherwise a restart would look like every pattern falling."""
    window = window.widened_to(step)
    margin = Window(window.start - step, window.end + step)
    shares = look.watched_shares(margin, step)
    # Watching starts and stops somewhere inside a bucket, so the neighbours of a gap are suspect too.
    whole = (shares[1:-1] > 0.95) & (shares[:-2] > 0) & (shares[2:] > 0)
    if (
        step > _FINE_SECONDS
    ):  # the latest coarse bucket is rarely whole, and is where an incident is likeliest
        whole = shares[1:-1] >= _FINE_SECONDS / step
    kept = np.flatnonzero(whole)
    if not len(kept):
        return Timeline(window.start, step, [], np.zeros((0, 0)))
    first, last = int(kept[0]), int(kept[-1]) + 1
    grid = look.source.grid(Window(window.start + first * step, window.start + last * step), step, scope)
    grid.values /= np.where(whole, shares[1:-1], 1)[first:last]
    for start, end in np.flatnonzero(np.diff(np.r_[0, ~whole[first:last], 0])).reshape(-1, 2):
        grid.values[:, start:end] = grid.values[:, max(0, start - 30) : start].mean(axis=1, keepdims=True)
    even_out(grid.values)
    return Timeline(grid.window.start, step, grid.hashes, grid.values)
