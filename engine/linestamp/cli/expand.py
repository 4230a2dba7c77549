"""`linestamp expand`."""

import asyncio
import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from linestamp.archive.store import open_store
from linestamp.archive.templates import get_template
from linestamp.cli.options import with_settings
from linestamp.cli.terminal import binary_stdout
from linestamp.errors import LinestampError
from linestamp.replay.files import LogFile, find_files
from linestamp.rules.expand import Expander, Lookup
from linestamp.rules.template_files import find_template
from linestamp.settings import Settings


@with_settings("state", "archive", "message_keys", "stamp_field")
def expand(
    files: Annotated[list[Path] | None, typer.Argument(help="JSON lines. Default: standard input.")] = None,
    *,
    settings: Settings,
) -> None:
    """Restore compacted lines, byte for byte. Other lines are copied, and template records left out.

    Templates come from the input, the state folder or the archive. A line whose template is in none of
    them is copied as it is, and the command then fails.

    \b
    Example:
      linestamp expand export.jsonl --archive s3://logs/linestamp > original.jsonl
    """
    found = find_files(files or [])
    with binary_stdout() as out, _archive_lookup(settings) as in_archive:
        expander = Expander(settings, [partial(find_template, settings.state), in_archive])
        out.writelines(expander.expand(line for file in found for line in _lines(file, out.flush)))
    if expander.failures:
        remedy = f"Looked in {settings.state} (--state) and {settings.archive_location} (--archive)."
        summary = f"{expander.failures:,} line(s) could not be expanded and were copied as they are:"
        raise LinestampError("\n".join([summary, *expander.faults, remedy]))


def _lines(file: LogFile, before_waiting: Callable[[], None]) -> Iterator[bytes]:
    unfinished: list[bytes] = []
    for number, block in enumerate(file.blocks(promptly=file.size is None)):
        whole, newline, rest = (block if number else block.removeprefix(codecs.BOM_UTF8)).rpartition(b"\n")
        if newline:
            yield from io.BytesIO(b"".join([*unfinished, whole, newline]))
            unfinished = []
            before_waiting()
        unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last + b"\n"


@contextmanager
def _archive_lookup(settings: Settings) -> Iterator[Lookup]:
    store = open_store(settings)
    with asyncio.Runner() as runner:
        try:
            yield lambda template_id: runner.run(get_template(store, template_id))
        finally:
            runner.run(store.close())
