"""One rate against an earlier one.

The guard is one-sided on purpose. A tiny baseline must not become a divisor, or 0.002/s to 0.5/s reads as
+24900%. A tiny current rate has no guard, or a slow crash loop would be missed.
"""

from typing import Literal

from msgspec import Struct

from linestamp.insight.survey import Period, Survey, period_of
from linestamp.insight.volumes import significant
from linestamp.meter.history_format import DAY
from linestamp.meter.source import Window

NOISE_FLOOR = 0.001
"""Events a second."""
BASELINE_GUARD = 10 * NOISE_FLOOR
_STEADY_PERCENT = 10


class Change(Struct):
    kind: Literal["new", "emerging", "rare", "rise", "fall", "steady"]
    baseline_rate: float
    current_rate: float
    percent: float | None = None

    def __str__(self) -> str:
        return self.kind if self.percent is None else f"{self.percent:+.0f}%"

    @property
    def in_words(self) -> str:
        return f"{self.baseline_rate:g}/s to {self.current_rate:g}/s ({self})"


def change_of(baseline: float, current: float, *, new: bool = False) -> Change:
    """Both rates are in events a second."""
    rates = significant(baseline), significant(current)
    if rates[0] <= BASELINE_GUARD:
        return Change("new" if new else "emerging" if current > 2 * baseline else "rare", *rates)
    growth = round(float(100 * (current - baseline) / baseline), 1)
    return Change(
        "steady" if abs(growth) < _STEADY_PERCENT else "rise" if growth > 0 else "fall", *rates, growth
    )


class Baseline(Struct):
    against: Literal["last_week", "previous_window"]
    window: Period

    @property
    def in_words(self) -> str:
        return "the same window last week" if self.against == "last_week" else "the window just before"


class Comparison(Struct):
    baseline: Baseline
    window: Window
    watched_seconds: int


def comparison_for(look: Survey) -> Comparison | None:
    """The same window last week; failing that, the one just before. Unwatched time is no baseline."""
    needed = max(1, look.watched_seconds(look.window) / 4)
    offsets: dict[Literal["last_week", "previous_window"], int]
    offsets = {"last_week": 7 * DAY, "previous_window": look.window.seconds}
    for against, offset in offsets.items():
        window = look.source.aligned(look.window.shifted(-offset))
        if offset >= look.window.seconds and (seconds := look.watched_seconds(window)) >= needed:
            return Comparison(Baseline(against, period_of(window)), window, seconds)
    return None
