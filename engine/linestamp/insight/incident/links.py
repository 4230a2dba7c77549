"""Which patterns moved before a symptom, with it, or after it.

Among many patterns some always move by chance. The other moves of the same timeline, made while the symptom
was calm, show how often: a lead counts for little if moves as convincing happen all the time.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.moves import BEFORE, Move, Scanner
from linestamp.insight.incident.onset import Onset, onset_of
from linestamp.insight.incident.symptom import Symptom
from linestamp.insight.incident.timeline import Timeline
from linestamp_symbols.model import Level

LAGS = (30, 60, 120, 180, 300)
"""One link leads the next by up to the last of these."""
_SLACK_SECONDS = 45
_REACH_SECONDS = 900
"""How far a chain of links may reach back from the symptom."""
_TIMED = 300
_PLAUSIBLE = 0.3
_PARTS = 8


class Mover(Struct):
    move: Move
    onset: Onset
    lead: float
    """Seconds before the symptom; below zero for a follower."""
    lead_seconds: int
    leads: bool
    stat: float
    lag: float
    not_chance: float
    crowd: float = 1

    @property
    def chain(self) -> float:
        return self.not_chance * self.crowd

    @property
    def plausibility(self) -> float:
        return self.stat * self.not_chance * (self.lag if self.leads else 1)


class Links(Struct):
    onset: Onset
    chain: list[Mover]
    others: list[Mover]
    """Those that moved with the symptom or after it."""
    ordinary: bool
    """Other patterns make moves like the symptom's all the time."""


def find_links(timeline: Timeline, scanner: Scanner, symptom: Symptom, levels: Sequence[Level]) -> Links:
    anchor, per_block = symptom.move, timeline.block_seconds
    onset = onset_of(timeline, scanner, anchor)
    blocks = np.arange(timeline.length)
    earliest = timeline.block_at(onset.time - _REACH_SECONDS)
    latest = timeline.block_at(onset.time + LAGS[-1] + _SLACK_SECONDS)
    recovered = int(np.flatnonzero(symptom.active)[-1]) + 2 * LAGS[-1] // per_block
    calm = (blocks < earliest) | (blocks > recovered)
    zone = (blocks >= earliest) & (blocks <= latest)
    rivals = _Rivals(scanner, symptom, levels, [move for move in scanner.moves(~zone, calm) if move.row != anchor.row])
    moves = sorted((move for move in scanner.moves(zone, calm) if move.row != anchor.row), key=lambda move: -move.novelty)
    share_of_time = LAGS[-1] / per_block / max(BEFORE, timeline.length - zone.sum())
    like_symptom = rivals.as_convincing_as(anchor)
    movers = []
    for move in moves[:_TIMED]:
        by_chance = share_of_time * (rivals.as_convincing_as(move) + rivals.unseen(move))
        mover = _timed(timeline, move, onset_of(timeline, scanner, move), onset)
        mover.not_chance = 1 / (1 + 8 * by_chance * (1 + like_symptom))
        movers.append(mover)
    movers = [mover for mover in movers if mover.plausibility >= _PLAUSIBLE]
    leads = np.array([mover.lead for mover in movers])
    for mover in movers:
        # A few statements of one code path move together. A crowd that moves as one points at none of them.
        mover.crowd = min(1.0, float(np.sqrt(3 / (abs(leads - mover.lead) <= 15).sum())))
    others = [mover for mover in movers if not mover.leads and abs(mover.lead) <= LAGS[-1] + _SLACK_SECONDS]
    return Links(onset, _chain([mover for mover in movers if mover.leads]), others, like_symptom >= 1)


def _chain(leaders: list[Mover]) -> list[Mover]:
    """Earliest first. Each link is within one lag of the next, and not far weaker than the best."""
    chain: list[Mover] = []
    for mover in sorted(leaders, key=lambda mover: mover.lead):
        reached = chain[-1].lead if chain else 0
        best = max((link.plausibility for link in chain), default=0)
        needed = best * (0.5 if mover.lead <= LAGS[-1] + _SLACK_SECONDS else 0.8)
        if mover.lead <= reached + LAGS[-1] + _SLACK_SECONDS and mover.plausibility >= needed:
            chain.append(mover)
    return chain[::-1]


def _timed(timeline: Timeline, move: Move, own: Onset, symptom: Onset) -> Mover:
    """Weighs every lead, the zero and trailing ones included, by both onsets' uncertainty."""
    leads = (symptom.times[:, None] - own.times).ravel()
    weights = (symptom.weights[:, None] * own.weights).ravel()
    lead = symptom.time - own.time
    distinct = max(LAGS[0] / 2, timeline.step * 0.75)
    ahead = leads >= distinct
    lag = float(weights[ahead & (abs(leads - lead) <= max(LAGS[0], timeline.step, lead / 3))].sum())
    nearest = min(LAGS, key=lambda tested: abs(tested - lead))
    spread = float(np.sqrt(weights @ (leads - lead) ** 2))
    fits_tested = lead >= distinct and abs(nearest - lead) <= max(timeline.step, min(spread, lead / 4))
    seconds = nearest if fits_tested else round(lead / timeline.step) * timeline.step
    stat = 1 - float(np.exp(-2 * (move.novelty - 1))) if move.novelty > 1 else 0
    return Mover(move, own, lead, seconds, weights[ahead].sum() > 0.5, stat, lag, 1)


class _Rivals:
    """Moves made at other times."""

    def __init__(self, scanner: Scanner, symptom: Symptom, levels: Sequence[Level], moves: list[Move]) -> None:
        self._scanner, self._levels = scanner, levels
        offsets = np.flatnonzero(symptom.active)[: 3 * BEFORE] - symptom.move.block
        self._parts = np.array_split(offsets, max(1, min(_PARTS, len(offsets) // 2)))
        self._brief = len(offsets) < BEFORE // 2
        moves = sorted(moves, key=lambda move: -move.novelty)[: 3 * _TIMED]
        self._novelty = np.array([move.novelty for move in moves])
        self._support = np.array([self._support_of(move) for move in moves])
        self._severe = np.array([levels[move.row] >= Level.WARN for move in moves], bool)

    def as_convincing_as(self, move: Move) -> float:
        strength = np.minimum(1, (self._novelty / min(move.novelty, 4)) ** 2)
        alike = self._support >= self._support_of(move) - 0.2
        severity = np.where(self._severe | (self._levels[move.row] < Level.WARN), 1, 0.3)
        return float((strength * alike * severity).sum())

    def unseen(self, move: Move) -> float:
        """Brief moves are common enough that seeing none elsewhere proves little."""
        passing = 1 - self._support_of(move)
        return 0.3 * self._brief + 6 * passing**2 * min(1, 0.3 + len(self._novelty) / 3)

    def _support_of(self, move: Move) -> float:
        """The share of the symptom's course that this move, shifted to the same start, keeps up with."""
        values, (base, level, _) = self._scanner.blocks[move.row], self._scanner.levels(move)
        noise = self._scanner.dispersion[move.row, 0] * np.sqrt(base + 0.1)
        kept_up = [
            move.sign * (part.mean() - base) > min(abs(level - base) / 2, max(2 * noise / np.sqrt(len(part)), 0.15 * abs(level - base)))
            for offsets in self._parts
            if len(part := values[move.block + offsets[move.block + offsets < len(values)]])
        ]
        return float(np.mean(kept_up))
