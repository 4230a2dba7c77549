"""Write to a terminal. Text from logs stays text: it can be neither an escape sequence nor markup."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

lazy from rich import box
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress
lazy from rich.table import Table
lazy from rich.text import Text

from linestamp.pipes import widen_pipe

# Control characters, bidirectional overrides, and surrogates that stand for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BARS = "▁▂▃▄▅▆▇█"
_PIPE_WIDTH = 200


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print("warning:", printable(warning), file=sys.stderr)


def binary_stdout() -> BinaryIO:
    """Buffered even under PYTHONUNBUFFERED, where each line is a system call and a write may be cut short."""
    widen_pipe(sys.stdout.fileno())
    return open(sys.stdout.fileno(), "wb", 1 << 16, closefd=False)


def sparkline(values: Sequence[float]) -> str:
    peak = max(values, default=0) or 1
    return "".join(_BARS[max(0, round(value / peak * (len(_BARS) - 1)))] for value in values)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A header that starts with `>` aligns right. One that starts with `~` is cut where room is short."""
    console = Console(width=shutil.get_terminal_size((_PIPE_WIDTH, 24)).columns)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        justify_right = header.startswith(">")
        table.add_column(
            header.lstrip(">~"),
            justify="right" if justify_right else "left",
            no_wrap=not header.startswith("~"),
        )
    for row in rows:
        table.add_row(*(Text(printable(str(cell)), no_wrap=True, overflow="ellipsis") for cell in row))
    console.print(table)


@contextmanager
def progress(description: str, total: float | None) -> Iterator[Callable[..., None]]:
    """Yields `update(completed, total=None)`. The bar shows only where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda completed, total=None: None
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(description)), total=total)
        yield lambda completed, total=None: bar.update(task, completed=completed, total=total)
