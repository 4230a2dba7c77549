"""Prometheus as a source: the same questions as the embedded history, summed over a fleet."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise

import numpy as np

from linestamp import limits
from linestamp.meter.deltas import RuleDelta
from linestamp.meter.history_format import DAY, FINE, HOUR
from linestamp.meter.prometheus_api import PrometheusApi, TooLarge, one_of
from linestamp.meter.promql import STARTED, growth
from linestamp.meter.source import EVERYTHING, Books, Grid, Measure, Row, Scope, Window
from linestamp.meter.spans import join_spans
from linestamp.settings import Settings

_EVENTS = "linestamp_pattern_events_total"
_AMOUNTS = ("events", "bytes", "emitted_bytes")
_RULE_LABELS = ("rule", "action", "outcome", "dry_run")
_Labels = tuple[str, ...]


class PrometheusSource:
    name = "prometheus"

    def __init__(self, settings: Settings) -> None:
        self.api = PrometheusApi(settings)
        self.warnings = self.api.warnings
        self._matchers = settings.prometheus_selector.strip().strip("{},")
        now = int(time.time()) + 1
        self._kept = Window(now - limits.HISTORY_DAYS * DAY, now).widened_to(HOUR)
        self._now = now
        self._started = self._selector(STARTED)

    def close(self) -> None:
        self.api.close()

    def aligned(self, window: Window) -> Window:
        return window

    def totals(self, window: Window, scope: Scope = EVERYTHING) -> list[Row]:
        counters = [self._selector(f"linestamp_pattern_{amount}_total", scope) for amount in _AMOUNTS]
        return [Row(*labels, *sums) for labels, sums in self._table(counters, self._labels, window)]  # type: ignore[arg-type]

    def books(self, window: Window) -> Books:
        counters = [self._selector(f"linestamp_rule_{amount}_total") for amount in _AMOUNTS]
        rules = [
            RuleDelta(rule, action, outcome, dry_run == "true", *sums)
            for (rule, action, outcome, dry_run), sums in self._table(counters, _RULE_LABELS, window)
        ]
        overheads = [self._selector(f"linestamp_{name}_bytes_total") for name in ("template", "archive")]
        templates, archive = (
            self._sums(counter, (), window, self._cuts(window))[()] for counter in overheads
        )
        return Books(rules, templates, archive)

    def grid(self, window: Window, step: int, scope: Scope, measure: Measure = "events") -> Grid:
        counter = self._selector(f"linestamp_pattern_{measure}_total", scope)
        # Steps of at most an hour see each life of a series that expires and returns.
        read = HOUR if step % HOUR == 0 else step
        query = growth(counter, self._started, read, "pattern_hash") + " > 0"
        pieces = self.api.ranged(query, window.start + read, window.end, read)
        hashes = {name: row for row, name in enumerate({one.metric["pattern_hash"]: 0 for one in pieces})}
        values = np.zeros((len(hashes), window.seconds // step))
        for piece in pieces:
            times, grown = np.array(piece.values).T
            columns = (np.rint(times).astype(int) - read - window.start) // step
            np.add.at(
                values[hashes[piece.metric["pattern_hash"]]], columns.clip(0, values.shape[1] - 1), grown
            )
        return Grid(window, step, list(hashes), values)

    def finest_step(self, window: Window) -> int:
        """A whole number of scrapes, or buckets would beat against the scrape interval."""
        last = self.api.instant(f"topk(1, count_over_time({self._beacon}[1h]))", min(window.end, self._now))
        if not last:
            return 60
        matchers = ",".join(one_of(label, [value]) for label, value in last[0].metric.items())
        name = self._beacon.partition("{")[0]
        samples = self.api.instant(f"{name}{{{matchers}}}[1h]", min(window.end, self._now))
        gaps = np.diff([moment for series in samples[:1] for moment, _ in series.values])
        interval = max(1, round(float(np.median(gaps)))) if len(gaps) else 15
        return next((step for step in (FINE, 15, 20, 30, 60, 300) if step % interval == 0), max(interval, 60))

    def known(self, scope: Scope) -> list[Row]:
        found = self._present(scope, self._labels, self._now)
        return [Row(*labels) for labels in found]  # type: ignore[arg-type]

    def seen_before(self, moment: int, hashes: Collection[str]) -> set[str]:
        scope = Scope(pattern_hash=hashes) if 0 < len(hashes) <= limits.PROMETHEUS_HASHES else EVERYTHING
        return {labels[0] for labels in self._present(scope, ["pattern_hash"], moment)} & {*hashes}

    def first_seen(self, pattern_hash: str) -> int | None:
        found = self._extent(self._selector(_EVENTS, Scope(pattern_hash=[pattern_hash])))
        return found.start if found else None

    def watched(self, window: Window) -> list[Window]:
        step = max(FINE, -(-window.seconds // 2_000))
        return self._spans(self._beacon, window, step, slack=max(step, limits.PROMETHEUS_GAP_SECONDS))

    def extent(self, *, replayed: bool = False) -> Window | None:
        return None if replayed else self._extent(self._beacon)

    def rule_versions(self) -> set[str]:
        """The versions of the rule file that sidecars have loaded now."""
        found = self.api.instant(
            f"count by (version) ({self._selector('linestamp_rules_info')})", time.time()
        )
        return {one.metric.get("version", "") for one in found}

    def _extent(self, selector: str) -> Window | None:
        hours = self._spans(selector, self._kept, HOUR, slack=0)
        if not hours:
            return None
        first, last = hours[0].start, hours[-1].end
        opening = self._spans(selector, Window(first, first + HOUR), FINE, slack=0) or hours
        closing = self._spans(selector, Window(last - HOUR, last), FINE, slack=0) or hours
        return Window(opening[0].start, closing[-1].end)

    def _spans(self, selector: str, window: Window, step: int, slack: int) -> list[Window]:
        aligned = window.widened_to(step)
        query = f"count(last_over_time({selector}[{step}s]))"
        pieces = self.api.ranged(query, aligned.start + step, aligned.end + slack // step * step, step)
        ends = np.array([round(moment) for piece in pieces for moment, _ in piece.values], np.int64)
        return join_spans(ends - step, ends, window, slack)

    def _present(self, scope: Scope, by: Sequence[str], end: int, seconds: int | None = None) -> set[_Labels]:
        seconds = seconds or limits.PROMETHEUS_RECALL_DAYS * DAY
        query = f"count by ({','.join(by)}) (last_over_time({self._selector(_EVENTS, scope)}[{seconds}s]))"
        try:
            return {tuple(one.metric.get(label, "") for label in by) for one in self.api.instant(query, end)}
        except TooLarge:
            if seconds <= HOUR:
                raise
            half = seconds // 2
            return self._present(scope, by, end, half) | self._present(scope, by, end - half, seconds - half)

    def _table(
        self, counters: list[str], by: Sequence[str], window: Window
    ) -> Iterator[tuple[_Labels, list[int]]]:
        cuts = self._cuts(window)
        with ThreadPoolExecutor(len(counters)) as pool:
            columns = list(pool.map(lambda counter: self._sums(counter, by, window, cuts), counters))
        return ((labels, [column[labels] for column in columns]) for labels in +columns[0])

    def _cuts(self, window: Window) -> list[float]:
        """When sidecars restarted under the same labels. A sum cut at those times is exact."""
        seconds = window.seconds + limits.PROMETHEUS_MEMORY_SECONDS
        restarted = self.api.instant(f"changes({self._started}[{seconds}s]) > 0", window.end)
        if sum(one.value[1] for one in restarted) > limits.PROMETHEUS_RESTARTS:
            self.warnings.append(
                "Sidecars restarted often; a few minutes before some restarts may be missing."
            )
            return []
        cuts = set()
        for sidecar in restarted:
            matchers = ",".join(one_of(label, [value]) for label, value in sidecar.metric.items())
            for series in self.api.instant(f"{STARTED}{{{matchers}}}[{window.seconds}s]", window.end):
                cuts |= {
                    after[0] - 0.001 for before, after in pairwise(series.values) if before[1] != after[1]
                }
        return sorted(cuts)

    def _sums(self, counter: str, by: Sequence[str], window: Window, cuts: list[float]) -> Counter[_Labels]:
        sums: Counter[_Labels] = Counter()
        step = 300 if window.seconds <= DAY else HOUR
        for start, end in pairwise([window.start, *cuts, window.end]):
            first, last = -(-start // step) * step, end // step * step
            for piece in pairwise([start, first, last, end] if first <= last else [start, end]):
                sums.update(self._sum_piece(counter, by, *piece, step))
        return sums

    def _sum_piece(
        self, counter: str, by: Sequence[str], start: float, end: float, step: int
    ) -> Counter[_Labels]:
        """A piece is shorter than a step, or a run of whole steps."""
        if end - start < 0.001:
            return Counter()
        query = growth(counter, self._started, min(step, end - start), ",".join(by))
        steps = round((end - start) / step)
        if end - start > step:
            query = f"sum_over_time(({query})[{steps * step - 1}s:{step}s])"
        try:
            found = self.api.instant(query, end)
        except TooLarge:
            if steps < 2:
                raise
            middle = start + steps // 2 * step
            halves = ((start, middle), (middle, end))
            return sum((self._sum_piece(counter, by, *half, step) for half in halves), Counter())
        return Counter({tuple(one.metric.get(name, "") for name in by): round(one.value[1]) for one in found})

    def _selector(self, metric: str, scope: Scope = EVERYTHING) -> str:
        matchers = [
            one_of(self._labels[2] if label == "service" else label, values)
            for label, values in scope.conditions().items()
        ]
        return f"{metric}{{{','.join(filter(None, [self._matchers, *matchers]))}}}"

    @cached_property
    def _labels(self) -> _Labels:
        """A scrape job that has its own `service` label renames ours."""
        renamed = "exported_service" in self.api.label_names(self._selector(_EVENTS), *self._kept)
        return (
            "pattern_hash",
            "pattern",
            "exported_service" if renamed else "service",
            "severity",
            "outcome",
        )

    @cached_property
    def _beacon(self) -> str:
        """A series that is there whenever a sidecar is. Relabelling may have kept only the counters."""
        return self._started if self.api.label_names(self._started, *self._kept) else self._selector(_EVENTS)
