"""Finds what a name refers to, within its file or across files. In doubt it finds nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, Protocol

from linestamp_symbols.languages import load
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.facts import Scan

SELF = frozenset({"self", "this", "$this", "cls", "static", "Self", "super", "super()", "parent", "base"})


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def holder(self) -> str: ...


class Found[T: Named](NamedTuple):
    scan: Scan
    item: T


@lru_cache(2**14)
def _short_names(holder: str) -> frozenset[str]:
    """What code may call a class or module: its last name or, where that says nothing, the one before."""
    steps = [step.lower() for step in re.findall(r"\w+", holder)]
    return frozenset(steps[-2:] if steps[-1:] in (["companion"], ["index"]) else steps[-1:])


def _family(scan: Scan) -> str:
    return load(scan.language).family or scan.language


class Directory[T: Named]:
    def __init__(self, definitions: Iterable[tuple[Scan, T]]) -> None:
        self._anywhere: dict[tuple[str, str], list[Found[T]]] = defaultdict(list)
        self._in_file: dict[tuple[int, str, str], list[Found[T]]] = defaultdict(list)
        self._in_holder: dict[tuple[str, str, str], list[Found[T]]] = defaultdict(list)
        for scan, item in definitions:
            found, family = Found(scan, item), _family(scan)
            self._anywhere[family, item.name].append(found)
            self._in_file[id(scan), item.holder.removesuffix("$Companion"), item.name].append(found)
            for short in _short_names(item.holder):
                self._in_holder[family, short, item.name].append(found)

    def in_file(self, scan: Scan, holder: str, name: str) -> list[Found[T]]:
        """The definitions in the innermost class around `holder` that has any."""
        for around in (*_outwards(holder), scan.module):
            if found := self._in_file.get((id(scan), around, name)):
                return found[: limits.MAX_NAMESAKES]
        return []

    def anywhere(self, scan: Scan, name: str) -> list[Found[T]]:
        return self._anywhere.get((_family(scan), name), [])

    def only(self, scan: Scan, name: str) -> list[Found[T]]:
        """The definitions of a name that one class or module has to itself."""
        return _of_one_holder(self.anywhere(scan, name), scan)

    def find(self, scan: Scan, holder: str, path: str, inherited: bool = False) -> list[Found[T]]:
        """The definitions that `path` can mean. `inherited`: a bare name may be a superclass's."""
        receiver, _, name = path.rpartition(".")
        everywhere = self.anywhere(scan, name)
        if not everywhere:
            return []
        if receiver and receiver not in SELF:
            short = names.last_name(receiver).lstrip("$@_").lower()
            return _of_one_holder(self._in_holder.get((_family(scan), short, name), []), scan)
        if own := self.in_file(scan, holder, name):
            return own
        if len(everywhere) > limits.MAX_NAMESAKES:
            return []
        if beside := [found for found in everywhere if found.item.holder == holder]:
            return beside
        if load(scan.language).global_names and inherited and _family(scan) == "c":
            return everywhere
        shared = load(scan.language).global_names and (inherited or not name.islower())
        inherits = inherited and (bool(receiver) or _family(scan) in ("jvm", "csharp"))
        if name in scan.imports or name.isupper() or shared or inherits:
            return _of_one_holder(everywhere, scan)
        return []


@lru_cache(2**14)
def _outwards(holder: str) -> tuple[str, ...]:
    return (holder, *(holder[: match.start()] for match in reversed(list(re.finditer(r"[.$\\]|::", holder)))))


def _of_one_holder[T: Named](candidates: list[Found[T]], scan: Scan) -> list[Found[T]]:
    """Narrows down to this file, then to what it imports, until one holder is left."""
    if len(candidates) > limits.MAX_NAMESAKES:
        return []
    if len(candidates) < 2:
        return candidates
    paths, words = set(scan.imports.values()), {word.lower() for word in scan.imports}
    for narrowed in (
        candidates,
        [found for found in candidates if found.scan is scan],
        [found for found in candidates if found.item.holder in paths],
        [found for found in candidates if _short_names(found.item.holder) & words],
    ):
        if len({found.item.holder for found in narrowed}) == 1:
            return narrowed
    return []
