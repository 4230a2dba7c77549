"""`linestamp deps`."""

from linestamp.cli.terminal import print_table
from linestamp.cli.tool import tool_command
from linestamp.cli.tool_output import say
from linestamp.insight.dependency_check import Dependencies, dependency_check
from linestamp.insight.envelope import Envelope


def show(envelope: Envelope[Dependencies]) -> None:
    data = envelope.data
    for title, found in (
        ("refers to it", data.references),
        ("similar, but would not match it", data.similar),
    ):
        if found:
            print_table(
                [title, "by", "~text"], ((f"{one.file}:{one.line}", one.by, one.excerpt) for one in found)
            )
    if data.script:
        say(f"\n{data.script.rstrip()}")


deps = tool_command(
    dependency_check,
    show,
    settings=("library", "state", "dashboards"),
    example="linestamp deps 4Kjc7PHLWqY --library app.lib --paths grafana/ --paths alerts/",
)
