"""What the tools need from a history, whether it is embedded or in Prometheus."""

from collections.abc import Collection
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct
lazy import numpy as np
lazy from numpy.typing import NDArray

from linestamp.meter.deltas import RuleDelta

type Floats = NDArray[np.floating]
Measure = Literal["events", "bytes"]


class Window(NamedTuple):
    """Epoch seconds, from `start` up to but not including `end`."""

    start: int
    end: int

    @property
    def seconds(self) -> int:
        return self.end - self.start

    def shifted(self, seconds: int) -> Window:
        return Window(self.start + seconds, self.end + seconds)

    def widened_to(self, step: int) -> Window:
        return Window(self.start // step * step, -(-self.end // step) * step)


class Row(Struct, array_like=True, gc=False):
    """One series of the pattern counters, and how much it grew."""

    pattern_hash: str
    pattern: str
    service: str
    severity: str
    outcome: str
    events: int = 0
    bytes: int = 0
    emitted_bytes: int = 0


class Scope(Struct, frozen=True, kw_only=True):
    """The values that each label may have. None allows any."""

    pattern_hash: Collection[str] | None = None
    pattern: Collection[str] | None = None
    service: Collection[str] | None = None
    severity: Collection[str] | None = None
    outcome: Collection[str] | None = None

    def conditions(self) -> dict[str, Collection[str]]:
        return {
            name: values for name in self.__struct_fields__ if (values := getattr(self, name)) is not None
        }


EVERYTHING = Scope()


class Books(Struct):
    """What the pattern counters leave out."""

    rules: list[RuleDelta]
    template_bytes: int
    archive_bytes: int


class Grid(Struct):
    """Growth by pattern (a row of `values`) and bucket (a column)."""

    window: Window
    step: int
    hashes: list[str]
    values: Floats


class Source(Protocol):
    name: str
    warnings: list[str]
    """What made the answers so far less than exact."""

    def aligned(self, window: Window) -> Window:
        """The smallest window around this one that totals can be exact for."""

    def totals(self, window: Window, scope: Scope = EVERYTHING) -> list[Row]:
        """Each series that grew, summed over sidecars."""

    def books(self, window: Window) -> Books: ...

    def grid(self, window: Window, step: int, scope: Scope, measure: Measure = "events") -> Grid:
        """`step` is a multiple of `finest_step`, and the window's ends are multiples of `step`."""

    def finest_step(self, window: Window) -> int: ...

    def known(self, scope: Scope) -> list[Row]:
        """The labels of every series on record, with no amounts."""

    def seen_before(self, moment: int, hashes: Collection[str]) -> set[str]: ...

    def first_seen(self, pattern_hash: str) -> int | None: ...

    def watched(self, window: Window) -> list[Window]:
        """The parts of the window in which something was counting. Only there does nothing mean zero."""

    def extent(self, *, replayed: bool = False) -> Window | None:
        """From the first event on record to the last; or that of the replays alone."""

    def close(self) -> None: ...
