"""`linestamp top`."""

from linestamp.cli.terminal import print_table, sparkline
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.cli.tool_output import say
from linestamp.insight.envelope import Envelope
from linestamp.insight.top_patterns import Top, top_patterns
from linestamp.units import size_text


def show(envelope: Envelope[Top]) -> None:
    data = envelope.data
    if not data.patterns:
        return
    priced = any((one.cost or 0) >= 0.005 for one in data.patterns)
    columns = {
        "hash": [one.pattern_hash for one in data.patterns],
        "~pattern": [one.pattern for one in data.patterns],
        "~service": [one.service for one in data.patterns],
        "level": [one.severity.replace("UNKNOWN", "") for one in data.patterns],
        ">bytes": [size_text(one.bytes) for one in data.patterns],
        ">share": [f"{one.share_percent:.1f}%" for one in data.patterns],
        ">cost": [f"{one.cost or 0:,.2f}" if priced else "" for one in data.patterns],
        ">change": [
            str(one.change or "") if data.baseline or not all(row.new for row in data.patterns) else ""
            for one in data.patterns
        ],
        "trend": [sparkline(one.trend) for one in data.patterns],
        "action": [one.action for one in data.patterns],
        "~source": [(one.source or "").rpartition("/")[2] for one in data.patterns],
    }
    shown = {header: cells for header, cells in columns.items() if any(cells)}
    print_table(list(shown), zip(*shown.values(), strict=True))
    if data.baseline:
        say(f"Change is against {data.baseline.in_words}.")
    if envelope.truncated:
        say("--limit shows more.")


top = tool_command(
    top_patterns, show, settings=HISTORY_SETTINGS, example="linestamp top --from now-6h --severity ERROR"
)
