"""Builds a library from folders, files and archives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from linestamp_symbols.assign import make_library
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.inputs.folders import Inputs
from linestamp_symbols.inputs.selection import Kind, Selection, Skip
from linestamp_symbols.jvm.scan import Outline
from linestamp_symbols.library import Library
from linestamp_symbols.lineage.context import sketch_lines
from linestamp_symbols.model import Site
from linestamp_symbols.source.extract import Scan, link, parse_wrappers
from linestamp_symbols.workers import scan_all


class Build(Struct, frozen=True):
    library: Library
    source_files: int
    source_lines: int
    classes: int
    archives: int
    skipped: dict[Skip, list[str]]
    problems: list[str]
    """Each names a file that could not be read, or only in part, and the cause."""


def build(
    paths: Sequence[Path],
    *,
    name: str = "",
    wrappers: Sequence[str] = (),
    previous: Library | None = None,
    forget_retired: bool = False,
    include_tests: bool = False,
    exclude: Sequence[str] = (),
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, expected: None,
) -> Build:
    """More than one job starts processes, which import the caller's main module."""
    parse_wrappers(wrappers)
    selection = Selection(include_tests, exclude)
    inputs = Inputs(paths, selection)
    scans: dict[Kind, list[Scan]] = {Kind.SOURCE: [], Kind.CLASS: []}
    texts: dict[str, bytes] = {}
    outlines: defaultdict[str, Outline] = defaultdict(dict)
    for done, (file, (result, outline)) in enumerate(scan_all(inputs, wrappers, jobs), 1):
        scans[file.kind].append(result)
        if result.problem:
            selection.problems.append(f"{file.where}: {result.problem}")
        if file.kind is Kind.SOURCE and texts.setdefault(file.file, file.data) != file.data:
            texts[file.file] = b""  # a site does not say which of two inputs it came from
        for line, used in outline.items():
            outlines[result.file][line] = max(used, outlines[result.file].get(line, b""))  # in any order
        progress(done, inputs.expected)
    if not any(scans.values()):
        raise SymbolsError(_nothing_to_read(paths, selection))

    sites = _with_context(link(scans[Kind.SOURCE], wrappers), lambda file: texts[file].splitlines())
    # Classes compiled from the source beside them are the same statements, not twins.
    in_source = {site.scope for site in sites}
    compiled = [site for site in link(scans[Kind.CLASS], wrappers) if site.scope not in in_source]
    sites += _with_context(compiled, lambda file: _as_lines(outlines[file]))
    return Build(
        library=make_library(sites, name, previous, forget_retired=forget_retired),
        source_files=len(scans[Kind.SOURCE]),
        source_lines=sum(each.lines for each in scans[Kind.SOURCE]),
        classes=len(scans[Kind.CLASS]),
        archives=inputs.archives,
        skipped=selection.skipped,
        problems=selection.problems,
    )


def _with_context(sites: list[Site], lines_of: Callable[[str], list[bytes]]) -> list[Site]:
    found = []
    for file, in_file in groupby(sites, lambda site: site.file):
        lines = lines_of(file)
        found += [replace(site, context=sketch_lines(lines, site.line, site.end_line)) for site in in_file]
    return found


def _as_lines(outline: Outline) -> list[bytes]:
    return [outline.get(number, b"") for number in range(1, max(outline, default=0) + 1)]


def _nothing_to_read(paths: Sequence[Path], selection: Selection) -> str:
    message = f"found no source, class files or archives to read in {', '.join(map(str, paths))}"
    skipped = Counter({reason: len(files) for reason, files in selection.skipped.items()})
    notes = [f"skipped {count} ({reason})" for reason, count in skipped.items()] + selection.problems[:3]
    if skipped[Skip.TESTS]:
        notes.append("--include-tests reads tests")
    return "; ".join([message, *notes])
