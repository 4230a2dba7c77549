"""A history and the window that a tool looks at in it."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Annotated, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from linestamp.errors import LinestampError
from linestamp.insight.envelope import Action, Data, Envelope, NotConfigured, answer
from linestamp.insight.times import duration_text, iso, parse_time
from linestamp.meter.history_format import DAY, FILE_NAME
from linestamp.meter.history_reader import EmbeddedSource
from linestamp.meter.source import Source, Window
from linestamp.settings import Settings
from linestamp.status import STATUS_FILE
lazy from linestamp.meter.prometheus_source import PrometheusSource

From = Annotated[
    str | int | None,
    "Start: ISO 8601, epoch ms or now-6h. Default: a day before `to`, or all of a replayed history.",
]
To = Annotated[str | int | None, "End of the window. Default: now."]

_STEPS = (10, 15, 20, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600, 43_200, DAY)


class Period(Struct):
    start: str
    end: str
    seconds: int

    @property
    def in_words(self) -> str:
        return f"the {duration_text(self.seconds)} to {self.end}"


def period_of(window: Window) -> Period:
    return Period(iso(window.start), iso(window.end), window.seconds)


def has_history(settings: Settings) -> bool:
    return bool(settings.prometheus) or any(
        (settings.state / name).exists() for name in (FILE_NAME, STATUS_FILE)
    )


def open_source(settings: Settings) -> Source:
    if settings.prometheus:
        return PrometheusSource(settings)
    if not has_history(settings):
        raise NotConfigured(
            f"There is no history in {settings.state}, and no Prometheus is set.",
            "Point --state at the folder of `linestamp serve` or of `linestamp replay FILE --state DIR`, "
            "or set --prometheus URL.",
        )
    return EmbeddedSource(settings.state / FILE_NAME)


class Survey:
    def __init__(self, source: Source, window: Window) -> None:
        self.source = source
        self.window = window
        self.warnings = source.warnings

    @property
    def period(self) -> Period:
        return period_of(self.window)

    @property
    def arguments(self) -> dict[str, Any]:
        """The window, for a next call."""
        return {"from": iso(self.window.start), "to": iso(self.window.end)}

    def watched_seconds(self, window: Window) -> int:
        return sum(span.seconds for span in self.source.watched(window))

    def watched_part(self, window: Window) -> Window | None:
        spans = self.source.watched(window)
        return Window(spans[0].start, spans[-1].end) if spans else None

    def watched_shares(self, window: Window, step: int) -> NDArray[np.float64]:
        """For each bucket, how much of it was watched."""
        edges = np.arange(window.start, window.end + 1, step)
        spans = np.array(self.source.watched(window) or [Window(window.start, window.start)])
        elapsed = np.cumsum(np.c_[np.zeros(len(spans)), spans[:, 1] - spans[:, 0]].ravel())
        return np.asarray(np.diff(np.interp(edges, spans.ravel(), elapsed)) / step)

    def step_for(self, window: Window, points: int) -> int:
        """The finest round step that the source can give in about that many points."""
        finest = self.source.finest_step(window)
        least = max(finest, window.seconds / points)
        whole_days = math.ceil(least / DAY) * DAY
        return next((step for step in _STEPS if step >= least and step % finest == 0), whole_days)

    def nothing[DataT: Data](
        self, tool: str, data: DataT, what: str, arguments: Mapping[str, Any]
    ) -> Envelope[DataT]:
        """An empty answer that says where the history's events are, if they are elsewhere."""
        data.status = "empty"
        headline = f"No events {what}between {iso(self.window.start)} and {iso(self.window.end)}."
        actions = []
        extent = self.source.extent()
        if extent is None:
            headline += " The history holds none at all yet."
        elif extent.start < self.window.start or extent.end > self.window.end:
            headline += f" The history runs from {iso(extent.start)} to {iso(extent.end)}."
            again = present(**arguments) | {"from": iso(extent.start), "to": iso(extent.end)}
            actions.append(Action(tool, again, "Look at all of the history."))
        return answer(tool, headline, data, actions=actions, warnings=self.warnings)


def present(**arguments: Any) -> dict[str, Any]:
    """The arguments that were given, for a next call."""
    return {name: value for name, value in arguments.items() if value is not None and value is not False}


@contextmanager
def survey(settings: Settings, from_: From, to: To, default_seconds: int = DAY) -> Iterator[Survey]:
    now = time.time()
    end = now if to is None else parse_time(to, now)
    start = end - default_seconds if from_ is None else parse_time(from_, now)
    if start >= end:
        raise LinestampError(f"`from` ({iso(start)}) must be before `to` ({iso(end)}).")
    with closing(open_source(settings)) as source:
        window = Window(math.floor(start), math.ceil(end))
        if from_ is None and to is None and (replayed := source.extent(replayed=True)):
            live = any(
                span.start < replayed.start or span.end > replayed.end for span in source.watched(window)
            )
            window = window if live else replayed
        yield Survey(source, source.aligned(window))
