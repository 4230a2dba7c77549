"""`linestamp investigate`."""

from collections.abc import Callable, Sequence

from linestamp.cli.terminal import print_table
from linestamp.cli.tool import HISTORY_SETTINGS, tool_command
from linestamp.insight import investigate as tool
from linestamp.insight.envelope import Envelope
from linestamp.insight.incident.findings import Finding, Investigation


def show(envelope: Envelope[Investigation]) -> None:
    data = envelope.data
    _table(
        "Moved first",
        data.chain,
        [">lead", ">confidence"],
        lambda one: (f"{one.lead_seconds}s", f"{one.confidence:.2f}"),
    )
    _table("Moved with it or after", data.moved_with, [">later by"], lambda one: (f"{-one.lead_seconds}s",))
    _table("Drifting with it", data.drifting, [">correlation"], lambda one: (f"{one.correlation:+.2f}",))
    _table("Rare or new", data.emerging, [">an hour"], lambda one: (f"{one.events_per_hour:g}",))


def _table[FindingT: Finding](
    title: str, findings: Sequence[FindingT], headers: list[str], cells: Callable[[FindingT], tuple[str, ...]]
) -> None:
    if findings:
        print(f"\n{title}:")
        print_table(
            ["hash", "~pattern", "~service", "level", "rate", *headers],
            (
                (one.pattern_hash, one.pattern, one.service, one.severity, one.change.in_words, *cells(one))
                for one in findings
            ),
        )


investigate = tool_command(
    tool.investigate, show, settings=HISTORY_SETTINGS, example="linestamp investigate checkout --from now-2h"
)
