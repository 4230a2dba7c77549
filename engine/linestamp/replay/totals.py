"""What a replay counted."""

from dataclasses import dataclass, field

import msgspec

from linestamp.meter.deltas import Deltas, RuleDelta, SeriesDelta

_AMOUNTS = 3  # events, bytes and emitted bytes end both kinds of delta


@dataclass
class Totals:
    template_bytes: int = 0
    span_ns: tuple[int, int] | None = None
    """None if no line has a time of its own."""
    _series: dict[tuple[object, ...], list[int]] = field(default_factory=dict)
    _rules: dict[tuple[object, ...], list[int]] = field(default_factory=dict)

    def add(self, deltas: Deltas) -> None:
        self.template_bytes += deltas.template_bytes
        for sums, rows in ((self._series, deltas.series), (self._rules, deltas.rules)):
            for row in rows:
                amounts = sums.setdefault(msgspec.structs.astuple(row)[:-_AMOUNTS], [0] * _AMOUNTS)
                amounts[0] += row.events
                amounts[1] += row.bytes
                amounts[2] += row.emitted_bytes

    def widen(self, span_ns: tuple[int, int] | None) -> None:
        if span_ns:
            times = (*span_ns, *(self.span_ns or ()))
            self.span_ns = min(times), max(times)

    @property
    def series(self) -> list[SeriesDelta]:
        return [SeriesDelta(*labels, *amounts) for labels, amounts in self._series.items()]  # type: ignore[arg-type]

    @property
    def rules(self) -> list[RuleDelta]:
        return [RuleDelta(*labels, *amounts) for labels, amounts in self._rules.items()]  # type: ignore[arg-type]
