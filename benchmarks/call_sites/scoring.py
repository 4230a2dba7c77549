"""Stamps lines whose call site is hidden, and compares each hash with the statement at that call site."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from linestamp import Stamper
from linestamp_symbols.library import load
from linestamp_symbols.model import Statement

# Keeps one busy statement from deciding the score.
_LINES_PER_CALL_SITE = 100


class Printed(NamedTuple):
    file: str
    """As much of the path as the logger gave."""
    line: int
    text: str
    """The first line of the event, in the program's usual layout, without the call site."""


@dataclass
class Score:
    right: list[Printed] = field(default_factory=list)
    twin: list[Printed] = field(default_factory=list)
    """Given a statement with the same text and level, and the same logger where the line shows one."""
    wrong: list[tuple[Printed, Statement]] = field(default_factory=list)
    unmatched: list[Printed] = field(default_factory=list)
    absent: list[Printed] = field(default_factory=list)
    """The library has no statement at the call site, as when it only passes on a text made elsewhere."""

    @property
    def judged(self) -> int:
        return len(self.right) + len(self.twin) + len(self.wrong) + len(self.unmatched)

    @property
    def right_percent(self) -> float:
        return 100 * (len(self.right) + len(self.twin)) / self.judged

    @property
    def wrong_percent(self) -> float:
        return 100 * len(self.wrong) / self.judged

    @property
    def statements(self) -> int:
        judged = (*self.right, *self.twin, *self.unmatched, *(line for line, _ in self.wrong))
        return len({line[:2] for line in judged})

    def misses(self) -> list[str]:
        """One example for each call site."""
        cases = [("unmatched", line) for line in self.unmatched]
        cases += [(f"given {got.site.file}:{got.site.line}", line) for line, got in self.wrong]
        examples = {(line.file, line.line, fault): line.text for fault, line in cases}
        return [f"{file}:{line} {fault}: {text[:300]}" for (file, line, fault), text in examples.items()]


def score(printed: Sequence[Printed], library: Path, *, shows_logger: bool) -> Score:
    by_file = defaultdict(list)
    for statement in load(library).statements:
        by_file[PurePosixPath(statement.site.file).name].append(statement)
    result, stamper = Score(), Stamper(library)
    for line in _thinned(printed):
        truth = [each for each in by_file[PurePosixPath(line.file).name] if _is_at(each, line)]
        got = stamper.stamp(line.text).statement
        if not truth:
            result.absent.append(line)
        elif got is None:
            result.unmatched.append(line)
        elif got in truth:
            result.right.append(line)
        elif any(_indistinguishable(got, each, line if shows_logger else None) for each in truth):
            result.twin.append(line)
        else:
            result.wrong.append((line, got))
    return result


def _thinned(printed: Sequence[Printed]) -> Iterator[Printed]:
    counts: Counter[tuple[str, int]] = Counter()
    for line in printed:
        counts[line.file, line.line] += 1
        if counts[line.file, line.line] <= _LINES_PER_CALL_SITE:
            yield line


def _is_at(statement: Statement, line: Printed) -> bool:
    shorter, longer = sorted((f"/{statement.site.file}", f"/{line.file}"), key=len)
    return longer.endswith(shorter) and statement.site.line <= line.line <= statement.site.end_line


def _indistinguishable(one: Statement, other: Statement, with_logger: Printed | None) -> bool:
    a, b = one.site, other.site
    same_text = not {each.fragments for each in a.wordings}.isdisjoint(each.fragments for each in b.wordings)
    logger = a.logger or a.scope
    same_logger = (
        with_logger is None
        or a.file == b.file
        or logger == (b.logger or b.scope)
        or f" {logger} " in with_logger.text
    )
    return same_text and same_logger and (a.level == b.level or not a.level or not b.level)
