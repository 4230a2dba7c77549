"""The move that an investigation starts from."""

import math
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
_CONSIDERED = 50


class Symptom(Struct):
    move: Move
    active: Mask
    """The blocks in which the pattern was away from its usual level."""
    may_be_routine: bool
    """It happened twice, and too little came before to rule out a schedule."""


def find_symptoms(
    timeline: Timeline, scanner: Scanner, rows: Sequence[int], levels: Sequence[Level], window: Window
) -> list[Symptom]:
    """The sudden moves of these rows that touch the window, the most alarming first."""
    blocks = np.arange(timeline.length)
    first, end = timeline.block_at(window.start), timeline.block_at(window.end + timeline.block_seconds - 1)
    wanted, never = set(rows), np.zeros(timeline.length, bool)
    for start in (first, timeline.block_at(window.start - _ALREADY_UNDER_WAY_SECONDS)):
        moves = [
            move
            for move in scanner.moves((blocks >= start) & (blocks < end), never, least=_LEAST_NOVELTY)
            if move.row in wanted
        ]
        moves.sort(key=lambda move: -_alarm(timeline, scanner, move, levels[move.row]))
        symptoms = [symptom_of(timeline, scanner, move) for move in moves[:_CONSIDERED]]
        if found := [symptom for symptom in symptoms if symptom and symptom.active[first:].any()]:
            return found
    return []


def _alarm(timeline: Timeline, scanner: Scanner, move: Move, level: Level) -> float:
    seconds = scanner.levels(move)[2] * timeline.block_seconds
    severity = 2 * (level >= Level.ERROR) + (level >= Level.WARN)
    return severity + math.log2(min(seconds, 900) / 30 + 1) + math.log2(min(move.novelty, 16)) / 2


def symptom_of(timeline: Timeline, scanner: Scanner, move: Move) -> Symptom | None:
    """None for a move that is slight, gradual or one of a routine."""
    base, level, lasted = scanner.levels(move)
    later = [block for block in move.repeats if block > move.block + lasted]
    longest_gap = max(np.diff([move.block, *later]), default=0)
    could_be_schedule = bool(move.block < 1.5 * longest_gap)
    if abs(level - base) < _LEAST_SIZE * base or (could_be_schedule and len(later) > 1):
        return None
    if is_gradual(timeline, scanner, move):
        return None
    active = np.zeros(timeline.length, bool)
    active[move.block : move.block + lasted] = True
    away = move.sign * (scanner.blocks[move.row] - (base + level) / 2) > 0
    for block in later:
        pulse = slice(block, block + move.length + min(lasted, BEFORE))
        active[pulse] = away[pulse]
    if lasted > 4 and away[move.block : move.block + lasted].mean() < 0.8 and level > 5:
        active &= away
    active[move.block] = True
    return Symptom(move, active, could_be_schedule)
