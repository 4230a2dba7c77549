"""Finds what a name refers to, within its file or across files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, Protocol, TypeVar

from linestamp_symbols.languages import load
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.facts import Definition, Scan
from linestamp_symbols.source.values import HOLE, Ref, Value, either, rewrite

_SELF = frozenset(
    {"", "self", "this", "$this", "cls", "static", "Self", "super", "super()", "parent", "base"}
)


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def holder(self) -> str: ...


_T = TypeVar("_T", bound=Named)


class Found(NamedTuple, Generic[_T]):
    scan: Scan
    item: _T


@lru_cache(2**14)
def _short_names(holder: str) -> frozenset[str]:
    """What code may call a class or module: its last name, past any companion or file extension."""
    steps = [step.lower() for step in re.findall(r"\w+", holder)]
    return frozenset(steps[-2:] if steps[-1:] in (["companion"], ["index"], ["h"]) else steps[-1:])


def family_of(scan: Scan) -> str:
    return load(scan.language).family or scan.language


class Directory(Generic[_T]):
    """Definitions by name."""

    def __init__(self, definitions: Iterable[tuple[Scan, _T]]) -> None:
        self._anywhere: dict[tuple[str, str], list[Found[_T]]] = defaultdict(list)
        self._in_file: dict[tuple[int, str], list[Found[_T]]] = defaultdict(list)
        self._in_holder: dict[tuple[str, str, str], list[Found[_T]]] = defaultdict(list)
        for scan, item in definitions:
            found, family = Found(scan, item), family_of(scan)
            self._anywhere[family, item.name].append(found)
            self._in_file[id(scan), item.name].append(found)
            for short in _short_names(item.holder):
                self._in_holder[family, short, item.name].append(found)

    def in_file(self, scan: Scan, holder: str, name: str) -> list[Found[_T]]:
        """The definitions in the innermost class around `holder` that has any."""
        own = self._in_file.get((id(scan), name), [])
        around = [found for found in own if holder.startswith(found.item.holder)]
        innermost = max((len(found.item.holder) for found in around), default=0)
        return [found for found in around if len(found.item.holder) == innermost]

    def anywhere(self, scan: Scan, name: str) -> list[Found[_T]]:
        return self._anywhere.get((family_of(scan), name), [])

    def find(self, scan: Scan, holder: str, path: str) -> list[Found[_T]]:
        """The definitions that `path` can mean; none where that is in doubt."""
        receiver, _, name = path.rpartition(".")
        everywhere = self.anywhere(scan, name)
        if not everywhere:
            return []
        family = family_of(scan)
        if receiver not in _SELF:
            short = names.last_name(receiver).lower()
            return _of_one_holder(self._in_holder.get((family, short, name), []), scan)
        if own := self.in_file(scan, holder, name):
            return own
        if len(everywhere) > limits.MAX_NAMESAKES:
            return []
        if beside := [found for found in everywhere if found.item.holder == holder]:
            return beside
        imported = {word.lower() for word in scan.imports} if len(everywhere) > 1 else set()
        if chosen := [found for found in everywhere if _short_names(found.item.holder) & imported]:
            return _of_one_holder(chosen, scan)
        if load(scan.language).global_names:
            return everywhere
        visible = receiver or name in scan.imports or name.isupper() or family == "jvm"
        return _of_one_holder(everywhere, scan) if visible else []


def _of_one_holder(candidates: list[Found[_T]], scan: Scan) -> list[Found[_T]]:
    if len({found.item.holder for found in candidates}) > 1:
        paths = set(scan.imports.values())
        candidates = [found for found in candidates if found.scan is scan or found.item.holder in paths]
    return candidates if len({found.item.holder for found in candidates}) == 1 else []


class Constants:
    def __init__(self, scans: Sequence[Scan]) -> None:
        self._directory = Directory((scan, constant) for scan in scans for constant in scan.constants)
        self._values: dict[tuple[int, int], Value] = {}

    def resolve(self, scan: Scan, holder: str, values: Iterable[Value], depth: int = 0) -> list[Value]:
        """The values with each constant's text in place of its name."""

        def change(value: Value) -> list[Value] | None:
            if not isinstance(value, Ref) or depth > limits.MAX_INDIRECTION:
                return None
            found = self._directory.find(scan, holder, value.path)
            if not found:
                return None
            return [either([self._value(each, depth + 1) for each in found[: limits.MAX_NAMESAKES]])]

        return rewrite(values, change)

    def _value(self, found: Found[Definition], depth: int) -> Value:
        key = id(found.item), depth
        if key not in self._values:
            resolved = self.resolve(found.scan, found.item.holder, [found.item.value], depth)
            self._values[key] = resolved[0] if resolved else HOLE
        return self._values[key]
