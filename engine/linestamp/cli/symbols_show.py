"""`linestamp symbols show`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from linestamp.cli.options import with_settings
from linestamp.cli.terminal import print_table, printable
from linestamp.cli.tool_output import print_json
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Data, answer
from linestamp.settings import Settings
from linestamp_symbols.library import load_all
from linestamp_symbols.model import Statement

AsJson = Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")]

_SHOWN_IN_FULL = 3
_WORD = re.compile(r"\w+")


class Shown(msgspec.Struct):
    pattern_hash: str
    pattern: str
    texts: list[str]
    """With `{}` for each hole."""
    level: str
    scope: str
    function: str
    logger: str
    file: str
    line: int
    language: str
    name: str
    retired: bool

    @property
    def source(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def text(self) -> str:
        return " | ".join(self.texts)


class Found(Data, kw_only=True):
    version: str
    generation: int
    matched: int
    statements: list[Shown]


def shown(statement: Statement) -> Shown:
    site = statement.site
    texts = ["{}".join(wording.fragments) for wording in site.wordings]
    place = (site.scope, site.function, site.logger, site.file, site.line, site.language)
    return Shown(
        statement.pattern_hash,
        statement.pattern,
        texts,
        site.level.name,
        *place,
        statement.name,
        statement.retired,
    )


@with_settings("library")
def show(
    settings: Settings,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="LIB|QUERY",
            help="Libraries, then a hash, label, file:line, or part of a statement's text.",
        ),
    ] = None,
    limit: Annotated[int, typer.Option(min=0, help="Show at most this many. Default: all.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Find statements by hash, label, place or text. With no query, list them all.

    \b
    Example:
      linestamp symbols show app.lib "cache miss"
    """
    paths, query = _libraries_and_query(arguments or [], [str(each) for each in settings.library])
    library = load_all(paths)
    matches = _search(library.statements, query.strip())
    statements = [shown(each) for each in matches[: limit or None]]
    live = sum(not each.retired for each in library.statements)
    headline = f"{live:,} statements, version {library.version}, generation {library.generation}."
    if query:
        headline = f"{len(matches):,} found for {query!r} among {headline}"
    if as_json:
        found = Found(
            status="ok" if matches else "empty",
            version=library.version,
            generation=library.generation,
            matched=len(matches),
            statements=statements,
        )
        print_json(answer("symbols_show", headline, found, truncated=len(statements) < len(matches)))
        return
    print(printable(headline))
    if len(statements) <= _SHOWN_IN_FULL:
        for statement in statements:
            _print_in_full(statement)
    elif sys.stdout.isatty():
        print_table(["Hash", "Level", "~Source", "~Text"], map(_row, statements))
    else:
        sys.stdout.writelines("\t".join(map(printable, _row(each))) + "\n" for each in statements)
    if query and not matches:
        print("For a whole log line, use `linestamp explain`.")


def _libraries_and_query(arguments: list[str], configured: list[str]) -> tuple[list[str], str]:
    paths, query = arguments, ""
    if arguments and (configured or len(arguments) > 1) and not _is_file(arguments[-1]):
        *paths, query = arguments
    if not (paths or configured):
        raise LinestampError("name a library: linestamp symbols show LIB [QUERY]")
    return paths or configured, query


def _is_file(argument: str) -> bool:
    try:
        return Path(argument).is_file()
    except OSError:  # too long for a file name
        return False


def _search(statements: tuple[Statement, ...], query: str) -> list[Statement]:
    """The first way of reading the query that finds anything."""
    needle = query.casefold()
    words = _WORD.findall(needle)
    file, _, line = query.rpartition(":")

    def text(statement: Statement) -> str:
        return "\n".join("{}".join(each.fragments) for each in statement.site.wordings).casefold()

    def is_at(statement: Statement) -> bool:
        site = statement.site
        return f"/{site.file}".endswith(f"/{file}") and site.line <= int(line) <= site.end_line

    def has_words(statement: Statement) -> bool:
        site = statement.site
        everything = (
            f"{text(statement)} {site.scope} {site.function} {site.file} {statement.pattern}".casefold()
        )
        return bool(words) and all(word in everything for word in words)

    return (
        [each for each in statements if query in (each.pattern_hash, each.pattern)]
        or [each for each in statements if line.isdecimal() and len(line) < 10 and is_at(each)]
        or [each for each in statements if needle in text(each)]
        or list(filter(has_words, statements))
    )


def _row(statement: Shown) -> list[str]:
    note = " (retired)" if statement.retired else ""
    return [statement.pattern_hash, statement.level, statement.source + note, statement.text]


def _print_in_full(statement: Shown) -> None:
    print(f"\n{statement.pattern_hash}  {printable(statement.pattern)}" + "  (retired)" * statement.retired)
    rows = [("text", text) for text in statement.texts]
    rows += [
        (key, getattr(statement, key)) for key in ("level", "source", "scope", "function", "logger", "name")
    ]
    for title, value in rows:
        if value:
            print(f"  {title:<9} {printable(value)}")
