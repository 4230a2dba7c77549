"""Builds a library from folders, files and archives."""

import multiprocessing
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, groupby, islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from linestamp_symbols.assign import make_library
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.inputs.archives import CodeFile
from linestamp_symbols.inputs.folders import Inputs
from linestamp_symbols.inputs.selection import Kind, Selection, Skip
from linestamp_symbols.jvm.scan import scan_class
from linestamp_symbols.library import Library
from linestamp_symbols.lineage.context import sketch_lines
from linestamp_symbols.model import Site
from linestamp_symbols.source.extract import Scan, link, parse_wrappers, scan

_BATCH_BYTES = 256 << 10
# Below this many batches, starting the workers takes longer than the work.
_BATCHES_WORTH_A_POOL = 6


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
    for done, (file, result) in enumerate(_scan_all(inputs, wrappers, jobs), 1):
        scans[file.kind].append(result)
        if result.problem:
            selection.problems.append(f"{file.where}: {result.problem}")
        if file.kind is Kind.SOURCE and texts.setdefault(file.file, file.data) != file.data:
            texts[file.file] = b""  # a site does not say which of two inputs it came from
        progress(done, inputs.expected)
    if not any(scans.values()):
        raise SymbolsError(_nothing_to_read(paths, selection))

    sites = list(_with_context(link(scans[Kind.SOURCE], wrappers), texts))
    # Classes compiled from the source beside them are the same statements, not twins.
    in_source = {site.scope for site in sites}
    sites += [site for site in link(scans[Kind.CLASS], wrappers) if site.scope not in in_source]
    return Build(
        library=make_library(sites, name, previous, forget_retired=forget_retired),
        source_files=len(scans[Kind.SOURCE]),
        source_lines=sum(each.lines for each in scans[Kind.SOURCE]),
        classes=len(scans[Kind.CLASS]),
        archives=inputs.archives,
        skipped=selection.skipped,
        problems=selection.problems,
    )


def _scan_all(
    files: Iterable[CodeFile], wrappers: Sequence[str], jobs: int
) -> Iterator[tuple[CodeFile, Scan]]:
    """In the order of `files`, reading only a few batches ahead of the workers."""
    batches = _batches(files)
    first = list(islice(batches, _BATCHES_WORTH_A_POOL))
    if jobs <= 1 or len(first) < _BATCHES_WORTH_A_POOL:
        for batch in chain(first, batches):
            yield from zip(batch, _scan_batch(batch, wrappers), strict=True)
        return
    waiting: deque[tuple[list[CodeFile], Future[list[Scan]]]] = deque()

    def finish_oldest() -> Iterator[tuple[CodeFile, Scan]]:
        results = waiting[0][1].result()
        return zip(waiting.popleft()[0], results, strict=True)

    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        for batch in chain(first, batches):
            waiting.append((batch, pool.submit(_scan_batch, batch, wrappers)))
            if len(waiting) > 8 * jobs:
                yield from finish_oldest()
        while waiting:
            yield from finish_oldest()
    except BrokenProcessPool:
        near = f" near {waiting[0][0][0].where}" if waiting else ""
        raise SymbolsError(f"a worker process died{near}; if memory ran out, try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(files: Iterable[CodeFile]) -> Iterator[list[CodeFile]]:
    batch: list[CodeFile] = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(file.data)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _scan_batch(batch: list[CodeFile], wrappers: Sequence[str]) -> list[Scan]:
    return [
        scan(file.file, file.module, file.data, wrappers)
        if file.kind is Kind.SOURCE
        else scan_class(file.data, wrappers)
        for file in batch
    ]


def _with_context(sites: list[Site], texts: dict[str, bytes]) -> Iterator[Site]:
    for file, in_file in groupby(sites, lambda site: site.file):
        lines = texts.get(file, b"").split(b"\n")
        for site in in_file:
            yield replace(site, context=sketch_lines(lines, site.line, site.end_line))


def _nothing_to_read(paths: Sequence[Path], selection: Selection) -> str:
    message = f"found no source, class files or archives to read in {', '.join(map(str, paths))}"
    skipped = Counter({reason: len(files) for reason, files in selection.skipped.items()})
    notes = [f"skipped {count} ({reason})" for reason, count in skipped.items()] + selection.problems[:3]
    if skipped[Skip.TESTS]:
        notes.append("--include-tests reads tests")
    return "; ".join([message, *notes])
