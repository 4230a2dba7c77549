"""What moved first."""

from typing import Annotated, Any

from msgspec import Meta

from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.change import change_of
from linestamp.insight.envelope import Action, Envelope, answer
from linestamp.insight.incident.drift import Drift
from linestamp.insight.incident.findings import Companion, Drifter, Emerging, Finding, Investigation, Link
from linestamp.insight.incident.inquiry import Acute, Inquiry
from linestamp.insight.incident.links import WEAK
from linestamp.insight.incident.moves import Move
from linestamp.insight.incident.sparse import Stirring
from linestamp.insight.incident.timeline import Timeline
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import Survey, To, present, survey
from linestamp.insight.times import duration_text, iso
from linestamp.insight.volumes import Volume, significant, volume_of
from linestamp.meter.deltas import OVERFLOW
from linestamp.meter.history_format import HOUR
from linestamp.meter.source import Scope, Window
from linestamp.settings import Settings
from linestamp.units import counted
from linestamp.user_files import nearest

_EVERYTHING = "environment"
_IF_ROUTINE = 0.35


def investigate(
    settings: Settings,
    *,
    anchor: Annotated[
        str, "A raw line, a hash, a label, a service, or `environment`.", POSITIONAL
    ] = _EVERYTHING,
    from_: Annotated[
        str | int | None,
        "Start: ISO 8601, epoch ms or now-6h. Default: an hour before `to`, or all of a replayed history.",
    ] = None,
    to: To = None,
    service: Annotated[str | None, "Compare only this service's patterns. Default: all."] = None,
    limit: Annotated[int, "Patterns in each list.", Meta(ge=1, le=200)] = 15,
) -> Envelope[Investigation]:
    """Find what moved first when the anchor changed.

    `shape` is `acute`, `drift` or `flat`. For an acute move, `chain` holds the patterns that moved before
    `symptom`, earliest first, and `moved_with` those that moved with it or after. `confidence` is `stat`
    (size above the pattern's own noise) x `lag` (how sharply one lead wins) x `chain` (low where it may be
    chance, or one of a crowd); under 0.4 is weak. For a drift, see `drifting`. `emerging` lists rare patterns
    that picked up, and rare errors that recur. Rates are events a second.
    """
    with survey(settings, from_, to, default_seconds=HOUR) as look:
        catalog, scope = Catalog(settings, look.source), Scope(service=[service] if service else None)
        around = Window(look.window.start - 2 * HOUR, look.window.end)
        everything = volume_of(look.source.totals(around, scope))
        volumes = everything.split("pattern_hash")
        kind, name, anchors = _read_anchor(anchor, catalog, everything)
        data = Investigation(anchor=name, anchor_kind=kind, window=look.period)
        anchors = (anchors & volumes.keys()) - {OVERFLOW}
        if not anchors or not look.watched_seconds(look.window):
            return look.nothing("investigate", data, f"of {name} ", present(anchor=name, service=service))
        inquiry = Inquiry(look, anchors, scope, {name: one.worst_level for name, one in volumes.items()})
        report = _Report(look, catalog, volumes, data)
        acute = inquiry.acute()
        if (acute is None or acute.is_slight) and (drifts := inquiry.drifts()):
            acute = None
            report.drift(inquiry.timeline, drifts)
        elif acute:
            report.acute(acute)
        report.stirrings(inquiry.timeline, inquiry.stirrings(anchors_only=data.shape == "flat"), anchors)
        data.resolution_seconds = (acute or inquiry).timeline.step
        data.patterns_compared = len((acute or inquiry).timeline.hashes)
        if inquiry.too_short:
            look.warnings.append(
                "Less than four minutes are on record here: too little to tell a move from noise."
            )
        if acute and acute.timeline.step > 30:
            look.warnings.append(
                f"The history has {duration_text(acute.timeline.step)} steps here: no shorter lead shows."
            )
        if data.shape == "flat" and not data.emerging:
            data.status = "empty"
        lists: list[list[Any]] = [data.chain, data.moved_with, data.drifting, data.emerging]
        cut = any(len(found) > limit for found in lists)
        for found in lists:
            del found[limit:]
        subject = volumes[name].chief("pattern") if name in volumes else name
        actions = _next_steps(data, look, volumes)
        return answer(
            "investigate",
            _headline(data, subject),
            data,
            actions=actions,
            warnings=look.warnings,
            truncated=cut,
        )


def _read_anchor(anchor: str, catalog: Catalog, everything: Volume) -> tuple[str, str, set[str]]:
    """What kind of thing the anchor is, its name, and its patterns."""
    text, services = anchor.strip(), everything.split("service")
    if text.lower() in (_EVERYTHING, "env", "*", "all") and text not in services:
        return _EVERYTHING, _EVERYTHING, {row.pattern_hash for row in everything.rows}
    for name in sorted(services, key=lambda name: name != text):
        if name and name.lower() == text.lower():
            return "service", name, {row.pattern_hash for row in services[name].rows}
    if text and len(text.split()) == 1 and catalog.series(Scope(service=[text])):
        return "service", text, set()
    named = catalog.identify(anchor)
    if (
        named.stamp
        and len(text.split()) == 1
        and text.isascii()
        and text[0] != "{"
        and not catalog.labels(named.pattern_hash)
    ):
        meant = nearest(text, {*services, *(row.pattern for row in everything.rows)}, cutoff=0.7)
        hint = f" Did you mean {meant}?" if meant else ""
        raise LinestampError(f"{text[:80]!r} is not a service, label or hash on record.{hint}")
    return named.given_as, named.pattern_hash, {named.pattern_hash}


