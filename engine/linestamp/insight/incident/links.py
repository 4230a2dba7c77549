"""Which patterns moved before a symptom, with it, or after it.

Among many patterns some always move by chance. A real link follows the symptom's whole course, shifted by its
lead, and does little else. Moves at other times show how often chance produces that.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.moves import BEFORE, Mask, Move, Scanner
from linestamp.insight.incident.onset import Onset, is_gradual, onset_of
from linestamp.insight.incident.symptom import Symptom, fit_of
from linestamp.insight.incident.timeline import Timeline
from linestamp_symbols.model import Level

LAGS = (30, 60, 120, 180, 300)
WEAK = 0.4
"""A link with less confidence than this is no more than a hint."""
_ONE_LAG = LAGS[-1] + 50
"""The furthest that one link may lead the next."""
_REACH_SECONDS = 900
"""The furthest that a chain may reach back."""
_GRADUAL_SECONDS = 600
_LASTING_SECONDS = 420
_TIMED = 150
_TELLING_SIZE = 0.5
"""A busy pattern can shift by less than this for many harmless reasons."""
_PLAUSIBLE = 0.1
_GOOD_ODDS = 2
_TRIGGER_FIT = 0.55
"""The most that a move can score which sets an incident off but does not follow its course."""


class Mover(Struct):
    move: Move
    onset: Onset
    lead: float
    """Seconds before the symptom; below zero for a follower."""
    lead_seconds: int
    leads: bool
    stat: float
    lag: float
    fit: float = 0
    odds: float = 0
    """That it is part of the incident, against chance."""
    distinction: float = 1
    """Below 1 for one of a crowd, or where the symptom itself is little more than chance."""

    @property
    def chain(self) -> float:
        return self.odds / (1 + self.odds) * self.distinction

    @property
    def confidence(self) -> float:
        return self.stat * self.lag * self.chain

    @property
    def plausibility(self) -> float:
        return self.stat * self.odds / (1 + self.odds)


class Links(Struct):
    onset: Onset
    chain: list[Mover]
    others: list[Mover]
    """Those that moved with the symptom or after it."""
    remarkable: float
    """From 0 to 1: how unlike an everyday burst the symptom is."""


def find_links(timeline: Timeline, scanner: Scanner, symptom: Symptom, levels: Sequence[Level]) -> Links:
    anchor, blocks = symptom.move, np.arange(timeline.length)
    onset = onset_of(timeline, anchor)
    near, far = (timeline.block_at(onset.time - seconds) for seconds in (_ONE_LAG + 30, _REACH_SECONDS))
    zone = (blocks >= near) & (blocks <= timeline.block_at(onset.time + _ONE_LAG))

    def moves_in(where: Mask) -> list[Move]:
        moves = sorted(scanner.moves(where, symptom.echoes), key=lambda move: -move.novelty)[: 2 * _TIMED]
        return [
            move
            for move in moves
            if move.row != anchor.row and not is_gradual(timeline, move, _GRADUAL_SECONDS)
        ]

    moves, elsewhere = moves_in(zone), moves_in(~zone)
    involved = {move.row for move in moves}
    rivals = _Rivals(timeline, symptom, levels, [move for move in elsewhere if move.row not in involved])
    own_fit = fit_of(timeline, anchor, symptom.active)
    like_symptom = rivals.count(anchor, own_fit)
    share_of_time = LAGS[-1] / timeline.block_seconds / max(BEFORE, timeline.length - zone.sum())
    best: dict[int, Mover] = {}
    for move in [*moves[:_TIMED], *(move for move in elsewhere if far <= move.block < near)]:
        mover = _timed(timeline, move, onset_of(timeline, move), onset)
        mover.fit = rivals.fit(move, anchor.block - round(mover.lead / timeline.block_seconds))
        by_chance = share_of_time * rivals.count(move, mover.fit) + 0.01
        mover.odds = float(np.exp(7 * (mover.fit - 1)) * min(move.novelty, 12) ** 0.6 / 3) / by_chance
        mover.odds *= min(1.0, move.size / _TELLING_SIZE) ** 3
        if move.row not in best or mover.plausibility > best[move.row].plausibility:
            best[move.row] = mover
    movers = [mover for mover in best.values() if mover.plausibility >= _PLAUSIBLE]
    remarkable = _remarkable(timeline, symptom, own_fit) / (1 + like_symptom / 2)
    leads = np.array([mover.lead for mover in movers])
    for mover in movers:
        # A few statements of one code path move together. A crowd that moves as one points at none of them.
        mover.distinction = remarkable * min(1.0, float(np.sqrt(3 / (abs(leads - mover.lead) <= 15).sum())))
    others = [mover for mover in movers if not mover.leads and abs(mover.lead) <= _ONE_LAG]
    return Links(onset, _chain([mover for mover in movers if mover.leads]), others, remarkable)


def _remarkable(timeline: Timeline, symptom: Symptom, fit: float) -> float:
    """A lasting move speaks for itself. A brief one must be large, and come after a long calm."""
    lasting = min(1.0, float(symptom.active.sum()) * timeline.block_seconds / _LASTING_SECONDS)
    calm = min(1.0, symptom.move.block * timeline.block_seconds / (6 * _LASTING_SECONDS))
    evidence = (symptom.move.novelty - 1) * (0.25 * calm + 1.25 * lasting**3)
    return (1 - float(np.exp(-evidence))) * (0.5 + 0.5 * lasting) * min(1.0, fit / 0.75) ** 2


def _chain(leaders: list[Mover]) -> list[Mover]:
    """Earliest first. Each link is within one lag of the next, and not far weaker than the best."""
    chain: list[Mover] = []
    enough = min(_GOOD_ODDS, max((mover.odds for mover in leaders), default=0) / 8)
    strongest = max((mover.plausibility for mover in leaders), default=0)
    leaders = [mover for mover in leaders if mover.plausibility >= 0.4 * strongest]
    for mover in sorted(leaders, key=lambda mover: mover.lead):
        reached = chain[-1].lead if chain else 0
        needed = enough if mover.lead <= _ONE_LAG else 5 * _GOOD_ODDS
        if mover.odds >= needed and mover.lead <= reached + _ONE_LAG:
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
    spread = float(np.sqrt((weights * (leads - lead) ** 2).sum()))
    fits_tested = lead >= distinct and abs(nearest - lead) <= max(timeline.step, min(spread, lead / 4))
    seconds = nearest if fits_tested else round(lead / timeline.step) * timeline.step
    return Mover(move, own, lead, seconds, bool(weights[ahead].sum() > 0.5), _size_score(move), lag)


def _size_score(move: Move) -> float:
    return 1 - float(np.exp(-1.5 * (move.novelty - 1)))


class _Rivals:
    """Moves made at other times."""

    def __init__(
        self, timeline: Timeline, symptom: Symptom, levels: Sequence[Level], moves: list[Move]
    ) -> None:
        self._timeline, self._symptom, self._levels = timeline, symptom, levels
        self._rows = np.array([move.row for move in moves], int)
        self._novelty = np.array([move.novelty for move in moves])
        self._signs = np.array([move.sign for move in moves])
        self._fits = np.array([self.fit(move, move.block) for move in moves])
        self._severe = np.array([levels[move.row] >= Level.WARN for move in moves], bool)

    def count(self, move: Move, fit: float) -> float:
        """How many other patterns made a move as convincing. Those that came close count in part."""
        strength = np.minimum(1, (self._novelty / min(move.novelty, 12)) ** 1.5)
        likeness = np.exp(np.minimum(0, 10 * (self._fits - fit))) * (self._rows != move.row)
        severity = np.where(self._severe | (self._levels[move.row] < Level.WARN), 1, 0.3)
        likeness *= np.where(self._signs == move.sign, 1, 0.1)
        by_row = np.zeros(len(self._levels))
        np.maximum.at(by_row, self._rows, strength * likeness * severity)
        return float(by_row.sum())

    def fit(self, move: Move, start: int) -> float:
        """How well the symptom's course, moved to start at this block, explains the pattern."""
        blocks, active = np.arange(self._timeline.length), self._symptom.active
        shifted = active[(blocks - start + self._symptom.move.block).clip(0, len(blocks) - 1)]
        own = (blocks >= move.block) & (blocks < move.block + move.lasted)
        lengths = sorted((own.sum(), max(1, shifted.sum())))
        as_long = _TRIGGER_FIT + (0.95 - _TRIGGER_FIT) * lengths[0] / lengths[1]
        return max(fit_of(self._timeline, move, shifted), as_long * fit_of(self._timeline, move, own))
