"""What `query` and `series` share: a progress bar, and counts over time."""

import functools
from typing import Any

from linestamp.archive.diagnostics import Diagnostics
from linestamp.cli.terminal import print_table, printable, progress
from linestamp.insight.envelope import Data, Envelope
from linestamp.insight.retriever import PROGRESS
from linestamp.insight.retriever_series import Point
from linestamp.insight.signature import Tool

SETTINGS = ("archive", "state", "library", "rules", "message_keys")
BAR_CHARS = 40


def with_progress(tool: Tool) -> Tool:
    @functools.wraps(tool)
    def run(*settings: Any, **arguments: Any) -> Envelope[Data]:
        with progress("Searching the archive", None) as update:
            token = PROGRESS.set(update)
            try:
                return tool(*settings, **arguments)
            finally:
                PROGRESS.reset(token)

    return run


def show_points(points: list[Point]) -> None:
    if points:
        peak = max(point.count for point in points)
        rows = [
            (point.time, f"{point.count:,}", "█" * -(-point.count * BAR_CHARS // peak)) for point in points
        ]
        print_table(["From", ">Events", ""], rows)


def show_debug(diagnostics: Diagnostics) -> None:
    for entry in diagnostics.debug or ():
        print(printable(" ".join(f"{name}={value}" for name, value in entry.items())))