class _Report:
    """Fills in the answer from the analysis."""

    def __init__(
        self, look: Survey, catalog: Catalog, volumes: dict[str, Volume], data: Investigation
    ) -> None:
        self._look, self._catalog, self._volumes, self._data = look, catalog, volumes, data

    def acute(self, acute: Acute) -> None:
        data, timeline, links = self._data, acute.timeline, acute.links

        def moved(move: Move, since: float) -> dict[str, Any]:
            return self._fields(
                timeline,
                move.row,
                move.base / timeline.block_seconds,
                move.level / timeline.block_seconds,
                since,
            )

        data.shape, data.symptom = "acute", Finding(**moved(acute.symptom.move, links.onset.time))
        for mover in links.chain:
            chain = mover.chain * (_IF_ROUTINE if acute.may_be_routine else 1)
            stat, lag, chain = (round(min(1.0, float(score)), 3) for score in (mover.stat, mover.lag, chain))
            source = self._catalog.location(timeline.hashes[mover.move.row])
            scores: dict[str, Any] = {
                "stat": stat,
                "lag": lag,
                "chain": chain,
                "confidence": round(stat * lag * chain, 9),
            }
            data.chain.append(
                Link(
                    **moved(mover.move, mover.onset.time),
                    lead_seconds=mover.lead_seconds,
                    source=source,
                    **scores,
                )
            )
        data.moved_with = [
            Companion(
                **moved(mover.move, mover.onset.time),
                lead_seconds=mover.lead_seconds if mover.lead < -15 else 0,
            )
            for mover in sorted(links.others, key=lambda mover: -mover.move.novelty)
        ]
        if acute.may_be_routine:
            self._look.warnings.append(
                "The symptom made the same move at another time, so it may be a scheduled job."
            )

    def drift(self, timeline: Timeline, drifts: list[Drift]) -> None:
        since = max(timeline.start, self._look.window.start)
        anchor, *others = (
            self._fields(timeline, one.row, one.first_rate, one.last_rate, since) for one in drifts
        )
        self._data.shape, self._data.symptom = "drift", Finding(**anchor)
        self._data.drifting = [
            Drifter(**fields, correlation=round(one.correlation, 3))
            for one, fields in zip(drifts[1:], others, strict=True)
        ]

    def stirrings(self, timeline: Timeline, stirrings: list[Stirring], anchors: set[str]) -> None:
        data = self._data
        old = (
            self._look.source.seen_before(
                self._look.window.start, [timeline.hashes[one.row] for one in stirrings]
            )
            if stirrings
            else set()
        )
        for one in stirrings:
            name = timeline.hashes[one.row]
            fields = self._fields(
                timeline, one.row, one.baseline_rate, one.current_rate, timeline.time_of(one.since)
            )
            fields["change"] = change_of(
                one.baseline_rate, one.current_rate, new=name not in old and not one.baseline_rate
            )
            if one.rose and data.shape == "flat" and name in anchors:
                data.shape, data.symptom = "acute", Finding(**fields)
            if one.rose or name in anchors:
                data.emerging.append(
                    Emerging(
                        **fields, events=one.events, events_per_hour=significant(one.current_rate * HOUR, 3)
                    )
                )

    def _fields(
        self, timeline: Timeline, row: int, before: float, after: float, since: float
    ) -> dict[str, Any]:
        name = timeline.hashes[row]
        volume = self._volumes.get(name) or volume_of(self._catalog.series(Scope(pattern_hash=[name])))
        unseen = not timeline.blocks[row, : max(0, timeline.block_at(since) - 1)].any()
        new = unseen and not self._look.source.seen_before(timeline.start, [name])
        return {
            "pattern_hash": name,
            "pattern": volume.chief("pattern"),
            "service": volume.chief("service"),
            "severity": volume.worst_level.name,
            "direction": "up" if after >= before else "down",
            "change": change_of(before, after, new=new),
            "since": iso(round(since)),
        }


def _headline(data: Investigation, subject: str) -> str:
    symptom = data.symptom
    if symptom is None:
        text = f"{subject} is flat: nothing stands out from its own noise in {data.window.in_words}."
        for one in data.emerging[:1]:
            text += (
                f" But {one.pattern} ({one.change.kind}) is an error {one.events_per_hour:g} times an hour."
            )
        return text
    if data.shape == "drift":
        others = counted(len(data.drifting), "other pattern")
        return f"{symptom.pattern} drifted {symptom.direction}, {symptom.change.in_words}, with {others}."
    text = f"{symptom.pattern} went {symptom.direction} at {symptom.since}, {symptom.change.in_words}."
    if not data.chain:
        return f"{text} No other pattern clearly moved before it."
    head = data.chain[0]
    confidence = f"{head.confidence:.2f}" + " (weak)" * (head.confidence < WEAK)
    return (
        f"{text} {head.pattern} in {head.service} moved first: {head.direction}, {head.change.in_words}, "
        f"{duration_text(head.lead_seconds)} earlier, with confidence {confidence}."
    )


def _next_steps(data: Investigation, look: Survey, volumes: dict[str, Volume]) -> list[Action]:
    found: list[Finding | None] = [*data.chain[:1], *data.drifting[:1], data.symptom, *data.emerging[:1]]
    name = next((one.pattern_hash for one in found if one), data.anchor)
    if name not in volumes:
        return []
    label, chosen = volumes[name].chief("pattern"), {"pattern_hash": name, **look.arguments}
    return [
        Action("retriever_query", chosen, f"Read the lines of {label} that rules withheld, if any."),
        Action("pattern_trend", chosen, f"See {label} over time."),
    ]
