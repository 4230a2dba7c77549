"""Scans files, in other processes where there are enough to pay for starting them."""

import multiprocessing
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice

from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.inputs.archives import CodeFile
from linestamp_symbols.inputs.selection import Kind
from linestamp_symbols.jvm.scan import Outline, scan_class
from linestamp_symbols.source.extract import Scan, scan

Scanned = tuple[Scan, Outline]

_BATCH_BYTES = 256 << 10
# Below this many batches, starting the workers takes longer than the work.
_BATCHES_WORTH_A_POOL = 6


def scan_all(
    files: Iterable[CodeFile], wrappers: Sequence[str], jobs: int
) -> Iterator[tuple[CodeFile, Scanned]]:
    """In the order of `files`, reading only a few batches ahead of the workers."""
    batches = _batches(files)
    first = list(islice(batches, _BATCHES_WORTH_A_POOL))
    if jobs <= 1 or len(first) < _BATCHES_WORTH_A_POOL:
        for batch in chain(first, batches):
            yield from zip(batch, _scan_batch(batch, wrappers), strict=True)
        return
    waiting: deque[tuple[list[CodeFile], Future[list[Scanned]]]] = deque()

    def finish_oldest() -> Iterator[tuple[CodeFile, Scanned]]:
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


def _scan_batch(batch: list[CodeFile], wrappers: Sequence[str]) -> list[Scanned]:
    return [
        (scan(file.file, file.module, file.data), {})
        if file.kind is Kind.SOURCE
        else scan_class(file.data, wrappers)
        for file in batch
    ]
