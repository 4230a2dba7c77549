"""One pattern over time."""

from typing import Annotated

import numpy as np
from msgspec import Struct, field

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.change import Baseline, Change, change_of, comparison_for
from linestamp.insight.chart import bar_chart
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import From, Period, Survey, To, present, survey
from linestamp.insight.times import duration_text, iso, parse_duration
from linestamp.insight.volumes import significant, volume_of
from linestamp.meter.source import Floats, Scope, Window
from linestamp.settings import Settings
from linestamp.units import size_text

_POINTS = 72
_SPIKES_SHOWN = 5


class Series(Struct):
    """Null is time that nobody watched."""

    start: str
    step_seconds: int
    events: list[int | None]
    bytes: list[int | None]


class Spike(Struct):
    start: str
    seconds: int
    peak_rate: float
    usual_rate: float


class Trend(Data, kw_only=True):
    pattern_hash: str
    pattern: str | None
    source: str | None
    window: Period
    first_seen: str | None
    last_seen_in_window: str | None = None
    events: int = 0
    bytes: int = 0
    average_rate: float = 0
    peak_rate: float = 0
    baseline: Baseline | None = None
    change: Change | None = None
    recent_change: Change | None = None
    spikes: list[Spike] = field(default_factory=list)
    series: Series | None = None


def pattern_trend(
    settings: Settings,
    *,
    pattern_hash: Annotated[str, "The pattern's hash or label.", POSITIONAL],
    from_: From = None,
    to: To = None,
    service: Annotated[str | None, "Only this service."] = None,
    bucket_size: Annotated[str | None, "Such as 5m. Default: about 70 buckets."] = None,
    chart: Annotated[bool, "Include a PNG chart."] = True,
) -> Envelope[Trend]:
    """Show one pattern over time: its series, first sighting, spikes and a chart.

    Rates are events a second; `peak_rate` is the busiest bucket's average. `change` compares the window with
    `baseline`, and `recent_change` its last quarter with its first half.
    """
    with survey(settings, from_, to) as look:
        catalog = Catalog(settings, look.source)
        name = catalog.resolve(pattern_hash)
        scope = Scope(pattern_hash=[name], service=[service] if service else None)
        volume = volume_of(look.source.totals(look.window, scope))
        first_seen = look.source.first_seen(name)
        data = Trend(
            pattern_hash=name,
            pattern=next(iter(catalog.labels(name)), None),
            source=catalog.location(name),
            window=look.period,
            first_seen=None if first_seen is None else iso(first_seen),
            events=volume.events,
            bytes=volume.bytes,
        )
        span = look.watched_part(look.window)
        rate = volume.events / (look.watched_seconds(look.window) or look.window.seconds)
        new = first_seen is not None and first_seen >= look.window.start
        if span and (comparison := comparison_for(look)):
            before = volume_of(look.source.totals(comparison.window, scope)).events
            data.baseline = comparison.baseline
            data.change = change_of(before / comparison.watched_seconds, rate, new=new)
        if not volume.events and not (data.change and data.change.kind == "fall"):
            arguments = {"pattern_hash": name, "service": service}
            return look.nothing("pattern_trend", data, f"of {data.pattern or name} ", arguments)
        step = _step(look, span or look.window, bucket_size)
        window = (span or look.window).widened_to(step)
        data.average_rate = significant(rate)
        rates, spiking = _fill_series(data, look, window, step, scope)
        title = f"{data.pattern or name}: events a second, by {duration_text(step)}"
        actions = [
            Action("investigate", {"anchor": name, **look.arguments}, "See what moved before it."),
            Action(
                "dependency_check", present(pattern_hash=name), "Before cutting it, see what relies on it."
            ),
        ]
        images = [bar_chart(title, window, rates, spiking)] if chart else []
        return answer(
            "pattern_trend",
            _headline(data, step),
            data,
            actions=actions,
            warnings=look.warnings,
            images=images,
        )


def _step(look: Survey, span: Window, bucket_size: str | None) -> int:
    if bucket_size is None:
        return look.step_for(span, _POINTS)
    finest = look.source.finest_step(span)
    step = max(1, -(-round(parse_duration(bucket_size)) // finest)) * finest
    if span.seconds / step > limits.MAX_POINTS:
        least = duration_text(look.step_for(span, limits.MAX_POINTS))
        raise LinestampError(
            f"That makes over {limits.MAX_POINTS:,} buckets; use a bucket_size of {least} or more."
        )
    if step != parse_duration(bucket_size):
        look.warnings.append(
            f"The history has {duration_text(finest)} steps here, so buckets are {duration_text(step)}."
        )
    return step


def _fill_series(
    data: Trend, look: Survey, window: Window, step: int, scope: Scope
) -> tuple[list[float | None], list[bool]]:
    """Returns each bucket's rate, and whether it is part of a spike."""
    events, sizes = (
        look.source.grid(window, step, scope, one).values.sum(axis=0) for one in ("events", "bytes")
    )
    shares = look.watched_shares(window, step)
    watched = (shares > 0) | (events > 0)
    # A sliver of a bucket would make a few events look like a peak.
    seconds = np.maximum(shares, 0.5) * step
    rates = events / seconds

    def listed(values: Floats) -> list[int | None]:
        return [round(value) if seen else None for value, seen in zip(values.tolist(), watched, strict=True)]

    data.series = Series(iso(window.start), step, listed(events), listed(sizes))
    data.peak_rate = max(data.average_rate, significant(float(rates.max())))
    if events.any():
        data.last_seen_in_window = iso(
            min(look.window.end, window.start + (int(np.flatnonzero(events)[-1]) + 1) * step)
        )
    seen = np.flatnonzero(shares > 0)
    if len(seen) >= 4:
        early, late = seen[: len(seen) // 2], seen[-(len(seen) // 4) :]
        data.recent_change = change_of(
            *(events[part].sum() / shares[part].sum() / step for part in (early, late))
        )
    usual = float(np.median(rates[watched])) if watched.any() else 0
    spread = 1.48 * float(np.median(abs(rates[watched] - usual))) if watched.any() else 0
    spiking = rates > max(2 * usual, usual + 5 * max(spread, np.sqrt(usual * step + 1) / step))
    runs = np.flatnonzero(np.diff(np.r_[0, spiking, 0])).reshape(-1, 2).tolist()
    spikes = [
        Spike(
            iso(window.start + a * step),
            (b - a) * step,
            significant(float(rates[a:b].max())),
            significant(usual),
        )
        for a, b in runs
    ]
    data.spikes = sorted(spikes, key=lambda spike: -spike.peak_rate)[:_SPIKES_SHOWN]
    return [
        rate if seen else None for rate, seen in zip(rates.tolist(), watched, strict=True)
    ], spiking.tolist()


def _headline(data: Trend, step: int) -> str:
    text = (
        f"{data.pattern or data.pattern_hash}: {data.events:,} events and {size_text(data.bytes)}, averaging "
        f"{data.average_rate:g}/s; the busiest {duration_text(step)} averaged {data.peak_rate:g}/s."
    )
    if data.change and data.baseline:
        text += f" Against {data.baseline.in_words}: {data.change.kind}, {data.change.in_words}."
    if data.recent_change and data.recent_change.kind not in ("steady", "rare"):
        text += f" Within the window: {data.recent_change.kind}, {data.recent_change.in_words}."
    return text
