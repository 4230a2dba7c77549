"""`linestamp symbols build`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from linestamp.cli.symbols_diff import count_changes, describe_changes
from linestamp.cli.terminal import printable, progress, warn
from linestamp.cli.tool_output import print_json
from linestamp.cores import usable_cores
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Data, answer
from linestamp_symbols import library
from linestamp_symbols.lineage.diff import diff
lazy from linestamp_symbols.build import build as build_library

_PROBLEMS_SHOWN = 10


class Built(Data, kw_only=True):
    library: str
    version: str
    generation: int
    statements: int
    retired: int
    by_language: dict[str, int]
    source_files: int
    source_lines: int
    classes: int
    archives: int
    skipped: dict[str, list[str]]
    problems: list[str]
    changes: dict[str, int] | None


def build(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Folders, source files, jars, wars, wheels, zips or tarballs."),
    ],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="LIB", help="The library to write.")],
    previous: Annotated[
        Path | None, typer.Option(metavar="LIB", help="The last release's library: its hashes carry over.")
    ] = None,
    name: Annotated[str, typer.Option(help="The service. It goes into every new hash and label.")] = "",
    wrapper: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:ARG][:LEVEL]", help="A function of yours that logs. Repeatable."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Files or folders to leave out. Repeatable.")
    ] = None,
    include_tests: Annotated[bool, typer.Option("--include-tests", help="Read tests too.")] = False,
    forget_retired: Annotated[
        bool, typer.Option("--forget-retired", help="Drop the wordings that --previous had already retired.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a file can't be read whole.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes to use. Default: one per core.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the summary as JSON, every file named.")
    ] = False,
) -> None:
    """Find the logging statements in source or bytecode, and give each a lasting hash.

    \b
    Example:
      linestamp symbols build src/ lib/client.jar --name cart --previous v1.lib --out v2.lib
    """
    if out.is_dir() or (out.is_file() and out.stat().st_size and not library.is_library(out)):
        raise LinestampError(f"--out {out} is not a library, so it is left alone; name the file to write")
    earlier = library.load(previous) if previous else None
    with progress("Reading", None) as update:
        result = build_library(
            paths,
            name=printable(name),
            wrappers=wrapper or (),
            previous=earlier,
            forget_retired=forget_retired,
            include_tests=include_tests,
            exclude=exclude or (),
            jobs=jobs or usable_cores(),
            progress=update,
        )
    if strict and result.problems:
        raise LinestampError("\n".join(["with --strict, these faults stop the build:", *result.problems]))
    saved = library.save(result.library, out)
    live = [each for each in saved.statements if not each.retired]
    built = Built(
        status="partial" if result.problems else "ok" if live else "empty",
        library=printable(str(out)),
        version=saved.version,
        generation=saved.generation,
        statements=len(live),
        retired=len(saved.statements) - len(live),
        by_language=dict(Counter(each.site.language for each in live).most_common()),
        source_files=result.source_files,
        source_lines=result.source_lines,
        classes=result.classes,
        archives=result.archives,
        skipped={str(reason): files for reason, files in result.skipped.items()},
        problems=result.problems,
        changes=count_changes(diff(earlier, saved)) if earlier else None,
    )
    headline = f"Wrote {built.library}: {built.statements:,} statements, version {built.version}."
    if as_json:
        print_json(answer("symbols_build", headline, built, warnings=_warnings(built)))
    else:
        _print_summary(headline, built)


def _warnings(built: Built) -> list[str]:
    warnings = built.problems[:_PROBLEMS_SHOWN]
    if more := len(built.problems) - len(warnings):
        warnings.append(f"{more:,} more files were not read whole; --json names them all")
    if not built.statements:
        warnings.append("found no logging calls; if the code logs through its own function, use --wrapper")
    elif built.changes and built.changes["removed"] and built.changes["added"] == built.statements:
        warnings.append("no hash carried over; is --previous the library of this same code?")
    return warnings


def _print_summary(headline: str, built: Built) -> None:
    amounts = {
        "source files": built.source_files,
        "lines": built.source_lines,
        "classes": built.classes,
        "archives": built.archives,
    }
    rows = {
        "Found": ", ".join(f"{count:,} in {language}" for language, count in built.by_language.items()),
        "Read": ", ".join(f"{what}: {count:,}" for what, count in amounts.items() if count),
        "Skipped": ", ".join(f"{why}: {len(files):,} ({files[0]})" for why, files in built.skipped.items()),
        "Changes": describe_changes(built.changes) if built.changes else "",
        "Retired": f"{built.retired:,}, still matched" if built.retired else "",
    }
    print(headline, *(f"  {title:<8} {printable(text)}" for title, text in rows.items() if text), sep="\n")
    sys.stdout.flush()
    warn(_warnings(built))
