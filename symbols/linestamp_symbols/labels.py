"""The readable name of a statement. Nothing is keyed on it."""

import re

from linestamp_symbols import limits
from linestamp_symbols.languages import language_of
from linestamp_symbols.model import Site

_WORD = re.compile(r"[A-Za-z0-9]+")
_SCOPE_SEPARATOR = re.compile(r"[./:\\]+")
_ROOM_FOR_A_NUMBER = 4


def short_scope(scope: str) -> str:
    """The class or module without its package, or the file without its extension."""
    if language_of(scope):
        scope = scope.rpartition(".")[0]
    return _SCOPE_SEPARATOR.split(scope)[-1]


def label(name: str, site: Site) -> str:
    """The library's name, the class or module, and the message's first words (or else the function)."""
    text = " ".join(site.wordings[0].fragments).replace("'", "")
    words = _WORD.findall(text)[: limits.MAX_LABEL_WORDS] or _WORD.findall(site.function)
    room = limits.MAX_LABEL_LENGTH - _ROOM_FOR_A_NUMBER
    owner = "_".join(_WORD.findall(f"{name} {short_scope(site.scope)}"))[: room * 2 // 3]
    while len(words) > 1 and len("_".join([owner, *words])) > room:
        words.pop()
    return "_".join([owner, *words])[:room].strip("_") or "statement"


class UniqueLabels:
    """Numbers the repeats, so that a label names one statement of a library."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = taken
        self._last_number: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        unique = wanted
        while unique in self._taken:
            self._last_number[wanted] = self._last_number.get(wanted, 1) + 1
            unique = f"{wanted}_{self._last_number[wanted]}"
        self._taken.add(unique)
        return unique
