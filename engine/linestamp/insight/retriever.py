"""What the two retriever tools share: their arguments, the run, and the account of it."""

import asyncio
import time
from collections import Counter
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import uvloop
from msgspec import Struct, field

from linestamp import limits
from linestamp.archive.diagnostics import Diagnostics
from linestamp.archive.matching import Query
from linestamp.archive.preview import Preview
from linestamp.archive.results import ResultFiles
from linestamp.archive.retrieval import Progress, Retrieval
from linestamp.archive.rollups import OTHER, Rollups
from linestamp.archive.store import open_store
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Data, NotConfigured
from linestamp.insight.times import iso, parse_duration
from linestamp.search.tree import AllOf, Comparison, Expression, Field, Source, Test
from linestamp.settings import Settings
from linestamp.status import read_status, waiting
from linestamp.units import size_text
from linestamp_symbols.identity import hash_text, is_hash
from linestamp_symbols.model import Level
lazy from linestamp.archive.filters import Filters
lazy from linestamp.insight.catalog import Catalog
lazy from linestamp.rules.file import load_rules
lazy from linestamp.search.syntax import parse

From = Annotated[str | int, "Start of the window, on event time: ISO 8601, epoch milliseconds or now-1h."]
To = Annotated[str | int, "End of the window, not included."]
SearchText = Annotated[
    str | None,
    'An expression such as: service == "cart" && includes(text, "timeout"). It has ==, !=, &&, ||, !, '
    "parentheses, includes(field, substring) and word(field, whole value). Fields: text, severity_level, "
    "service, pattern_hash, dotted record fields, and key=value pairs in the text.",
]
PatternHash = Annotated[str | None, "Only this pattern. Ignored if there is a search."]
PatternLabel = Annotated[
    str | None, "Only the pattern with this label. Ignored if there is a search or a hash."
]
FilterTexts = Annotated[
    tuple[str, ...], "JavaScript that must hold for each event, such as this.http_code >= 500. Repeatable."
]
Target = Annotated[str | None, "Only services whose name starts with this."]
BucketSize = Annotated[str, "The width of a time bucket, such as 30s, 5m or 1h."]
Debug = Annotated[bool, "Report each Bloom decision and each read."]

PROGRESS: ContextVar[Progress | None] = ContextVar("progress", default=None)
"""A face that can show progress sets this around its call."""

DAY_SECONDS = 86_400
LONGEST_BUCKET_SECONDS = 3660 * DAY_SECONDS


class OffloadStatus(Struct):
    events: int
    action: str
    """Of the rule now in force; `unknown` with no rule file to read."""
    is_offloaded: bool | None
    """Whether its events are now being sent to the archive."""


class Retrieved(Data, kw_only=True):
    from_: str = field(name="from")
    to: str
    events_matched: int
    partial_results: bool
    wall_time_ms: int
    by_severity: dict[str, int]
    by_service: dict[str, int]
    by_day: dict[str, int]
    rollup_basis: str
    """`all_matches`, or `events_read` if the result is partial. Never the preview."""
    offload_status: dict[str, OffloadStatus]
    """For the patterns with the most matches, by hash."""
    diagnostics: Diagnostics


def bucket_ns_of(bucket_size: str) -> int:
    seconds = parse_duration(bucket_size)
    if not 0.001 <= seconds <= LONGEST_BUCKET_SECONDS:
        raise LinestampError("bucket_size is between a millisecond and ten years")
    return round(seconds * 1000) * 10**6


def largest(counts: Counter[str]) -> dict[str, int]:
    """Largest first, with those past the limit summed."""
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    named = dict(ranked[: limits.NAMED_GROUPS])
    if rest := sum(count for _, count in ranked[limits.NAMED_GROUPS :]):
        named[OTHER] = named.get(OTHER, 0) + rest
    return named


