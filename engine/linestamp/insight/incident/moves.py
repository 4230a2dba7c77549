"""Finds where a pattern's rate jumped or fell, and judges that against the pattern's own habits.

At each block the mean just after is compared with the mean before, over several lengths. A move's `novelty`
is that contrast over the largest one that the same pattern showed at other times. So bursts, cycles and noise
of any kind set their own bar, and no model of them is needed.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from linestamp.meter.source import Floats

Mask = NDArray[np.bool_]

BEFORE = 20
"""Blocks that a move is compared with."""
LEAST_BEFORE = 4
# (blocks after, clipped). Clipping flattens bursts, and lets a lasting shift show in a bursty pattern.
_VIEWS = ((1, False), (2, False), (4, False), (10, False), (20, False), (10, True), (20, True), (40, True))
_CHANCE = 3.5
"""The contrast that counting noise alone reaches now and then, in standard deviations."""
_LEAST_NOVELTY = 1.15
_ALIKE = 0.6
_RAMP = 4


class Move(Struct, gc=False):
    row: int
    block: int
    sign: int
    length: int
    """The blocks over which the contrast was measured."""
    contrast: float
    novelty: float
    repeats: list[int]
    """Where the pattern made moves about as large, this one included."""


class Scanner:
    def __init__(self, blocks: Floats, settled: int) -> None:
        """The first `settled` blocks give each pattern's usual level and noise."""
        self.blocks = blocks
        early = blocks[:, : max(settled, min(BEFORE, blocks.shape[1] // 3), 2)]
        steps = abs(np.diff(np.sqrt(early + 0.375), axis=1))
        self.dispersion = np.maximum(1, 2.1 * np.median(steps, axis=1, keepdims=True))
        middle = np.median(early, axis=1, keepdims=True)
        reach = 3 * self.dispersion * np.sqrt(middle + 0.5)
        clipped = blocks.clip(middle - reach, middle + reach)
        usual = clipped[:, : early.shape[1]].mean(axis=1, keepdims=True)
        self._views = list(self._contrasts(clipped, usual))

    def _contrasts(self, clipped: Floats, usual: Floats) -> Iterator[tuple[int, NDArray[np.intp], Floats]]:
        """For each view: its length, the rows that have any notable contrast, and their contrasts."""
        total = self.blocks.shape[1]
        for is_clipped, values in ((False, self.blocks), (True, clipped)):
            sums = np.zeros((len(values), total + 1))
            np.cumsum(values, axis=1, dtype=np.float64, out=sums[:, 1:])
            spans = np.arange(total).clip(1, BEFORE)
            before = ((sums[:, :-1] - sums[:, (np.arange(total) - spans).clip(0)]) / spans).astype(np.float32)
            # The end of a burst is no fall, and the end of a dip is no rise.
            high, low = np.maximum(before, usual), np.minimum(before, usual)
            for length in (length for length, kind in _VIEWS if kind == is_clipped and length < total):
                last, offset = total - length + 1, np.float32(0.375 / length)
                after = ((sums[:, length:] - sums[:, :last]) / length).astype(np.float32)
                contrast = np.sqrt(after + offset) - np.sqrt(after.clip(low[:, :last], high[:, :last]) + offset)
                contrast *= (2 / np.sqrt(1 / length + 1 / spans[:last])).astype(np.float32)
                contrast[:, :LEAST_BEFORE] = 0
                rows = np.flatnonzero(abs(contrast).max(axis=1) > _CHANCE * _LEAST_NOVELTY * self.dispersion[:, 0])
                yield length, rows, np.pad(contrast[rows] / self.dispersion[rows], ((0, 0), (0, length - 1)))

    def moves(self, zone: Mask, calm: Mask, *, least: float = _LEAST_NOVELTY) -> list[Move]:
        """Each pattern's most novel move that starts in `zone`, against all earlier times and later calm ones."""
        found: dict[tuple[int, int], list[Move]] = {}
        for length, rows, contrasts in self._views:
            for sign in (1, -1):
                for move in _first_large(sign * contrasts, rows, sign, length, zone, calm, least):
                    found.setdefault((move.row, sign), []).append(move)
        best: dict[int, Move] = {}
        for views in found.values():
            # The view that fits the move's length has the most contrast, and places it best.
            novelty = max(view.novelty for view in views)
            move = max((view for view in views if view.novelty >= novelty / 2), key=lambda view: view.contrast)
            move.novelty = novelty
            if move.row not in best or novelty > best[move.row].novelty:
                best[move.row] = move
        return list(best.values())

    def levels(self, move: Move) -> tuple[float, float, int]:
        """The counts a block before and during the move, and how many blocks it lasted."""
        values = self.blocks[move.row]
        earlier = values[max(0, move.block - BEFORE - _RAMP) : max(LEAST_BEFORE, move.block - _RAMP)]
        ceiling = np.median(earlier) + 3 * self.dispersion[move.row, 0] * np.sqrt(np.median(earlier) + 0.5)
        base = float(np.minimum(earlier, ceiling).mean())
        opening = values[move.block : move.block + move.length]
        level = float(np.median(opening) if move.length >= 10 and np.median(opening) > 2 else opening.mean())
        lasted = int(np.argmax(np.cumsum(move.sign * (values[move.block :] - (0.6 * base + 0.4 * level))))) + 1
        return base, float(values[move.block : move.block + min(lasted, 3 * BEFORE)].mean()), lasted


def _first_large(
    contrasts: Floats, rows: NDArray[np.intp], sign: int, length: int, zone: Mask, calm: Mask, least: float
) -> Iterator[Move]:
    inside = np.where(zone, contrasts, 0)
    peaks = inside.max(axis=1, initial=0)
    notable = np.flatnonzero(peaks > _CHANCE * _LEAST_NOVELTY)
    contrasts, inside, peaks = contrasts[notable], inside[notable], peaks[notable, None]
    blocks = np.arange(contrasts.shape[1])
    alike = contrasts >= _ALIKE * peaks
    # A flapping incident starts at its first pulse, not its tallest.
    first = np.argmax(alike & zone, axis=1)[:, None]
    onsets = np.argmax(np.where(blocks <= first + length + _RAMP, inside, 0), axis=1)[:, None]
    elsewhere = (blocks <= onsets - length - _RAMP) | (calm & (blocks > onsets + BEFORE + _RAMP))
    novelty = peaks[:, 0] / np.where(elsewhere, contrasts, 0).max(axis=1, initial=_CHANCE)
    for index in np.flatnonzero(novelty >= least):
        large = np.flatnonzero(alike[index])
        repeats = large[np.r_[True, np.diff(large) > 3]].tolist()
        row, onset = int(rows[notable[index]]), int(onsets[index, 0])
        yield Move(row, onset, sign, length, float(peaks[index, 0]), float(novelty[index]), repeats)
