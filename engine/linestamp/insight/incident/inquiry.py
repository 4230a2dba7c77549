"""The course of an investigation: find the moment, look closely at it, else look for something slower."""

from collections.abc import Collection, Mapping

import numpy as np
from msgspec import Struct

from linestamp.insight.incident.drift import Drift, find_drifts
from linestamp.insight.incident.links import WEAK, Links, find_links
from linestamp.insight.incident.moves import LEAST_BEFORE, Scanner
from linestamp.insight.incident.sparse import Stirring, find_stirrings
from linestamp.insight.incident.symptom import Symptom, find_symptoms, symptom_of
from linestamp.insight.incident.timeline import Timeline, read_timeline
from linestamp.insight.survey import Survey
from linestamp.meter.history_format import DAY, HOUR
from linestamp.meter.source import Scope, Window
from linestamp_symbols.model import Level

_BEFORE_SECONDS, _AFTER_SECONDS = 2 * HOUR, HOUR
_POINTS, _FEWEST_POINTS, _CELLS = 1_500, 300, 2_000_000
_SYMPTOMS_TRIED = 3
_CLEAR_SIZE = 0.7
"""A move that doubles or halves a rate even in coarse buckets is no daily swing."""


class Acute(Struct):
    timeline: Timeline
    symptom: Symptom
    links: Links
    may_be_routine: bool

    @property
    def is_slight(self) -> bool:
        """A short or modest move with no good lead. On top of a drift, the drift is the story."""
        move = self.symptom.move
        modest = move.novelty * max(1, move.size) < 3 or (
            move.novelty < 8 and move.lasted * self.timeline.block_seconds < 300
        )
        return modest and not any(link.confidence >= WEAK for link in self.links.chain)


