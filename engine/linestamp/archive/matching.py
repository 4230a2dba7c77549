"""The part of a query that runs on worker threads: from compressed bytes to counted matches."""

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from linestamp.archive.inflate import DamagedError, Inflater
from linestamp.archive.preview import Piece, Preview
from linestamp.archive.scanner import Scanner
from linestamp.cores import usable_cores
from linestamp.search.evaluator import Search
from linestamp.search.tree import Expression, Field
lazy from linestamp.archive.filters import Filters

THREADS = min(usable_cores(), 8)
# A step's matches are held until they are written, so a step is a few megabytes of lines.
PIECES_A_STEP = 32


class Query(Struct, frozen=True, kw_only=True):
    start_ns: int
    end_ns: int
    """Not included."""
    expression: Expression
    message_keys: tuple[str, ...]
    """For objects with no index. An index names those that its writer used."""
    filters: tuple[str, ...] = ()
    bucket_ns: int = 0
    group_by: Field | None = None
    budget_bytes: int | None = None


class Step(Struct):
    counts: list[tuple[int, str, int, int, int, str, int]]
    lines: bytes
    finished: bool
    damaged_lines: int
    throws: int
    first_throw: str


def pieces_of(
    key: str, offset: int, compressed: bytes | memoryview, inflater: Inflater, last: bool, troubles: list[str]
) -> Iterator[tuple[Piece, bytes]]:
    try:
        for number, lines in enumerate(inflater.feed(compressed, last=last)):
            yield (key, offset, number), lines
    except DamagedError as error:
        troubles.append(f"{error}, from byte {offset:,}")


def run_step(
    query: Query, search: Search, pieces: Iterator[tuple[Piece, bytes]], preview: Preview, keep: bool
) -> Step:
    scanner = Scanner(search, query.start_ns, query.end_ns, query.bucket_ns, query.group_by)
    filters = Filters(query.filters, THREADS) if query.filters else None
    taken = 0
    for piece, lines in islice(pieces, PIECES_A_STEP):
        taken += 1
        if filters:
            lines = filters.keep(scanner.describe(lines))
        if candidates := scanner.scan(lines, keep, *preview.wanted(piece)):
            preview.offer(piece, candidates)
    throws, first_throw = (filters.throws, filters.first_throw) if filters else (0, "")
    finished = taken < PIECES_A_STEP
    return Step(
        scanner.take_counts(), scanner.take_kept(), finished, scanner.damaged_lines, throws, first_throw
    )
