"""Tells the functions that log their caller's text, and what they print around it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from linestamp_symbols.source import limits, names
from linestamp_symbols.source.facts import Function
from linestamp_symbols.source.values import (
    CALLER,
    FALSE,
    HOLE,
    TRUE,
    Either,
    Guard,
    Hole,
    Keyword,
    Param,
    Value,
    entry,
    join,
    rewrite,
)
from linestamp_symbols.source.wordings import Part, Spelling, parameter_of, spellings_of, words_in

_LEVEL_WORD = Hole("level")
_LEVEL_CHOICES = 3


class Frame(NamedTuple):
    """One thing that a wrapper prints, in terms of its parameters."""

    parts: Spelling
    message: Part
    """The part that is its caller's text."""
    is_sure: bool
    """That part is named like a message. A function with such a frame has no others."""
    is_label: bool
    """The text only labels the lines of a loop: the statement is the loop's, in its callers' words."""


def frames_of(text: Value, function: Function, owner: int, looped: bool) -> Iterator[Frame]:
    """None where a logging call in the function `owner` has words of its own to say."""
    for spelling in spellings_of(rewrite([text], _level_choice)[0]):
        guards = tuple(dict.fromkeys(part for part in spelling if isinstance(part, Guard)))
        if len({guard.test for guard in guards}) < len(guards):
            continue
        parts = tuple(part for part in spelling if not isinstance(part, Guard))
        candidates = _messages_in(parts, function, owner)
        if not candidates:
            continue
        is_sure, _, position = max(candidates)
        is_label = looped and not function.variadic and parts[-1] == HOLE
        for start in _starts(parts[:position]):
            yield Frame((*parts[start:], *guards), parts[position], is_sure, is_label)


def _level_choice(value: Value) -> list[Value] | None:
    if isinstance(value, Either):
        words = [option.strip("[]: ") for option in value.options if isinstance(option, str)]
        if sum(bool(names.level_of_method(word)) for word in words) >= _LEVEL_CHOICES:
            return [_LEVEL_WORD]
    return None


def _own_words(parts: Spelling) -> list[str]:
    return [word for word in words_in(parts) if word.lower() not in names.LEVELS]


def _messages_in(parts: Spelling, function: Function, owner: int) -> list[tuple[bool, bool, int]]:
    """The positions of parameters that may be the message, each after whether it surely and perhaps is."""
    named_for_it, own = names.is_logging_function(function.name), len(_own_words(parts))
    does_little = named_for_it or function.calls <= limits.MAX_WRAPPER_CALLS
    if own and (own > limits.MAX_WRAPPER_WORDS or not does_little):
        return []
    ranked = []
    for position, part in enumerate(parts):
        if (parameter := parameter_of(part)) and parameter.owner == owner:
            surely = names.is_message(parameter.name) or (
                parameter.rest and (named_for_it or part is not parameter)
            )
            perhaps = not own and (parameter.rest or names.may_be_message(parameter.name))
            if surely or perhaps or (named_for_it and not own):
                ranked.append((surely, perhaps, position))
    return ranked


def _starts(prefix: Spelling) -> list[int]:
    """Where the message may start: a prefix of times, ids and a level is read as the line's header."""
    if not prefix or CALLER in prefix or _own_words(prefix):
        return [0]
    if _LEVEL_WORD in prefix:
        after = prefix.index(_LEVEL_WORD) + 1
        return [next((i for i in range(after, len(prefix)) if parameter_of(prefix[i])), len(prefix))]
    only_labels = any(map(parameter_of, prefix)) and not any(isinstance(part, Hole) for part in prefix)
    return [0] if only_labels else [0, len(prefix)]


class Binding:
    """The parameters of the function `owner` in one call of it."""

    def __init__(self, owner: int, args: Sequence[Value]) -> None:
        self._owner = owner
        self._args = args
        self._positional: list[Value] = [value for value in args if not isinstance(value, Keyword)]
        self._spread = next(
            (value for value in self._positional if isinstance(value, Param) and value.rest), None
        )

    def allows(self, frame: Frame) -> bool:
        return all(self._may_hold(part) for part in frame.parts if isinstance(part, Guard))

    def _may_hold(self, guard: Guard) -> bool:
        given = next(iter(self._given(guard.test)), HOLE)
        is_set = given == TRUE or (isinstance(given, str) and given != "")
        return given != FALSE if guard.wanted else not is_set

    def fill(self, parts: Sequence[Part]) -> Value:
        return join([next(iter(rewrite([part], self._change)), "") for part in parts])

    def _change(self, value: Value) -> list[Value] | None:
        if isinstance(value, Guard):
            test = next(iter(self._given(value.test)), None)
            return [Guard(test, value.wanted) if isinstance(test, Param) and not test.rest else ""]
        return self._given(value) if isinstance(value, Param) else None

    def _given(self, parameter: Param) -> list[Value]:
        if parameter.owner != self._owner:
            return [parameter if parameter.owner < 0 else HOLE]
        positional, spread = self._positional, self._spread
        if spread is not None and (further := parameter.index - positional.index(spread)) >= 0:
            name = spread.name if parameter.rest else parameter.name
            return [Param(spread.owner, spread.index + further, name, parameter.rest)]
        if parameter.rest:
            return positional[parameter.index :]
        if parameter.index < len(positional):
            return [positional[parameter.index]]
        named = entry(self._args, parameter.name)
        return [HOLE if named is None else named]