class Inquiry:
    def __init__(
        self, look: Survey, anchors: Collection[str], scope: Scope, levels: Mapping[str, Level]
    ) -> None:
        """`anchors` are the patterns that may be the symptom; `scope` holds those that may explain it."""
        self._look, self._anchors, self._scope, self._levels = look, set(anchors), scope, levels
        window = look.window
        watched = look.watched_part(
            Window(window.start - max(_BEFORE_SECONDS, window.seconds // 2), window.end)
        )
        self._span = watched or window
        # A long window is only scanned for where to look closely, so with many patterns it can be coarse.
        affordable = max(_FEWEST_POINTS, min(_POINTS, _CELLS // max(1, len(levels))))
        points = _POINTS if self._span.seconds <= _BEFORE_SECONDS + _AFTER_SECONDS + HOUR // 2 else affordable
        self.timeline = read_timeline(look, self._span, look.step_for(self._span, points), scope)
        self._first, self._end = self.timeline.block_at(window.start), self.timeline.block_at(window.end)

    @property
    def too_short(self) -> bool:
        return self.timeline.length < 2 * LEAST_BEFORE or not self.timeline.hashes

    def acute(self) -> Acute | None:
        look, timeline = self._look, self.timeline
        if self.too_short:
            return None
        if (
            timeline.step <= 20
            or timeline.step == look.source.finest_step(Window(self._span.end - HOUR, self._span.end)) <= 60
        ):
            return self._examine(timeline, look.window)
        scanner, symptoms = self._symptoms(timeline, look.window)
        # In coarse buckets a short incident may be faint, or pass for a burst, so try the largest jumps too.
        rows = timeline.rows_of(self._anchors)
        jumps = (
            np.diff(np.sqrt(timeline.blocks[rows, max(0, self._first - 1) :] + 1), axis=1)
            / scanner.dispersion[rows]
        )
        blocks = [symptom.move.block for symptom in symptoms[:1]]
        blocks += [max(1, self._first) + int(np.argmax(jumps.max(axis=0)))] if jumps.size else []
        if symptoms and symptoms[0].move.size < _CLEAR_SIZE:
            blocks.reverse()
        tried: list[Window] = []
        for block in blocks:
            margin = max(2 * timeline.block_seconds, 900)
            around = Window(
                max(look.window.start, timeline.time_of(block) - margin),
                min(look.window.end, timeline.time_of(block + 1) + margin),
            )
            if any(earlier.start <= timeline.time_of(block) < earlier.end for earlier in tried):
                continue
            tried.append(around)
            span = Window(around.start - _BEFORE_SECONDS, around.end + _AFTER_SECONDS // 2)
            close = read_timeline(
                look, span, look.source.finest_step(Window(span.start, around.end)), self._scope
            )
            if close.hashes and close.length >= 2 * LEAST_BEFORE and (found := self._examine(close, around)):
                return found
        return None

    def drifts(self) -> list[Drift]:
        """Over the window; failing that, over its second half, or with the time before it."""
        rows, first, end = self.timeline.rows_of(self._anchors), self._first, self._end
        starts = [] if self.too_short else dict.fromkeys([first, 0, (first + end) // 2])
        return next(
            (found for start in starts if (found := find_drifts(self.timeline, start, end, rows))), []
        )

    def stirrings(self, *, anchors_only: bool) -> list[Stirring]:
        timeline = self.timeline
        rows = timeline.rows_of(self._anchors) if anchors_only else list(range(len(timeline.hashes)))
        return find_stirrings(timeline, self._first, self._end, rows, self._levels_of(timeline))

    def _levels_of(self, timeline: Timeline) -> list[Level]:
        return [self._levels.get(name, Level.UNKNOWN) for name in timeline.hashes]

    def _symptoms(self, timeline: Timeline, window: Window) -> tuple[Scanner, list[Symptom]]:
        scanner = Scanner(timeline.blocks, timeline.block_at(window.start - 900))
        rows = timeline.rows_of(self._anchors)
        return scanner, find_symptoms(timeline, scanner, rows, self._levels_of(timeline), window)

    def _examine(self, timeline: Timeline, window: Window) -> Acute | None:
        levels = self._levels_of(timeline)
        scanner, symptoms = self._symptoms(timeline, window)
        for symptom in symptoms[:_SYMPTOMS_TRIED]:
            links = find_links(timeline, scanner, symptom, levels)
            if len(self._anchors) > 1:
                # Among many patterns one always has the largest burst.
                if links.remarkable < (0.5 if levels[symptom.move.row] >= Level.ERROR else 0.8):
                    continue
                symptom, links = self._from_the_end(timeline, scanner, symptom, links)
            routine = symptom.may_be_routine or self._happens_daily(timeline, symptom)
            return Acute(timeline, symptom, links, routine)
        return None

    def _from_the_end(
        self, timeline: Timeline, scanner: Scanner, symptom: Symptom, links: Links
    ) -> tuple[Symptom, Links]:
        """A service's loudest pattern may itself be the first mover. Then what followed is the symptom."""
        followers = [
            mover
            for mover in links.others
            if mover.lead <= -20 and timeline.hashes[mover.move.row] in self._anchors
        ]
        if not followers or any(link.confidence >= WEAK for link in links.chain):
            return symptom, links
        levels = self._levels_of(timeline)
        follower = max(followers, key=lambda mover: (levels[mover.move.row], mover.plausibility))
        later = symptom_of(timeline, follower.move)
        return (later, find_links(timeline, scanner, later, levels)) if later else (symptom, links)

    def _happens_daily(self, timeline: Timeline, symptom: Symptom) -> bool:
        """Whether the pattern made much the same move at the same time yesterday."""
        base, level, lasted = symptom.move.base, symptom.move.level, symptom.move.lasted
        start = (timeline.time_of(symptom.move.block) - DAY) // 300 * 300
        window = Window(start - 1_200, start + 900)
        if self._look.watched_seconds(window) < window.seconds:
            return False
        scope = Scope(pattern_hash=[timeline.hashes[symptom.move.row]])
        counts = self._look.source.grid(window, 300, scope).values.sum(axis=0)
        then = symptom.move.sign * (counts[3:].sum() - 4 * counts[:3].mean())
        return bool(then >= 0.6 * abs(level - base) * min(lasted, 600 / timeline.block_seconds))
