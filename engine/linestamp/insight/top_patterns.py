"""Which patterns cost most."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.change import BASELINE_GUARD, Baseline, Change, change_of, comparison_for
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.in_force import InForce
from linestamp.insight.survey import From, Period, Survey, To, present, survey
from linestamp.insight.volumes import (
    KEPT,
    WITHHELD,
    Price,
    Volume,
    cost_of,
    money_text,
    percent,
    price_of,
    volume_of,
)
from linestamp.meter.deltas import OVERFLOW
from linestamp.meter.source import Scope
from linestamp.settings import Settings
from linestamp.units import size_text
from linestamp_symbols.model import Level

_SPARK_POINTS = 16
_FALLEN_SHOWN = 5
_SEVERITY_ALIASES = {"WARNING": "WARN", "ERR": "ERROR", "CRITICAL": "FATAL"}


class TopPattern(Struct):
    pattern_hash: str
    pattern: str
    service: str
    severity: str
    bytes: int
    events: int
    emitted_bytes: int
    share_percent: float
    cost: float | None
    new: bool
    change: Change | None
    action: str
    source: str | None
    trend: list[int]


class Fallen(Struct):
    pattern_hash: str
    pattern: str
    change: Change


class Top(Data, kw_only=True):
    history: str
    window: Period
    baseline: Baseline | None = None
    total_events: int = 0
    total_bytes: int = 0
    total_patterns: int = 0
    price_per_gb: float | None = None
    patterns: list[TopPattern] = field(default_factory=list)
    fallen: list[Fallen] = field(default_factory=list)


def top_patterns(
    settings: Settings,
    *,
    from_: From = None,
    to: To = None,
    service: Annotated[str | None, "Only this service."] = None,
    severity: Annotated[str | list[str] | None, "Only these severities, such as WARN,ERROR."] = None,
    cohort: Annotated[Literal["kept", "withheld", "both"], "Events sent on, held back, or both."] = "both",
    new_only: Annotated[bool, "Only patterns first seen in the window."] = False,
    limit: Annotated[int, "Patterns to return.", Meta(ge=1, le=limits.MAX_PATTERNS)] = 20,
    cursor: Annotated[str | None, "The `next_cursor` of the page before."] = None,
    price_per_gb: Price = None,
) -> Envelope[Top]:
    """List the patterns with the most bytes received. Start here.

    `service` and `severity` are each pattern's largest. `cost` prices the bytes sent on. `change` compares
    event rates with `baseline`. `trend` is bytes over the window. `fallen` lists patterns that have stopped.
    """
    skip, from_, to = _read_cursor(cursor) if cursor else (0, from_, to)
    outcomes = {"kept": KEPT, "withheld": WITHHELD, "both": None}[cohort]
    scope = Scope(service=[service] if service else None, severity=_severities(severity), outcome=outcomes)
    filters = present(
        service=service, severity=severity, cohort=cohort if outcomes else None, new_only=new_only
    )
    with survey(settings, from_, to) as look:
        total = volume_of(look.source.totals(look.window, scope))
        volumes = total.split("pattern_hash")
        data = Top(
            history=look.source.name, window=look.period, price_per_gb=price_of(settings, price_per_gb)
        )
        data.total_events, data.total_bytes = total.events, total.bytes
        earlier: dict[str, float] = {}
        if comparison := comparison_for(look):
            data.baseline = comparison.baseline
            before = volume_of(look.source.totals(comparison.window, scope)).split("pattern_hash")
            earlier = {name: volume.events / comparison.watched_seconds for name, volume in before.items()}
            stopped = [name for name in before if name not in volumes and earlier[name] > BASELINE_GUARD]
            if not new_only and look.watched_seconds(look.window):
                data.fallen = [
                    Fallen(name, before[name].chief("pattern"), change_of(earlier[name], 0))
                    for name in stopped[:_FALLEN_SHOWN]
                ]
                volumes |= {name: Volume(before[name].rows) for name in stopped}
        if new_only:
            old = look.source.seen_before(look.window.start, volumes)
            volumes = {name: volume for name, volume in volumes.items() if name not in old}
        if not volumes:
            return look.nothing("top_patterns", data, "that match the filters " if filters else "", filters)
        data.total_patterns = len(volumes)
        page = dict(list(volumes.items())[skip : skip + limit])
        data.patterns = _describe(settings, look, scope, page, earlier, data)
        if OVERFLOW in volumes:
            look.warnings.append(
                "`overflow` sums the patterns past a sidecar's max_series; it is not a pattern."
            )
        more = skip + limit < len(volumes)
        return answer(
            "top_patterns",
            _headline(data, total, skip),
            data,
            actions=_next_steps(data, look),
            warnings=look.warnings,
            truncated=more,
            next_cursor=f"{skip + limit}_{look.window.start}_{look.window.end}" if more else None,
        )


def _describe(
    settings: Settings,
    look: Survey,
    scope: Scope,
    page: dict[str, Volume],
    earlier: dict[str, float],
    data: Top,
) -> list[TopPattern]:
    if not page:
        return []
    catalog, in_force = Catalog(settings, look.source), InForce(settings)
    old = look.source.seen_before(look.window.start, page)
    if not old and not data.baseline:
        look.warnings.append("Nothing earlier is on record, so every pattern counts as new.")
    seconds = look.watched_seconds(look.window) or look.window.seconds
    span = look.watched_part(look.window) or look.window
    step = look.step_for(span, _SPARK_POINTS)
    only = Scope(**scope.conditions(), pattern_hash=list(page))
    grid = look.source.grid(span.widened_to(step), step, only, "bytes")
    trends = dict(zip(grid.hashes, grid.values.round().astype(int).tolist(), strict=True))
    return [
        TopPattern(
            pattern_hash=name,
            pattern=volume.chief("pattern"),
            service=volume.chief("service"),
            severity=volume.chief("severity"),
            bytes=volume.bytes,
            events=volume.events,
            emitted_bytes=volume.emitted_bytes,
            share_percent=percent(volume.bytes, data.total_bytes),
            cost=cost_of(volume.emitted_bytes, data.price_per_gb),
            new=name not in old,
            change=change_of(earlier.get(name, 0), volume.events / seconds, new=name not in old)
            if data.baseline or name not in old
            else None,
            action=in_force.action_of(volume),
            source=catalog.location(name),
            trend=trends.get(name, []),
        )
        for name, volume in page.items()
    ]


def _headline(data: Top, total: Volume, skip: int) -> str:
    shown = sum(pattern.bytes for pattern in data.patterns)
    which = f"Patterns {skip + 1} to {skip + len(data.patterns)}" if skip else f"The top {len(data.patterns)}"
    text = (
        f"{which} of {data.total_patterns:,} patterns make {percent(shown, total.bytes):g}% of the "
        f"{size_text(total.bytes)} received in {data.window.in_words}; "
        f"{size_text(total.emitted_bytes)}{money_text(total.emitted_bytes, data.price_per_gb)} was sent on."
    )
    return text + (f" {data.fallen[0].pattern} fell to zero." if data.fallen else "")


def _next_steps(data: Top, look: Survey) -> list[Action]:
    real = [pattern for pattern in data.patterns if pattern.pattern_hash != OVERFLOW]
    if not real:
        return []
    moved = (one for one in real if one.change and one.change.kind not in ("steady", "rare"))
    mover = max(moved, key=lambda one: Level.__members__.get(one.severity, 0), default=real[0])
    largest = next((one for one in real if one.action == "pass"), real[0])
    chosen = {"pattern_hash": largest.pattern_hash}
    return [
        Action(
            "investigate",
            {"anchor": mover.pattern_hash, **look.arguments},
            f"See what moved with {mover.pattern}.",
        ),
        Action("pattern_trend", chosen | look.arguments, f"See {largest.pattern} over time."),
        Action("dependency_check", chosen, "Before cutting it, see what relies on it."),
    ]


def _severities(given: str | list[str] | None) -> list[str] | None:
    text = " ".join(given) if isinstance(given, list) else given
    names = [_SEVERITY_ALIASES.get(name, name) for name in (text or "").upper().replace(",", " ").split()]
    if unknown := [name for name in names if name not in Level.__members__]:
        raise LinestampError(f"{unknown[0]!r} is not a severity. They are: {', '.join(Level.__members__)}.")
    return names or None


def _read_cursor(cursor: str) -> tuple[int, str, str]:
    """It pins the window, so that pages neither overlap nor miss a pattern as `now` moves."""
    parts = cursor.split("_")
    if len(parts) != 3 or not all(part.isascii() and part.isdecimal() and len(part) < 13 for part in parts):
        raise LinestampError("`cursor` must be the `next_cursor` of an earlier answer.")
    return int(parts[0]), f"{parts[1]}000", f"{parts[2]}000"