class Retriever:
    """One call of a tool."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._started = time.perf_counter()
        self._pattern: str | None = None
        self.warnings: list[str] = []

    def scope(
        self, search: str | None, pattern_hash: str | None, label: str | None, target: str | None
    ) -> AllOf:
        given = {"search": search, "pattern_hash": pattern_hash, "pattern": label}
        named = [(name, value) for name, value in given.items() if value and value.strip()]
        self.warnings += [f"{name} is ignored, since {named[0][0]} is given." for name, _ in named[1:]]
        parts = [self._expression(*named[0])] if named else []
        if target:
            parts.insert(
                0, Test(Comparison.PREFIX, Field(Source.SERVICE), target.encode(errors="surrogateescape"))
            )
        return AllOf(tuple(parts))

    def _expression(self, argument: str, value: str) -> Expression:
        if argument == "search":
            return parse(value)
        self._pattern = value.strip()
        if argument == "pattern":
            self._pattern = Catalog(self._settings).resolve(self._pattern)
        elif not is_hash(self._pattern):
            raise LinestampError(
                f"{value[:80]!r} is not a pattern hash: 11 letters and digits. A label goes in `pattern`."
            )
        return Test(Comparison.EQUALS, Field(Source.PATTERN), self._pattern.encode())

    def query(
        self,
        window: tuple[int, int],
        scope: AllOf,
        filters: tuple[str, ...],
        bucket_ns: int,
        group_by: Field | None,
    ) -> Query:
        if filters:
            Filters(filters)  # a wrong filter is an error even where nothing is read
        return Query(
            start_ns=window[0],
            end_ns=window[1],
            expression=scope,
            message_keys=self._settings.message_keys,
            filters=filters,
            bucket_ns=bucket_ns,
            group_by=group_by,
            budget_bytes=None if scope.operands else limits.UNSCOPED_SCAN_BYTES,
        )

    def run(
        self, query: Query, preview: Preview, results_prefix: str | None, debug: bool
    ) -> tuple[Retrieval, ResultFiles | None]:
        settings = self._settings
        folder = settings.archive or str(settings.state)
        if "://" not in folder and not Path(folder).is_dir():
            raise NotConfigured(
                f"There is no archive at {settings.archive_location}.",
                "Give the sidecar's `archive` or `state`, or keep a replay with `replay --state`.",
            )
        # Looked at first: what leaves the spool during the query may have missed the listing.
        self._spooled = waiting(settings.state, "archive")

        async def retrieve() -> tuple[Retrieval, ResultFiles | None]:
            async with open_store(settings) as store:
                results = ResultFiles(store, results_prefix) if results_prefix else None
                retrieval = Retrieval(store, query, preview, results, PROGRESS.get(), debug)
                await retrieval.run()
                return retrieval, results

        with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
            return runner.run(retrieve())

    def account[RetrievedT: Retrieved](
        self, kind: type[RetrievedT], query: Query, retrieval: Retrieval, **own: Any
    ) -> RetrievedT:
        rollups = retrieval.rollups
        gaps = self._gaps(retrieval.diagnostics)
        self.warnings += gaps
        for index in retrieval.diagnostics.unusable_indexes[:1]:
            self.warnings.append(
                f"The index {index.key} was not used, and its object was scanned: {index.reason}."
            )
        if retrieval.throws:
            self.warnings.append(
                f"A filter threw on {retrieval.throws:,} events, which count as not matching. "
                f"One error: {retrieval.first_throw}"
            )
        return kind(
            status="partial" if gaps else "ok" if rollups.total else "empty",
            from_=iso(query.start_ns / 1e9),
            to=iso(query.end_ns / 1e9),
            events_matched=rollups.total,
            partial_results=bool(gaps),
            by_severity={Level(level).name: count for level, count in rollups.by_severity.most_common()},
            by_service=largest(rollups.by_service),
            by_day={iso(day * DAY_SECONDS)[:10]: count for day, count in sorted(rollups.by_day.items())},
            rollup_basis="events_read" if gaps else "all_matches",
            offload_status=self._offload_status(rollups),
            diagnostics=retrieval.diagnostics,
            wall_time_ms=round((time.perf_counter() - self._started) * 1000),
            **own,
        )

    def _gaps(self, diagnostics: Diagnostics) -> list[str]:
        gaps = [f"Could not read all of {each.key}: {each.reason}." for each in diagnostics.unreadable[:5]]
        if more := diagnostics.objects_unreadable - len(gaps):
            gaps.append(f"{more:,} more objects could not be read in full; see diagnostics.unreadable.")
        if diagnostics.objects_past_budget:
            gaps.append(
                f"With no search, pattern or target, a query reads {size_text(limits.UNSCOPED_SCAN_BYTES)}. "
                f"The latest {diagnostics.objects_past_budget:,} objects were not read; narrow the query."
            )
        if self._spooled.bytes and self._spooled.since:
            gaps.append(
                f"{size_text(self._spooled.bytes)} of events, from {iso(int(self._spooled.since))} on, "
                "are still in the spool and were not searched."
            )
        return gaps

    def _offload_status(self, rollups: Rollups) -> dict[str, OffloadStatus]:
        events: Counter[str] = Counter({self._pattern: 0} if self._pattern else {})
        services: dict[str, str] = {}
        for (value, service), count in rollups.by_pattern.most_common():
            events[text := hash_text(value)] += count
            services.setdefault(text, service)
        top = events.most_common(limits.NAMED_PATTERNS)
        try:
            status = None if self._settings.rules else read_status(self._settings.state)
            path = self._settings.rules or (status and status.rules_path)
            if path:
                rules = load_rules(Path(path))
        except LinestampError as error:
            self.warnings.append(f"offload_status is unknown: {error}")
            path = None
        if not path:
            return {pattern: OffloadStatus(count, "unknown", None) for pattern, count in top}
        now, statuses = datetime.now(UTC), {}
        for pattern, count in top:
            rule = rules.rule_for(pattern, services.get(pattern, ""), error=False, now=now)
            archives = rule is not None and rule.withholds and not rule.discards
            statuses[pattern] = OffloadStatus(count, rule.action.value if rule else "pass", archives)
        return statuses


def headline(data: Retrieved) -> str:
    diagnostics, count = data.diagnostics, data.events_matched
    found = (
        f"{count:,} archived event{'' if count == 1 else 's'} matched"
        if count
        else "No archived event matched"
    )
    if data.partial_results:
        found = f"Partial result: {found[0].lower()}{found[1:]}"
    if not diagnostics.objects_total:
        return f"{found}: the archive holds nothing from {data.from_} to {data.to}."
    read = f"{size_text(diagnostics.bytes_read)} of {size_text(diagnostics.bytes_total)}"
    return f"{found} from {data.from_} to {data.to}, reading {read}."
