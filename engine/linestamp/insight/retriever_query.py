"""Get withheld events back."""

import os
import re
import time
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from linestamp import limits
from linestamp.archive.preview import Preview
from linestamp.archive.results import results_prefix
from linestamp.archive.rollups import Rollups
from linestamp.archive.store import Location, open_store
from linestamp.errors import LinestampError
from linestamp.insight import retriever as shared
from linestamp.insight.envelope import Action, Envelope, answer
from linestamp.insight.retriever_cursor import Cursor, question_of, read_cursor
from linestamp.insight.retriever_series import Point, points_of
from linestamp.insight.times import parse_window_ns
from linestamp.settings import Settings

TOOL = "retriever_query"
RESULT_TARGET = re.compile(r"[A-Za-z0-9_-]{1,128}")

Format = Literal["events", "count", "aggregated", "ephemeral_series"]


class RangeSeries(Struct):
    metric: dict[str, str]
    values: list[tuple[float, str]]


class QueryResult(shared.Retrieved, kw_only=True):
    format: Format
    query_id: str
    events_returned: int
    events_preview: list[dict[str, Any]]
    """The earliest matches, as archive lines."""
    truncated: bool
    worker_files: int
    """The files at `results_location`."""
    results_location: Location | None
    buckets: list[Point] | UnsetType = UNSET
    result_type: str | UnsetType = msgspec.field(default=UNSET, name="resultType")
    result: list[RangeSeries] | UnsetType = UNSET


def retriever_query(
    settings: Settings,
    *,
    from_: shared.From,
    to: shared.To = "now",
    search: shared.SearchText = None,
    pattern_hash: shared.PatternHash = None,
    pattern: shared.PatternLabel = None,
    filters: shared.FilterTexts = (),
    target: shared.Target = None,
    limit: Annotated[
        int, "Events in the preview. Counts cover every match.", Meta(ge=1, le=limits.PREVIEW_EVENTS)
    ] = 500,
    format: Annotated[
        Format, "Events, their count, counts by time bucket, or those in Prometheus's shape."
    ] = "events",
    bucket_size: shared.BucketSize = "5m",
    result_target: Annotated[
        str | None, "A name for the prefix that the full result is written under."
    ] = None,
    cursor: Annotated[
        str | None, "The next_cursor of the page before, with the same other arguments."
    ] = None,
    debug: shared.Debug = False,
) -> Envelope[QueryResult]:
    """Search the archive for events that rules withheld.

    Gives exact counts, a preview of the earliest matches, and the whole match set as JSONL files.
    """
    retriever = shared.Retriever(settings)
    if result_target is not None and not RESULT_TARGET.fullmatch(result_target):
        raise LinestampError("result_target takes up to 128 letters, digits, _ and -")
    scope = retriever.scope(search, pattern_hash, pattern, target)
    question = question_of(scope, filters, result_target)
    page, window = read_cursor(cursor, question) if cursor else (None, parse_window_ns(from_, to))
    bucket_ns = shared.bucket_ns_of(bucket_size) if format in ("aggregated", "ephemeral_series") else 0
    query = retriever.query(window, scope, filters, bucket_ns, None)

    query_id = (
        page.query_id if page else time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()) + os.urandom(6).hex()
    )
    prefix = results_prefix(result_target or "default", query_id)
    writes = not page and (format == "events" or result_target is not None)
    preview = Preview(limit if format == "events" else 0, page.after if page else None)
    retrieval, results = retriever.run(query, preview, prefix if writes else None, debug)

    files = page.files if page else results.files if results and not results.failure else 0
    if results and results.failure:
        retriever.warnings.append(f"The full result was not saved: {results.failure}.")
    lines, last = preview.finish()
    data = retriever.account(
        QueryResult,
        query,
        retrieval,
        format=format,
        query_id=query_id,
        events_returned=len(lines),
        events_preview=[_decoded(line) for line in lines],
        truncated=last is not None,
        worker_files=files,
        results_location=open_store(settings).locate(prefix) if files else None,
    )
    _add_series(data, retrieval.rollups, bucket_ns)

    next_cursor = last and Cursor(question, (str(window[0]), str(window[1])), query_id, files, last).text()
    asked = {"from": from_, "to": to, "search": search, "pattern_hash": pattern_hash, "pattern": pattern}
    asked_fully = {**asked, "filters": filters, "target": target}
    again = {name: value for name, value in asked_fully.items() if value not in (None, ())}
    actions = []
    if next_cursor:
        paging = {"limit": limit, "cursor": next_cursor} | (
            {"result_target": result_target} if result_target else {}
        )
        actions.append(Action(TOOL, again | paging, "The next page of events."))
        actions.append(Action("retriever_series", again, "When the matches happened."))
    return answer(
        TOOL,
        shared.headline(data),
        data,
        actions=actions,
        warnings=retriever.warnings,
        truncated=data.truncated,
        next_cursor=next_cursor,
    )


def _decoded(line: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except ValueError:  # only another writer can have left it
        return {"unreadable_line": line.decode(errors="replace")}


def _add_series(data: QueryResult, rollups: Rollups, bucket_ns: int) -> None:
    counts = {bucket: count for (_, bucket), count in rollups.points.items()}
    if data.format == "aggregated":
        data.buckets = points_of(counts, bucket_ns)
    elif data.format == "ephemeral_series":
        values = [(bucket * bucket_ns / 1e9, str(count)) for bucket, count in sorted(counts.items())]
        data.result_type = "matrix"
        data.result = [RangeSeries({"__name__": "linestamp_archive_events"}, values)] if values else []
