"""An archive search as an exact time series."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Annotated

from msgspec import Struct

from linestamp.archive.preview import Preview
from linestamp.archive.rollups import OTHER, Rollups
from linestamp.insight import retriever as shared
from linestamp.insight.envelope import Envelope, answer
from linestamp.insight.times import iso, parse_window_ns
from linestamp.search.tree import field_named
from linestamp.settings import Settings


class Point(Struct):
    time: str
    """The bucket's start."""
    count: int


class Series(Struct):
    group: str | None
    """The value of `group_by`; empty for events that lack the field."""
    events: int
    points: list[Point]
    """Buckets with no match are left out."""


class SeriesResult(shared.Retrieved, kw_only=True):
    bucket_seconds: float
    group_by: str | None
    series: list[Series]


def retriever_series(
    settings: Settings,
    *,
    from_: shared.From,
    to: shared.To = "now",
    search: shared.SearchText = None,
    pattern_hash: shared.PatternHash = None,
    pattern: shared.PatternLabel = None,
    filters: shared.FilterTexts = (),
    target: shared.Target = None,
    bucket_size: shared.BucketSize = "5m",
    group_by: Annotated[str | None, "A field of the search language; each value gets its own series."] = None,
    debug: shared.Debug = False,
) -> Envelope[SeriesResult]:
    """Count the archived events that match a search, by time bucket. The counts are exact."""
    retriever = shared.Retriever(settings)
    scope = retriever.scope(search, pattern_hash, pattern, target)
    bucket_ns = shared.bucket_ns_of(bucket_size)
    # The rollup and the archive's column are both called `severity`.
    group_by = (group_by or "").strip() or None
    group = field_named("severity_level" if group_by == "severity" else group_by) if group_by else None
    query = retriever.query(parse_window_ns(from_, to), scope, filters, bucket_ns, group)
    retrieval, _ = retriever.run(query, Preview(0), None, debug)
    series = _series_of(retrieval.rollups, bucket_ns, grouped=group is not None)
    if group and [each.group for each in series] == [""]:
        retriever.warnings.append(f"No match has a value for {group_by}.")
    data = retriever.account(
        SeriesResult, query, retrieval, bucket_seconds=bucket_ns / 1e9, group_by=group_by, series=series
    )
    return answer("retriever_series", shared.headline(data), data, warnings=retriever.warnings)


def points_of(counts: Mapping[int, int], bucket_ns: int) -> list[Point]:
    return [Point(iso(bucket * bucket_ns / 1e9), count) for bucket, count in sorted(counts.items())]


def _series_of(rollups: Rollups, bucket_ns: int, *, grouped: bool) -> list[Series]:
    totals: Counter[str] = Counter()
    for (group, _), count in rollups.points.items():
        totals[group] += count
    named = shared.largest(totals)
    buckets: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for (group, bucket), count in rollups.points.items():
        buckets[group if group in named else OTHER][bucket] += count
    return [
        Series(group if grouped else None, events, points_of(buckets[group], bucket_ns))
        for group, events in named.items()
    ]
