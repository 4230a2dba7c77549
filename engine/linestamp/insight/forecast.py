"""What a window's traffic would send on under other rules."""

from collections.abc import Iterable

import msgspec

from linestamp.insight.in_force import SPARE_ERRORS, InForce
from linestamp.meter.source import Row
from linestamp.rules.model import Action
from linestamp.settings import Settings
from linestamp_symbols.identity import HASH_LENGTH

_SAMPLE_RATE_BYTES = len(msgspec.msgpack.encode({"sample_rate": 0.5})) - 1


class Forecaster:
    def __init__(self, settings: Settings, in_force: InForce) -> None:
        self._in_force = in_force
        self._stamp_bytes = len(msgspec.msgpack.encode({settings.stamp_field: "0" * HASH_LENGTH})) - 1

    def passed(self, row: Row) -> float:
        """The bytes sent on if nothing touches the series."""
        if row.outcome == "passed" and row.emitted_bytes - row.bytes < row.events * (self._stamp_bytes + 3):
            return row.emitted_bytes
        return row.bytes + row.events * self._stamp_bytes

    def sampled(self, row: Row, rate: float) -> float:
        return rate * (self.passed(row) + row.events * _SAMPLE_RATE_BYTES)

    def as_things_stand(self, rows: Iterable[Row]) -> float:
        """Under today's rules, which may be newer than the window."""
        return sum(map(self._under_rules, rows))

    def _under_rules(self, row: Row) -> float:
        if not self._in_force.known:
            return row.emitted_bytes
        rule = self._in_force.rule_for(row)
        if rule is not None and rule.where not in (None, SPARE_ERRORS):
            return row.emitted_bytes
        if rule is None or rule.action in (Action.PASS, Action.TIER_DOWN):
            return self.passed(row)
        if rule.action in (Action.DROP, Action.OFFLOAD):
            return 0
        return row.emitted_bytes if rule.rate is None else self.sampled(row, rule.rate)
