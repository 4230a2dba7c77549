"""Spells out a value as the texts that it can print."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product
from math import prod

from linestamp_symbols.model import Wording
from linestamp_symbols.source import limits
from linestamp_symbols.source.formats import DIALECTS, Arguments
from linestamp_symbols.source.names import LEVELS
from linestamp_symbols.source.values import (
    HEADER,
    HOLE,
    NUMBER,
    START,
    Either,
    Format,
    Hole,
    Join,
    Param,
    Value,
)

Spelling = tuple[str | Hole | Param, ...]

_WORD = re.compile(r"[^\W\d_]+")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# What was not UTF-8 in the source may be printed in any encoding.
_UNDECODED = re.compile("[\ufffd\ud800-\udfff]+")
_PHRASE_WORDS = 3
_UNKNOWN: list[Spelling] = [(HOLE,)]


def wordings_of(value: Value) -> tuple[Wording, ...]:
    """The distinct texts that have a letter in them, sorted."""
    found: dict[Wording, None] = {}
    for spelling in spellings_of(value):
        for message in _without_header(spelling):
            found.update(dict.fromkeys(_whole_and_first_line(message)))
    telling = [wording for wording in found if any(map(_WORD.search, wording.fragments))]
    return tuple(sorted(telling[: limits.MAX_WORDINGS]))


def words_in(spelling: Spelling) -> list[str]:
    return [word for part in spelling if isinstance(part, str) for word in _WORD.findall(part)]


def spellings_of(value: Value) -> list[Spelling]:
    if isinstance(value, str | Hole | Param):
        return [(value,)]
    if isinstance(value, Join):
        return _in_sequence(value.parts)
    if isinstance(value, Either):
        return _distinct(map(spellings_of, value.options))
    if isinstance(value, Format):
        return _distinct(_filled(value))
    return _UNKNOWN


def _distinct(groups: Iterable[list[Spelling]]) -> list[Spelling]:
    found: dict[Spelling, None] = {}
    for group in groups:
        found.update(dict.fromkeys(group))
        if len(found) > 2 * limits.MAX_WORDINGS:
            return [*list(found)[: 2 * limits.MAX_WORDINGS], (HOLE,)]
    return list(found)


def _filled(value: Format) -> Iterator[list[Spelling]]:
    dialect = DIALECTS[value.dialect]
    for template in spellings_of(value.template):
        arguments = Arguments(value.args)
        parts: list[Value] = []
        for part in template:
            if isinstance(part, str):
                parts.extend(dialect.parse(part, arguments))
                continue
            parts.append(part)
            if part not in (START, HEADER):
                arguments.lose_count()
        left = arguments.left()
        if dialect.optional or dialect.separator is None:
            yield _in_sequence(parts)
        if dialect.separator is not None:
            yield _in_sequence([*parts, *chain.from_iterable((dialect.separator, extra) for extra in left)])


def _in_sequence(parts: Iterable[Value]) -> list[Spelling]:
    choices = [spellings_of(part) for part in parts]
    open_choices = [i for i, options in enumerate(choices) if len(options) > 1]
    if open_choices:
        has_words = any(len(options) == 1 and words_in(options[0]) for options in choices)
        for i in open_choices:
            if _adds_nothing(choices[i], has_words):
                choices[i] = _UNKNOWN
        open_choices.sort(key=lambda i: max(len(words_in(option)) for option in choices[i]))
        for i in open_choices[:-1]:
            if prod(map(len, choices)) > limits.MAX_WORDINGS:
                choices[i] = _UNKNOWN
    return [_merged(chain.from_iterable(picked)) for picked in product(*choices)]


def _adds_nothing(options: list[Spelling], has_words: bool) -> bool:
    """Whether a hole says as much as this choice: mere punctuation, or a value with a short default."""
    counts = [len(words_in(option)) for option in options]
    if not has_words:
        return not any(counts) and not any(isinstance(part, Param) for option in options for part in option)
    anything = any(len(option) == 1 and not isinstance(option[0], str) for option in options)
    return max(counts) < (_PHRASE_WORDS if anything else 1)


def _merged(parts: Iterable[str | Hole | Param]) -> Spelling:
    merged: list[str | Hole | Param] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        elif part != "":
            merged.append(part)
    return tuple(merged)


def _without_header(spelling: Spelling) -> Iterator[Spelling]:
    """A wrapper's prefix that has no words but a level may be read as the line's header."""
    start = 0
    for position, part in enumerate(spelling):
        if part == START:
            start = position
        elif isinstance(part, str) and any(word.lower() not in LEVELS for word in words_in((part,))):
            break
    if start:
        yield spelling[start:]
    if HEADER not in spelling[:start]:
        yield spelling


def _whole_and_first_line(spelling: Spelling) -> Iterator[Wording]:
    fragments, holes = _fragments(spelling)
    fragments[0] = fragments[0].lstrip("\r\n")
    fragments[-1] = fragments[-1].rstrip("\r\n")
    yield Wording(tuple(fragments), holes)
    for position, fragment in enumerate(fragments):
        first, newline, _ = fragment.partition("\n")
        if newline:
            yield Wording((*fragments[:position], first.rstrip("\r")), holes[:position])
            return


def _fragments(spelling: Spelling) -> tuple[list[str], str]:
    fragments, holes = [""], ""
    for part in spelling:
        if part == START:
            continue
        if isinstance(part, str):
            pieces = _UNDECODED.split(_COLOUR.sub("", part[: limits.MAX_LITERAL]))
            pieces += [""] * (len(part) > limits.MAX_LITERAL)
        else:
            pieces = ["", ""]
        fragments[-1] += pieces[0]
        for piece in pieces[1:]:
            if holes and not fragments[-1]:
                holes = holes[:-1] + "s"
                fragments[-1] = piece
            else:
                holes += "d" if part == NUMBER else "s"
                fragments.append(piece)
    return fragments, holes
