"""Fills the template. Jinja escapes every value, and the page's policy lets only our own script run."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

import jinja2
from markupsafe import Markup

from linestamp.insight.envelope import Envelope
from linestamp.insight.resolve_batch import Resolved
from linestamp.insight.times import duration_text, parse_time
from linestamp.replay.timeline import Curves, Timeline
from linestamp.units import counted, size_text

_MONTH_SECONDS = 30 * 86_400
_SHORTEST_PROJECTED_SECONDS = 600
_TICKS = 5
_TREND_POINTS = 40


def render(envelope: Envelope[Resolved], timeline: Timeline | None, names: Sequence[str]) -> str:
    data = envelope.data
    page, style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.css", "page.js")
    )
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {"size": size_text, "counted": counted, "number": "{:,}".format}
    chart, trends, months = None, {}, None
    if timeline and data.first_time and data.last_time:
        curves = timeline.curves()
        axis = curves.axis
        chart = _chart(curves) if len(axis) > 1 else None
        for one in data.patterns if chart else ():
            trends[one.pattern_hash] = _trend(curves.patterns[one.pattern_hash])
        seconds = min(parse_time(data.last_time) - parse_time(data.first_time), len(axis) * axis.step)
        months = seconds / _MONTH_SECONDS if seconds >= _SHORTEST_PROJECTED_SECONDS else None
    # A reader compares a cut with the pattern's own bytes, which had no stamps on them.
    sizes = {one.pattern_hash: one.bytes for one in data.patterns}
    cuts = [
        (cut, min(cut.saved_bytes, sizes.get(cut.pattern_hash, data.bytes))) for cut in data.proposal.rules
    ]
    return environment.from_string(page).render(
        data=data,
        warnings=envelope.warnings,
        names=[name.encode(errors="replace").decode() for name in names],
        cuts=cuts,
        chart=chart,
        trends=trends,
        months=months,
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _chart(curves: Curves) -> dict[str, object]:
    axis, sizes, errors = curves.axis, curves.total, curves.errors
    days = len(axis) * axis.step / 86_400
    layout = "%Y-%m-%d" if days > 10 else "%b %d %H:%M" if days > 0.5 else "%H:%M:%S"
    times = [datetime.fromtimestamp(start, UTC).strftime(layout) for start in axis]
    return {
        "step": duration_text(axis.step),
        "peak": max(sizes),
        "bars": list(zip(times, sizes, errors, strict=True)),
        "ticks": dict.fromkeys(
            times[round(tick * (len(times) - 1) / (_TICKS - 1))] for tick in range(_TICKS)
        ),
    }


def _trend(sizes: Sequence[int]) -> str:
    """The points of a line in a box of 100 by 20."""
    width = -(-len(sizes) // _TREND_POINTS)
    groups = [sizes[start : start + width] for start in range(0, len(sizes), width)]
    means = [sum(group) / len(group) for group in groups]
    peak = max(means) or 1
    return " ".join(
        f"{100 * at / (len(means) - 1):.0f},{19 - 18 * mean / peak:.0f}" for at, mean in enumerate(means)
    )
