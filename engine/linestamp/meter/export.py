"""The counters in Prometheus's text format.

prometheus-client renders the totals and the caller's metrics. It builds several objects for each sample and
can't pause, so the long tables are written here, a slice at a time.
"""

from collections.abc import Callable, Iterator, Sequence

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from linestamp import limits
from linestamp.meter.counters import Counters
from linestamp.meter.names import LiveRule, RuleName, SeriesName

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
MEASURES = (
    ("events", "Events received"),
    ("bytes", "Bytes of the records as received"),
    ("emitted_bytes", "Bytes of the records as sent on, stamp included"),
)


class Totals(Collector):
    def __init__(self, counters: Counters) -> None:
        self.counters = counters

    def collect(self) -> Iterator[Metric]:
        covered, uncovered = self.counters.covered_events, self.counters.uncovered_events
        events = CounterMetricFamily(
            "linestamp_events", "Events, by whether a library statement printed them.", labels=["covered"]
        )
        events.add_metric(["true"], covered)
        events.add_metric(["false"], uncovered)
        yield events
        yield GaugeMetricFamily(
            "linestamp_covered_ratio",
            "Share of the events since start-up that a library statement printed.",
            covered / max(covered + uncovered, 1),
        )
        yield CounterMetricFamily(
            "linestamp_template_bytes", "Bytes of the template records sent on.", self.counters.template_bytes
        )
        yield GaugeMetricFamily("linestamp_series", "Pattern series held.", len(self.counters.patterns))


def scrape(counters: Counters, registry: CollectorRegistry | None = None) -> Iterator[bytes]:
    """One scrape, in steps short enough for an event loop. A step may be empty."""
    patterns, rules = counters.patterns.snapshot(), counters.rules.snapshot()
    live_rules = counters.live_rules
    yield generate_latest(Totals(counters))
    if registry is not None:
        yield generate_latest(registry)
    yield from _table("pattern", *patterns, _pattern_labels)
    yield from _table("rule", *rules, _rule_labels)
    yield from _idle_rules(live_rules, rules[0])


def _table[Name](
    subject: str, names: Sequence[Name], totals: memoryview, labels_of: Callable[[Name], str]
) -> Iterator[bytes]:
    labels: list[str] = []
    for column, (measure, meaning) in enumerate(MEASURES):
        metric = f"linestamp_{subject}_{measure}_total"
        values = totals[column :: len(MEASURES)]
        yield f"# HELP {metric} {meaning}, by {subject}.\n# TYPE {metric} counter\n".encode()
        for step in _steps(len(names)):
            if column == 0:
                labels += map(labels_of, names[step])
            rows = zip(labels[step], values[step], strict=True)
            yield "".join([f"{metric}{{{label}}} {value}\n" for label, value in rows]).encode()


def _idle_rules(live_rules: Sequence[LiveRule], counted: Sequence[RuleName]) -> Iterator[bytes]:
    busy = {name.rule for name in counted}
    yield (
        b"# HELP linestamp_rule_idle 1 if no event has met the rule in the last hour.\n"
        b"# TYPE linestamp_rule_idle gauge\n"
    )
    for step in _steps(len(live_rules)):
        yield "".join(
            f'linestamp_rule_idle{{{_any_rule_labels(rule)},pattern_hash="{rule.pattern_hash}"}} '
            f"{rule.rule not in busy:d}\n"
            for rule in live_rules[step]
        ).encode()


def _steps(count: int) -> Iterator[slice]:
    size = limits.SCRAPE_STEP_SERIES
    return (slice(start, start + size) for start in range(0, count, size))


def _pattern_labels(name: SeriesName) -> str:
    return (
        f'pattern_hash="{name.pattern_hash}",pattern="{_escaped(name.pattern)}",'
        f'service="{_escaped(name.service)}",severity="{name.severity}",outcome="{name.outcome}"'
    )


def _rule_labels(name: RuleName) -> str:
    return f'{_any_rule_labels(name)},outcome="{name.outcome}"'


def _any_rule_labels(name: RuleName | LiveRule) -> str:
    return f'rule="{_escaped(name.rule)}",action="{name.action}",dry_run="{str(name.dry_run).lower()}"'


def _escaped(value: str) -> str:
    return value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
