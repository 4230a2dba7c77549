"""Functions that log their caller's text: those that the user names, and how to tell the others."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.model import Level
from linestamp_symbols.source import limits, names
from linestamp_symbols.source.facts import Function
from linestamp_symbols.source.values import (
    HEADER,
    HOLE,
    START,
    TEXT,
    Either,
    Keyword,
    Param,
    Value,
    entry,
    join,
    rewrite,
)
from linestamp_symbols.source.wordings import spellings_of, words_in

_SPEC = re.compile(
    r"(?P<name>[\w$@!]+(?:(?:\.|::|->)[\w$!]+)*)(?::(?P<position>\d{1,3}))?(?::(?P<level>[A-Za-z]+))?"
)
_LEVEL_CHOICES = 3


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


class Use(Enum):
    """What a logging call does with the parameters of the function that it is in."""

    VALUES = auto()
    """At most it prints them as values."""
    MESSAGE = auto()
    """One is its message, so each caller has a statement."""
    LABEL = auto()
    """One labels the lines that a loop prints: the statement is the loop's, in its callers' words."""


def use_of(text: Value, function: Function, owner: int, looped: bool) -> Use:
    named_for_it = names.is_logging_function(function.name)
    for spelling in spellings_of(text):
        own = [word for word in words_in(spelling) if word.lower() not in names.LEVELS]
        parameters = [part for part in spelling if isinstance(part, Param) and part.owner == owner]
        if not parameters or len(own) > limits.MAX_WRAPPER_WORDS:
            continue
        if own:
            does_little = named_for_it or function.calls <= limits.MAX_WRAPPER_CALLS
            fits = does_little and any(
                names.is_message(p.name) or (p.rest and named_for_it) for p in parameters
            )
        else:
            fits = named_for_it or any(p.rest or names.may_be_message(p.name) for p in parameters)
        if fits:
            return Use.LABEL if looped and not function.variadic and spelling[-1] == HOLE else Use.MESSAGE
    return Use.VALUES


def substitute(inner: Sequence[Value], owner: int, args: Sequence[Value]) -> list[Value]:
    """The arguments of a call inside the function `owner`, when that is called with `args`."""
    positional = [value for value in args if not isinstance(value, Keyword)]
    passed_on = next(
        (i for i, value in enumerate(positional) if isinstance(value, Param) and value.rest), None
    )

    def change(value: Value) -> list[Value] | None:
        if isinstance(value, Either):
            levels = sum(
                isinstance(o, str) and bool(names.level_of_method(o.strip("[]: "))) for o in value.options
            )
            return [HEADER] if levels >= _LEVEL_CHOICES else None
        if not isinstance(value, Param):
            return None
        if value.owner != owner:
            return [HOLE]
        if passed_on is not None and value.index > passed_on:
            return [positional[passed_on]]
        if value.rest:
            return positional[value.index :]
        given = positional[value.index] if value.index < len(positional) else entry(args, value.name)
        if isinstance(given, TEXT) and names.may_be_message(value.name):
            return [join((START, given))]
        return [HOLE if given is None else given]

    return rewrite(inner, change)
