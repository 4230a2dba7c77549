"""The move that an investigation starts from."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.moves import BEFORE, Mask, Move, Scanner
from linestamp.insight.incident.onset import is_gradual
from linestamp.insight.incident.timeline import Timeline
from linestamp.meter.source import Window
from linestamp_symbols.model import Level

_LEAST_NOVELTY = 1.5
_LEAST_SIZE = 0.15
"""A busy pattern can move by many standard deviations and still by too little to matter."""
_ALREADY_UNDER_WAY_SECONDS = 3_600
_DRIFT_SECONDS = 1_200
_BEYOND_ANY_TREND = 5
_CONSIDERED = 50


class Symptom(Struct):
    move: Move
    active: Mask
    """The blocks in which the pattern was away from its usual level."""
    echoes: list[int]
    """How many blocks after its start it came back, if it flapped."""
    may_be_routine: bool
    """It happened twice, and too little came before to rule out a schedule."""


def find_symptoms(
    timeline: Timeline, scanner: Scanner, rows: Sequence[int], levels: Sequence[Level], window: Window
) -> list[Symptom]:
    """The sudden moves of these rows that touch the window, the most alarming first."""
    blocks = np.arange(timeline.length)
    first, end = timeline.block_at(window.start), timeline.block_at(window.end + timeline.block_seconds - 1)
    for start in (first, timeline.block_at(window.start - _ALREADY_UNDER_WAY_SECONDS)):
        moves = scanner.moves((blocks >= start) & (blocks < end), None, least=_LEAST_NOVELTY, among=rows)
        moves.sort(key=lambda move: -move.novelty * min(move.lasted, BEFORE))
        symptoms = [symptom for move in moves[:_CONSIDERED] if (symptom := symptom_of(timeline, move))]
        symptoms.sort(key=lambda symptom: -_alarm(timeline, symptom, levels[symptom.move.row]))
        if found := [symptom for symptom in symptoms if symptom.active[first:].any()]:
            return found
    return []


def _alarm(timeline: Timeline, symptom: Symptom, level: Level) -> float:
    move = symptom.move
    severity = 1 + 0.3 * (level >= Level.ERROR) + 0.1 * (level >= Level.WARN)
    seconds = min(900, int(symptom.active.sum()) * timeline.block_seconds)
    return float(
        severity
        * fit_of(timeline, move, symptom.active)
        * (move.novelty * seconds) ** 0.15
        * min(2, move.size) ** 0.4
    )


def _is_part_of_trend(timeline: Timeline, move: Move, active: Mask) -> bool:
    """Whether one long slope explains the pattern better than this modest move does."""
    if (
        move.novelty * max(1, move.size) ** 2 > _BEYOND_ANY_TREND
        or timeline.length * timeline.block_seconds < _DRIFT_SECONDS
    ):
        return False
    blocks = np.arange(timeline.length)
    shapes = [active, *(np.maximum(blocks, start * len(blocks)) for start in (0, 0.25, 0.5))]
    values = timeline.blocks[move.row]
    values = np.sqrt(
        np.minimum(values, np.quantile(values, 0.9)) if move.lasted > len(blocks) / 5 else values
    )
    centred = np.array(shapes, float) - np.mean(shapes, axis=1, keepdims=True)
    explained = abs(centred @ values) / np.maximum(np.linalg.norm(centred, axis=1), 1e-9)
    return bool(explained[1:].max() > explained[0])


def fit_of(timeline: Timeline, move: Move, active: Mask) -> float:
    """How much of all that the pattern did is explained by its being away from normal in these blocks."""
    if active.all() or not active.any():
        return 0
    counts, share, fits = timeline.blocks[move.row].astype(float), active.mean(), []
    # Cut off at the move's own level, bursts weigh only by the time they take.
    top = max(move.base, float(np.sort(counts[move.block : move.block + move.lasted])[move.lasted // 3]))
    for values in (np.sqrt(counts + 0.375), np.sqrt(np.minimum(counts, top + 2 * (top + 1) ** 0.5) + 0.375)):
        shift = move.sign * (values[active].mean() - values[~active].mean())
        # Counting noise is no evidence against a quiet pattern, so it is left out of what needs explaining.
        spread = max(values.var() - min(0.25, np.diff(values).var() / 2), 0.02)
        fits.append(shift * np.sqrt(share * (1 - share) / spread))
    return float(np.clip(max(fits), 0, 1))


def symptom_of(timeline: Timeline, move: Move) -> Symptom | None:
    """None for a move that is slight, gradual or one of a routine."""
    base, level, lasted = move.base, move.level, move.lasted
    later = [block for block in move.repeats if block > move.block + lasted]
    longest_gap = max(np.diff([move.block, *later]), default=0)
    could_be_schedule = bool(move.block < 1.5 * longest_gap)
    if abs(level - base) < _LEAST_SIZE * base or (could_be_schedule and len(later) > 1):
        return None
    if is_gradual(timeline, move, _DRIFT_SECONDS):
        return None
    active = np.zeros(timeline.length, bool)
    active[move.block : move.block + lasted] = True
    away = move.sign * (timeline.blocks[move.row] - ((base**0.5 + level**0.5) / 2) ** 2) > 0
    for block in later:
        pulse = slice(block, block + move.length + min(lasted, BEFORE))
        active[pulse] = away[pulse]
    if lasted > 4 and away[move.block : move.block + lasted].mean() < 0.8 and level > 5:
        active &= away
    active[move.block] = True
    if _is_part_of_trend(timeline, move, active):
        return None
    return Symptom(
        move,
        active,
        [block - move.block for block in move.repeats if block > move.block + 1],
        could_be_schedule,
    )
