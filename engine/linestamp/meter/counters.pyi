from collections.abc import Sequence

from linestamp.meter.deltas import Deltas
from linestamp.meter.names import LiveRule, RuleName, SeriesName
from linestamp.meter.series import SeriesTable

class Counters:
    patterns: SeriesTable[SeriesName]
    rules: SeriesTable[RuleName]
    live_rules: Sequence[LiveRule]
    template_bytes: int
    covered_events: int
    uncovered_events: int
    def __init__(self, max_series: int = ..., idle_seconds: float = ...) -> None: ...
    def describe(self, number: int) -> SeriesName | RuleName:
        """The labels behind a number that a batch gave to `Cells`. An expired series' number is reused."""
    def drain(self) -> Deltas:
        """What was committed since the last call. Also expires idle series."""
