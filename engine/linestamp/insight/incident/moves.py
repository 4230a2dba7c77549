"""Finds where a pattern's rate jumped or fell, and judges that against the pattern's own habits.

At each block the mean just after is compared with the mean before, over several lengths. A move's `novelty`
is that contrast over the largest one that the same pattern showed at other times. So bursts, cycles and noise
of any kind set their own bar, and no model of them is needed.
"""

import math
from collections.abc import Iterator, Sequence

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
_MANY_PATTERNS = 1_000
_MOST_IN_A_VIEW = 80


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
    base: float
    level: float
    """Counts in a block, before the move and during it."""
    lasted: int

    @property
    def size(self) -> float:
        """The logarithm of the ratio between the two levels, whichever way it went."""
        return abs(math.log((self.level + 0.5) / (self.base + 0.5)))


class Scanner:
    def __init__(self, blocks: Floats, settled: int) -> None:
        """The first `settled` blocks give each pattern's usual level and noise."""
        self.blocks = blocks
        self._restless = _restless_rows(blocks)
        self.dispersion = np.ones((len(blocks), 1), np.float32)
        blocks = blocks[self._restless]
        early = blocks[:, : max(settled, min(BEFORE, blocks.shape[1] // 3), 2)]
        steps = abs(np.diff(np.sqrt(early + 0.375), axis=1))
        self.dispersion[self._restless] = dispersion = np.maximum(
            1, 2.1 * np.median(steps, axis=1, keepdims=True)
        )
        middle = np.median(early, axis=1, keepdims=True)
        reach = 3 * dispersion * np.sqrt(middle + 0.5)
        clipped = blocks.clip(middle - reach, middle + reach)
        usual = clipped[:, : early.shape[1]].mean(axis=1, keepdims=True)
        self._views = list(self._contrasts(clipped, usual))

    def _contrasts(self, clipped: Floats, usual: Floats) -> Iterator[tuple[int, NDArray[np.intp], Floats]]:
        """For each view: its length, the rows that have any notable contrast, and their contrasts."""
        total, dispersion = self.blocks.shape[1], self.dispersion[self._restless]
        for is_clipped, values in ((False, self.blocks[self._restless]), (True, clipped)):
            sums = np.zeros((len(values), total + 1))
            np.cumsum(values, axis=1, dtype=np.float64, out=sums[:, 1:])
            spans = np.arange(total).clip(1, BEFORE)
            before = ((sums[:, :-1] - sums[:, (np.arange(total) - spans).clip(0)]) / spans).astype(np.float32)
            # The end of a burst is no fall, and the end of a dip is no rise.
            high, low = np.maximum(before, usual), np.minimum(before, usual)
            for length in (length for length, kind in _VIEWS if kind == is_clipped and length < total):
                last, offset = total - length + 1, np.float32(0.375 / length)
                after = ((sums[:, length:] - sums[:, :last]) / length).astype(np.float32)
                contrast = np.sqrt(after + offset) - np.sqrt(
                    after.clip(low[:, :last], high[:, :last]) + offset
                )
                contrast *= (2 / np.sqrt(1 / length + 1 / spans[:last])).astype(np.float32)
                contrast[:, :LEAST_BEFORE] = 0
                rows = np.flatnonzero(abs(contrast).max(axis=1) > _CHANCE * _LEAST_NOVELTY * dispersion[:, 0])
                yield (
                    length,
                    self._restless[rows],
                    np.pad(contrast[rows] / dispersion[rows], ((0, 0), (0, length - 1))),
                )

    def moves(
        self,
        zone: Mask,
        echoes: Sequence[int] | None,
        *,
        least: float = _LEAST_NOVELTY,
        among: Sequence[int] | None = None,
    ) -> list[Move]:
        """The novel moves that start in `zone`.

        A move is held against all earlier times. With `echoes` it is held against later ones too, except that
        many blocks after it: where the symptom came back, its cause may as well.
        """
        found: dict[tuple[int, int], list[Move]] = {}
        for length, rows, contrasts in self._views:
            if among is not None:
                wanted = np.isin(rows, among)
                rows, contrasts = rows[wanted], contrasts[wanted]
            for sign in (1, -1):
                for move in self._first_large(sign * contrasts, rows, sign, length, zone, echoes, least):
                    found.setdefault((move.row, sign), []).append(move)
        distinct = []
        for views in found.values():
            kept: list[Move] = []
            # The view that fits a move's length has the most contrast, and places it best.
            for view in sorted(views, key=lambda view: -view.contrast):
                same = next((one for one in kept if abs(one.block - view.block) <= _RAMP), None)
                if same is None:
                    kept.append(view)
                else:
                    same.novelty = max(same.novelty, view.novelty)
                    if view.lasted > 2 * same.lasted + _RAMP:
                        same.level, same.lasted = view.level, view.block + view.lasted - same.block
            distinct += kept
        return distinct

    def _first_large(
        self,
        contrasts: Floats,
        rows: NDArray[np.intp],
        sign: int,
        length: int,
        zone: Mask,
        echoes: Sequence[int] | None,
        least: float,
    ) -> Iterator[Move]:
        inside = np.where(zone, contrasts, 0)
        notable = np.flatnonzero(inside.max(axis=1, initial=0) > _CHANCE * least)
        contrasts, inside = contrasts[notable], inside[notable]
        blocks = np.arange(contrasts.shape[1])
        alike = contrasts >= _ALIKE * inside.max(axis=1, keepdims=True, initial=0)
        # A flapping incident starts at its first pulse, not its tallest.
        first = np.argmax(alike & zone, axis=1)[:, None]
        openings = np.argmax(np.where(blocks <= first + length + _RAMP, inside, 0), axis=1)
        tallest = np.argmax(inside, axis=1)
        both = np.r_[np.arange(len(inside)), np.flatnonzero(tallest != openings)]
        onsets = np.r_[openings, tallest[both[len(inside) :]]]
        notable, contrasts, alike = notable[both], contrasts[both], alike[both]
        peaks = contrasts[np.arange(len(both)), onsets]
        earlier = np.where(blocks <= onsets[:, None] - length - _RAMP, contrasts, 0).max(
            axis=1, initial=_CHANCE
        )
        novel = np.flatnonzero(peaks >= least * earlier)
        for index in np.sort(novel[np.argsort(earlier[novel] / peaks[novel])[:_MOST_IN_A_VIEW]]):
            row, onset, own = int(rows[notable[index]]), int(onsets[index]), contrasts[index]
            if own[max(0, onset - _RAMP) : onset + _RAMP + 1].max() > peaks[index]:
                continue  # the flank of a move outside the zone
            onset, base, level, lasted = self._course(row, onset, sign, length)
            later = np.zeros(len(own), bool)
            if echoes is not None:
                later[onset + max(lasted, 2 * _RAMP) :] = True
                for echo in echoes:
                    later[max(0, onset + echo - max(length, _RAMP)) : onset + echo + _RAMP + 1] = False
            novelty = float(peaks[index] / own[later].max(initial=earlier[index]))
            if novelty >= least and sign * (level - base) > 0:
                large = np.flatnonzero(alike[index])
                repeats = large[np.r_[True, np.diff(large) > 3]].tolist()
                yield Move(
                    row, onset, sign, length, float(peaks[index]), novelty, repeats, base, level, lasted
                )

    def _course(self, row: int, block: int, sign: int, length: int) -> tuple[int, float, float, int]:
        """Where the move starts, the counts in a block before and during it, and how long it lasts."""
        values = self.blocks[row]
        earlier = values[max(0, block - BEFORE - _RAMP) : max(LEAST_BEFORE, block - _RAMP)]
        middle = median(earlier)
        base = float(np.minimum(earlier, middle + 3 * self.dispersion[row, 0] * (middle + 0.5) ** 0.5).mean())
        opening = values[block : block + length]
        middle = median(opening)
        # A burst in a long view moves the mean but not the median, and is no lasting level.
        level = (
            middle
            if length >= 10 and sign * (middle - base) > 2 * (base + 1) ** 0.5
            else float(opening.mean())
        )
        threshold = 0.7 * base + 0.3 * level if sign > 0 else (base + level) / 2
        beyond = sign * (values[block:] - threshold)
        reach = max(abs(level - base) / 2, 3 * (base + 1) ** 0.5)
        gained = np.cumsum(beyond.clip(-reach, reach))
        lasted = int(np.argmax(gained)) + 1
        calm = int(np.argmin(gained[:lasted])) + 1
        if length >= 10 and calm < lasted and gained[calm - 1] < -reach:
            # A long view takes in a move well before it starts, most of all near the end of the record.
            block, lasted, beyond = block + calm, lasted - calm, beyond[calm:]
        if lasted >= 8 and abs(level - base) > 3.5 * self.dispersion[row, 0] * (max(base, level) + 1) ** 0.5:
            # A burst just before the real move, with a lull between them, is not its start.
            lulls = np.flatnonzero(beyond[:lasted] < -0.2 * abs(level - base))
            early = lulls[lulls < min(lasted // 2, BEFORE)]
            if len(early) > 3 * (len(lulls) - len(early)):
                block, lasted = block + int(early[-1]) + 1, lasted - int(early[-1]) - 1
        during = values[block : block + min(lasted, 3 * BEFORE)]
        middle = median(during)
        return (
            block,
            base,
            float(np.minimum(during, 2 * middle + 5 if middle > base or sign < 0 else during).mean()),
            lasted,
        )


def _restless_rows(blocks: Floats) -> NDArray[np.intp]:
    """Among thousands of patterns, most never stray from their mean by more than counting noise."""
    if len(blocks) <= _MANY_PATTERNS:
        return np.arange(len(blocks))
    restless, mean = np.zeros(len(blocks), bool), blocks.mean(axis=1)
    for size, enough in ((1, 3.7), (4, 3.2), (16, 2.8)):
        if whole := blocks.shape[1] // size * size:
            sums = np.add.reduceat(blocks[:, -whole:], np.arange(0, whole, size), axis=1)
            for extreme in (sums.max(axis=1), sums.min(axis=1)):
                restless |= 2 * abs(np.sqrt(extreme + 0.375) - np.sqrt(mean * size + 0.375)) > enough
    return np.flatnonzero(restless)


def median(values: Floats) -> float:
    """Many times quicker than numpy's on a few values."""
    return float(np.sort(values)[len(values) // 2])
