"""Logging functions that the user names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.model import Level
from linestamp_symbols.source import names

_SPEC = re.compile(
    r"(?P<name>[\w$@!]+(?:(?:\.|::|->)[\w$!]+)*)(?::(?P<position>\d{1,3}))?(?::(?P<level>[A-Za-z]+))?"
)


class NamedWrapper(NamedTuple):
    path: str
    message: int | None
    level: Level | None

    def fits(self, path: str) -> bool:
        return f".{path}".endswith(f".{self.path}")


def parse_wrappers(specs: Sequence[str]) -> list[NamedWrapper]:
    """Reads `NAME[:POSITION][:LEVEL]`, where the first argument is at position 1."""
    wrappers = []
    for spec in specs:
        match = _SPEC.fullmatch(spec.strip())
        if match is None:
            raise SymbolsError(
                f"wrapper {spec!r} is not NAME[:POSITION][:LEVEL], such as audit.record:2:warn"
            )
        if match["position"] and int(match["position"]) == 0:
            raise SymbolsError(f"wrapper {spec!r}: the first argument is at position 1")
        level = names.LEVELS.get(match["level"].lower()) if match["level"] else None
        if match["level"] and level is None:
            raise SymbolsError(
                f"wrapper {spec!r}: the level must be trace, debug, info, warn, error or fatal"
            )
        path = re.sub("::|->", ".", match["name"]).rstrip("!")
        wrappers.append(NamedWrapper(path, int(match["position"]) - 1 if match["position"] else None, level))
    return wrappers
