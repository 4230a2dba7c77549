"""Series summed by pattern, and what they cost."""

from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import Annotated

from msgspec import Meta, Struct

from linestamp.meter.source import Row
from linestamp.settings import Settings
from linestamp_symbols.model import Level

Price = Annotated[
    Annotated[float, Meta(ge=0, le=1e9)] | None,
    "What the log backend charges for a GB. Without one, money is null.",
]
_LEVELS = dict(Level.__members__)
WITHHELD = ("offloaded", "dropped")
KEPT = ("passed", "compacted", "tiered")


class Volume(Struct, gc=False):
    rows: list[Row] = []
    events: int = 0
    bytes: int = 0
    emitted_bytes: int = 0

    def add(self, row: Row) -> None:
        self.rows.append(row)
        self.events += row.events
        self.bytes += row.bytes
        self.emitted_bytes += row.emitted_bytes

    def split(self, label: str) -> dict[str, Volume]:
        """By the values of one label, largest first."""
        groups: dict[str, list[Row]] = {}
        for value, row in zip(map(attrgetter(label), self.rows), self.rows, strict=True):
            groups.setdefault(value, []).append(row)
        parts = [(value, volume_of(groups[value])) for value in sorted(groups)]
        return dict(sorted(parts, key=lambda part: -part[1].bytes))

    def chief(self, label: str) -> str:
        """The value of a label that has the most bytes."""
        sizes: Counter[str] = Counter()
        for row in self.rows:
            sizes[getattr(row, label)] += row.bytes
        return min(sizes, key=lambda value: (-sizes[value], value), default="")

    @property
    def worst_level(self) -> Level:
        return max((_LEVELS.get(row.severity, Level.UNKNOWN) for row in self.rows), default=Level.UNKNOWN)


def volume_of(rows: Iterable[Row]) -> Volume:
    rows, events, size, emitted = list(rows), 0, 0, 0
    for row in rows:
        events, size, emitted = events + row.events, size + row.bytes, emitted + row.emitted_bytes
    return Volume(rows, events, size, emitted)


def price_of(settings: Settings, given: float | None) -> float | None:
    return settings.price_per_gb if given is None else given


def cost_of(size: float, price_per_gb: float | None) -> float | None:
    return None if price_per_gb is None else significant(size / 1e9 * price_per_gb, 6)


def money_text(size: float, price_per_gb: float | None) -> str:
    """To follow a size in a sentence."""
    cost = cost_of(size, price_per_gb)
    if cost is None:
        return ""
    return f" (worth {amount_text(cost)} at {price_per_gb:g} a GB)"


def amount_text(amount: float) -> str:
    return "under 0.01" if 0 < amount < 0.005 else f"{amount:,.2f}"


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


def significant(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")
