"""How much a counter grew in one step, exactly.

`increase()` extrapolates, misses a series' first sample, and misses a restart after which the counter has
already passed its old value. So growth is the step's peak less the value before it, where a series that did
not exist starts from zero, and a sidecar's start time tells its lives apart.
"""

from linestamp import limits

STARTED = "linestamp_start_time_seconds"
_OURS = "pattern_hash,pattern,service,exported_service,severity,outcome,rule,action,dry_run"
_SAME_SIDECAR = f"ignoring({_OURS})"


def growth(counter: str, started: str, seconds: float, by: str) -> str:
    """`counter` and `started` are selectors."""
    step = f"{round(seconds * 1000)}ms"
    memory = f"{limits.PROMETHEUS_MEMORY_SECONDS}s"
    peak = f"max_over_time({counter}[{step}])"
    earlier_life = f"last_over_time({started}[{memory}] offset {step})"
    # A failed scrape makes every series stale, but an expired series goes stale alone and returns from zero.
    across_gap = (
        f"last_over_time({counter}[{memory}] offset {step}) unless {_SAME_SIDECAR} {started} offset {step}"
    )
    before = f"({counter} offset {step} or ({across_gap}))"
    wholly_new_life = f"(min_over_time({started}[{step}]) != {earlier_life})"
    # What a long-running sidecar counted before it was first scraped belongs to no known time.
    age = round(seconds) + limits.PROMETHEUS_MEMORY_SECONDS
    long_unseen = f"((min_over_time({started}[{step}]) < time() - {age}) unless {earlier_life})"
    cases = (
        f"(({counter} and {_SAME_SIDECAR} ({started} != {earlier_life})) >= {peak})",
        f"(({peak} - {before}) >= 0 unless {_SAME_SIDECAR} {wholly_new_life})",
        f"(({peak} - min_over_time({counter}[{step}])) and {_SAME_SIDECAR} {long_unseen})",
        peak,
        f'label_replace({counter} < {peak}, "after_reset", "1", "", "")',
    )
    return f"sum by ({by}) ({' or '.join(cases)})"
