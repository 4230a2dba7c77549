"""Spells out a value as the texts that it can print."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from math import prod

from linestamp_symbols.model import Wording
from linestamp_symbols.source import limits
from linestamp_symbols.source.formats import DIALECTS, Arguments
from linestamp_symbols.source.names import is_message
from linestamp_symbols.source.values import (
    HOLE,
    NUMBER,
    TEXT,
    Either,
    Format,
    Guard,
    Hole,
    Join,
    Keyword,
    Param,
    Value,
    entry,
)

Part = str | Hole | Param | Guard | Format
"""A format is only left where its template is a parameter."""
Spelling = tuple[Part, ...]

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
        found.update(dict.fromkeys(_whole_and_first_line(spelling)))
    telling = [wording for wording in found if any(map(_WORD.search, wording.fragments))]
    return tuple(sorted(telling[: limits.MAX_WORDINGS]))


def words_in(spelling: Spelling) -> list[str]:
    return [word for part in spelling if isinstance(part, str) for word in _WORD.findall(part)]


def parameter_of(part: Part) -> Param | None:
    """The parameter that a part prints, as it is or as a template."""
    found = part.template if isinstance(part, Format) else part
    return found if isinstance(found, Param) and found.owner >= 0 else None


def spellings_of(value: Value) -> list[Spelling]:
    if isinstance(value, str | Hole | Param | Guard):
        return [(value,)]
    if isinstance(value, Join):
        return _in_sequence(value.parts)
    if isinstance(value, Either):
        return _distinct(map(spellings_of, value.options))
    if isinstance(value, Format):
        return (
            [(value,)]
            if _awaits_template(value.dialect, value.template, value.args)
            else _distinct(_filled(value))
        )
    return _UNKNOWN


def _distinct(groups: Iterable[list[Spelling]]) -> list[Spelling]:
    found: dict[Spelling, None] = {}
    for group in groups:
        found.update(dict.fromkeys(group))
        if len(found) > 2 * limits.MAX_WORDINGS:
            return [*list(found)[: 2 * limits.MAX_WORDINGS], (HOLE,)]
    return list(found)


def _awaits_template(dialect: str, template: Value, args: Sequence[Value]) -> bool:
    """Whether only a caller can say what this prints."""
    prints_own_text = DIALECTS[dialect].separator is not None and any(isinstance(each, TEXT) for each in args)
    return isinstance(template, Param) and not prints_own_text


def _filled(value: Format) -> Iterator[list[Spelling]]:
    dialect = DIALECTS[value.dialect]
    for template in spellings_of(value.template):
        arguments = Arguments(value.args)
        parts: list[Value] = []
        for part in template:
            if isinstance(part, str):
                parts.extend(dialect.parse(part, arguments))
            elif _awaits_template(value.dialect, part, value.args) and _is_template(part, template):
                parts.append(Format(value.dialect, part, tuple(arguments.take_all())))
            else:
                parts.append(part)
                if not isinstance(part, Guard) and not any(isinstance(each, Param) for each in template):
                    arguments.lose_count()
        left = arguments.left()
        if dialect.separator is None or (dialect.optional and left):
            yield _in_sequence(parts)
        if dialect.separator is not None:
            separator = entry([each for each in value.args if isinstance(each, Keyword)], "sep")
            for extra in left:
                several = isinstance(extra, Param) and extra.rest
                parts.append(dialect.separator if separator is None else separator)
                parts.append(Format(value.dialect, extra, ()) if several else extra)
            yield _in_sequence(parts)


def _is_template(part: Part, template: Spelling) -> bool:
    """Of the parameters in a template, the one named like a message holds the placeholders, else the last."""
    parameters = [each for each in template if isinstance(each, Param)]
    return part is next((each for each in parameters if is_message(each.name)), parameters[-1])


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
    printed = [[part for part in option if not isinstance(part, Guard)] for option in options]
    parameters = [found for option in printed for part in option if (found := parameter_of(part))]
    if any(not has_words or is_message(parameter.name) for parameter in parameters):
        return False
    anything = has_words and any(len(option) == 1 and not isinstance(option[0], str) for option in printed)
    return max(len(words_in(option)) for option in options) < (_PHRASE_WORDS if anything else 1)


def _merged(parts: Iterable[Part]) -> Spelling:
    merged: list[Part] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        elif part != "":
            merged.append(part)
    return tuple(merged)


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
        if isinstance(part, Guard):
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
