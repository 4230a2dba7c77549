"""From a line, label or hash to its pattern."""

from contextlib import ExitStack
from typing import Annotated

from msgspec import Struct, field

from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog, Named
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.in_force import InForce
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import From, Period, Survey, To, has_history, survey
from linestamp.insight.times import iso
from linestamp.insight.volumes import Price, Volume, cost_of, price_of, volume_of
from linestamp.meter.source import Row, Scope
from linestamp.settings import Settings
from linestamp.units import size_text

_SERVICES_SHOWN = 20


class ServiceVolume(Struct):
    service: str
    severity: str
    events: int
    bytes: int
    emitted_bytes: int
    action: str


class Twin(Struct):
    pattern_hash: str
    pattern: str
    source: str | None


class Lookup(Data, kw_only=True):
    """The volumes are null where there is no history."""

    given_as: str
    pattern_hash: str
    pattern: str | None
    covered: bool
    template: str | None
    source: str | None
    candidates: list[Twin]
    action: str = "pass"
    window: Period | None = None
    first_seen: str | None = None
    events: int | None = None
    bytes: int | None = None
    cost: float | None = None
    price_per_gb: float | None = None
    services: list[ServiceVolume] = field(default_factory=list)


def event_lookup(
    settings: Settings,
    *,
    line: Annotated[str | None, "A raw log line, a label or a hash.", POSITIONAL] = None,
    pattern_hash: Annotated[str | None, "A hash or label, in place of `line`."] = None,
    from_: From = None,
    to: To = None,
    price_per_gb: Price = None,
) -> Envelope[Lookup]:
    """Find the pattern of a raw log line, a label or a hash: its source, services, volume and current action.

    `candidates` lists the statements that could each have printed the line, where it does not say which did.
    """
    if (line is None) == (pattern_hash is None):
        raise LinestampError("Give either `line` (a raw line, a label or a hash) or `pattern_hash`.")
    with ExitStack() as stack:
        look = stack.enter_context(survey(settings, from_, to)) if has_history(settings) else None
        catalog = Catalog(settings, look.source if look else None)
        named = (
            catalog.identify(line) if line is not None else Named(catalog.resolve(pattern_hash or ""), "hash")
        )
        name, in_force = named.pattern_hash, InForce(settings)
        data = _describe(catalog, named)
        data.action = in_force.action_of(Volume([Row(name, "", "", "", "")]))
        headline = f"{data.pattern or 'The pattern'} ({name})" + (f" at {data.source}" if data.source else "")
        actions = [Action("dependency_check", {"pattern_hash": name}, "See what relies on it.")]
        if named.stamp and not data.covered:
            actions[0].args["line"] = line
        if look is None:
            if data.pattern is None:
                data.status = "empty"
            remedy = "No history is configured, so there are no volumes. Set --state or --prometheus."
            return answer("event_lookup", headline + ".", data, actions=actions, warnings=[remedy])
        volume = _add_volumes(data, look, in_force, price_of(settings, price_per_gb))
        if not volume.events:
            return look.nothing("event_lookup", data, f"of {headline} ", {"pattern_hash": name})
        chosen = {"pattern_hash": name, **look.arguments}
        actions[:0] = [
            Action("pattern_trend", chosen, "See it over time."),
            Action("investigate", {"anchor": name, **look.arguments}, "See what moved before it."),
        ]
        if "offloaded" in volume.split("outcome"):
            actions.append(Action("retriever_query", chosen, "Get its withheld events back."))
        headline += (
            f": {volume.events:,} events and {size_text(volume.bytes)}, "
            f"mostly from {volume.chief('service')}. Action: {data.action}."
        )
        cut = len(volume.split("service")) > _SERVICES_SHOWN
        return answer("event_lookup", headline, data, actions=actions, warnings=look.warnings, truncated=cut)


def _describe(catalog: Catalog, named: Named) -> Lookup:
    name, stamp = named.pattern_hash, named.stamp
    statements = catalog.statements(name)
    wordings = ("{}".join(wording.fragments) for one in statements for wording in one.site.wordings)
    twins = stamp.candidates if stamp else ()
    return Lookup(
        given_as=named.given_as,
        pattern_hash=name,
        pattern=stamp.pattern if stamp else next(iter(catalog.labels(name)), None),
        covered=bool(statements),
        template=stamp.template if stamp else next(wordings, None),
        source=catalog.location(name),
        candidates=[
            Twin(twin, catalog.statements(twin)[0].pattern, catalog.location(twin)) for twin in twins
        ],
    )


def _add_volumes(data: Lookup, look: Survey, in_force: InForce, price: float | None) -> Volume:
    volume = volume_of(look.source.totals(look.window, Scope(pattern_hash=[data.pattern_hash])))
    first_seen = look.source.first_seen(data.pattern_hash)
    data.window, data.first_seen = look.period, None if first_seen is None else iso(first_seen)
    data.events, data.bytes = volume.events, volume.bytes
    data.cost, data.price_per_gb = cost_of(volume.emitted_bytes, price), price
    data.services = [
        ServiceVolume(
            name,
            part.chief("severity"),
            part.events,
            part.bytes,
            part.emitted_bytes,
            in_force.action_of(part),
        )
        for name, part in list(volume.split("service").items())[:_SERVICES_SHOWN]
    ]
    if volume.events:
        data.action = in_force.action_of(volume)
    return volume
