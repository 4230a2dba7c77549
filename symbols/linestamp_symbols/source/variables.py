"""The local variables on one path through a function."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from linestamp_symbols.source import limits
from linestamp_symbols.source.values import HOLE, TEXT, Guard, Items, Value, either, join

_WRITE = re.compile(
    rb"(?<![\w$])(\$?\w++)\s*+(?:(?P<append>[+.]=|<<|\.(?:[aA]ppend|push|Write|add|concat))|(?:\|\||\?\?)?=(?!=))"
    rb"|(?:cat|printf|write!)\(&?(?:mut )?(?P<buffer>\w+)"
)


class Writes:
    """Where each name seems to be assigned or appended to: a look ahead for loops and closures."""

    def __init__(self, source: bytes) -> None:
        self._source = source

    @cached_property
    def _positions(self) -> dict[tuple[str, bool], list[int]]:
        positions = defaultdict(list)
        for match in _WRITE.finditer(self._source):
            appends = bool(match["append"] or match["buffer"])
            positions[(match[1] or match["buffer"]).decode(), appends].append(match.start())
        return positions

    def count(self, name: str, start: int, end: int, *, appends: bool) -> int:
        positions = self._positions.get((name, appends), ())
        return bisect_left(positions, end) - bisect_left(positions, start)


class Variables:
    def __init__(self, values: dict[str, Value] | None = None, buffers: set[str] | None = None) -> None:
        self.values = {} if values is None else values
        self.buffers = set() if buffers is None else buffers
        """Names of text that any function it is passed to may add to."""

    def copy(self) -> Variables:
        return Variables(self.values.copy(), self.buffers)

    def assign(self, name: str, value: Value) -> None:
        self.values[name] = value
        if len(self.values) > limits.MAX_VARIABLES:
            del self.values[next(iter(self.values))]

    def widen(self, writes: Writes, start: int, end: int, known: int = 0) -> None:
        """Allows for the writes between two bytes, which may run at any time; `known` are already seen."""
        for name, value in self.values.items():
            if isinstance(value, (*TEXT, Items)):
                if writes.count(name, start, end, appends=True):
                    value = HOLE if isinstance(value, Items) else join((value, HOLE))
                if writes.count(name, start, end, appends=False) > known:
                    value = either((value, HOLE))
                self.values[name] = value


def guarded(guard: Guard | None, value: Value) -> Value:
    # The guard goes last, so that `either` still finds the start that its options share.
    return join((value, guard)) if guard and isinstance(value, TEXT) else value


def merged(paths: list[Variables], guards: Sequence[Guard | None] = ()) -> Variables:
    """The variables where several paths meet."""
    first, *others = paths
    changed: dict[str, None] = {}
    for other in others:
        if other.values != first.values:
            known = first.values
            changed.update(
                {name: None for name, value in other.values.items() if known.get(name) is not value}
            )
            changed.update({name: None for name in known if name not in other.values})
    guarded_paths = list(zip(paths, guards or [None] * len(paths), strict=True))
    for name in changed:
        first.assign(
            name, either([guarded(guard, path.values.get(name, HOLE)) for path, guard in guarded_paths])
        )
    return first
