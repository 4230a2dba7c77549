"""Exact counts of a query's matches."""

from collections import Counter
from collections.abc import Iterable

from linestamp import limits
from linestamp.errors import LinestampError

OTHER = "(other)"


class Rollups:
    def __init__(self) -> None:
        self.total = 0
        self.by_severity: Counter[int] = Counter()
        self.by_service: Counter[str] = Counter()
        self.by_day: Counter[int] = Counter()
        self.by_pattern: Counter[tuple[int, str]] = Counter()
        """By hash and service."""
        self.points: Counter[tuple[str, int]] = Counter()
        """By group and bucket."""

    def add(self, counts: Iterable[tuple[int, str, int, int, int, str, int]]) -> None:
        services, patterns = self.by_service, self.by_pattern
        for pattern, service, severity, day, bucket, group, count in counts:
            self.total += count
            self.by_severity[severity] += count
            self.by_day[day] += count
            self.points[group, bucket] += count
            services[service if len(services) < limits.ROLLUP_KEYS or service in services else OTHER] += count
            if len(patterns) < limits.ROLLUP_KEYS or (pattern, service) in patterns:
                patterns[pattern, service] += count
        if len(self.points) > limits.SERIES_POINTS:
            raise LinestampError(
                f"the series has over {limits.SERIES_POINTS:,} points; "
                "use a larger bucket_size, or a group_by with fewer values"
            )
