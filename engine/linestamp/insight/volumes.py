"""Series summed by pattern, and what they cost."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from linestamp.meter.source import Row
from linestamp.settings import Settings
from linestamp_symbols.model import Level

Price = Annotated[
    Annotated[float, Meta(ge=0, le=1e9)] | None,
    "What the log backend charges for a GB. Without one, money is null.",
]
ERRORS = ("ERROR", "FATAL")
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

    def split(self, label: str) -> dict[str, "Volume"]:
        """By the values of one label, largest first."""
        parts: dict[str, Volume] = {}
        for row in self.rows:
            value = getattr(row, label)
            (parts.get(value) or parts.setdefault(value, Volume())).add(row)
        return dict(sorted(parts.items(), key=lambda part: (-part[1].bytes, part[0])))

    def chief(self, label: str) -> str:
        """The value of a label that has the most bytes."""
        sizes: Counter[str] = Counter()
        for row in self.rows:
            sizes[getattr(row, label)] += row.bytes
        return min(sizes, key=lambda value: (-sizes[value], value), default="")

    @property
    def worst_level(self) -> Level:
        return max(
            (Level.__members__.get(row.severity, Level.UNKNOWN) for row in self.rows), default=Level.UNKNOWN
        )


def volume_of(rows: Iterable[Row]) -> Volume:
    volume = Volume()
    for row in rows:
        volume.add(row)
    return volume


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
