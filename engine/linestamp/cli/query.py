"""`linestamp query`."""

from typing import Any

import msgspec

from linestamp.cli.archive_output import SETTINGS, show_debug, show_points, with_progress
from linestamp.cli.terminal import print_table, printable
from linestamp.cli.tool import tool_command
from linestamp.cli.tool_output import say
from linestamp.insight.envelope import Envelope
from linestamp.insight.retriever_query import QueryResult, retriever_query
from linestamp.settings import Settings


def _line(event: dict[str, Any]) -> str:
    record = event.get("record", event)
    texts = (record.get(key) for key in Settings().message_keys) if isinstance(record, dict) else ()
    text = next((text for text in texts if isinstance(text, str)), None)
    shown = msgspec.json.encode(record).decode() if text is None else text.rstrip("\r\n")
    moment = f"{event.get('time', '')[:23].rstrip('Z')}Z"
    return printable(f"{moment} {event.get('pattern_hash', '')} {event.get('service') or '-'}  {shown}")


def _show(envelope: Envelope[QueryResult]) -> None:
    data = envelope.data
    for event in data.events_preview:
        print(_line(event))
    show_points(data.buckets or [])
    if data.result:
        print(msgspec.json.encode({"resultType": data.result_type, "result": data.result}).decode())
    if data.format == "count" and data.events_matched:
        rollups = {"severity": data.by_severity, "service": data.by_service, "day": data.by_day}
        rows = [
            (by, value, f"{count:,}") for by, counts in rollups.items() for value, count in counts.items()
        ]
        print_table(["By", "~Value", ">Events"], rows)
    show_debug(data.diagnostics)
    if data.truncated:
        say(f"\nShown: {data.events_returned:,} of {data.events_matched:,}.")
    if data.results_location:
        say(f"Every match, as JSON lines: {data.results_location.uri}")


query = tool_command(
    with_progress(retriever_query),
    _show,
    settings=SETTINGS,
    example="""linestamp query --from now-1h --search 'includes(text, "ECONNREFUSED")'""",
)
