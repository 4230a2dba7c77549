"""`linestamp lookup`."""

from linestamp.cli.terminal import print_table, printable
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.insight.envelope import Envelope
from linestamp.insight.event_lookup import Lookup, event_lookup
from linestamp.units import size_text


def show(envelope: Envelope[Lookup]) -> None:
    data = envelope.data
    if data.template:
        print("Text:", printable(data.template))
    if data.candidates:
        rows = ((one.pattern_hash, one.pattern, one.source) for one in data.candidates)
        print_table(["could be", "~pattern", "~source"], rows)
    if data.services:
        print_table(
            ["~service", "level", ">events", ">bytes", ">sent on", "action"],
            (
                (
                    one.service,
                    one.severity,
                    f"{one.events:,}",
                    size_text(one.bytes),
                    size_text(one.emitted_bytes),
                    one.action,
                )
                for one in data.services
            ),
        )


lookup = tool_command(
    event_lookup, show, settings=HISTORY_SETTINGS, example="linestamp lookup 'INFO cart 81 emptied'"
)
