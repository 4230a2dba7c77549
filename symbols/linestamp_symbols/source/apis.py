"""Reads a call to a logging library: which argument is the message, and at what level."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from linestamp_symbols.model import Level
from linestamp_symbols.source import names
from linestamp_symbols.source.language import ANYTHING, LOGGER, NOTHING, Api, Language
from linestamp_symbols.source.values import (
    HOLE,
    Either,
    Items,
    Keyword,
    Param,
    Ref,
    Value,
    entry,
    formatted,
    join,
)
from linestamp_symbols.source.wordings import parameter_of, spellings_of, words_in

_MESSAGE_KEYS = ("msg", "message", "Message", "messageTemplate", "formatString", "body", "event")
_LEVEL_KEYS = ("level", "Level", "severityText", "severity_text", "severity")
_LATEST_MESSAGE = 10
_POSSIBLE, _WORD, _SENTENCE = 1, 2, 3


class Printed(NamedTuple):
    text: Value
    level: Level
    logger: Value = ""
    own: Value | None = None
    """Through a wrapper: the part of the text that this call gave."""


@lru_cache(2**16)
def _apis_named(language: Language, method: str) -> list[Api]:
    named_for_a_level = Api(
        r"_*log_?(?i:trace|debug|info|warn|warning|error|fatal)", ANYTHING, language.dialect
    )
    return [api for api in (*language.apis, named_for_a_level) if re.fullmatch(api.method, method)]


def find_api(
    language: Language, path: str, args: Sequence[Value], is_logger: Callable[[], bool]
) -> Api | None:
    receiver, _, method = path.rpartition(".")
    for api in _apis_named(language, method):
        fits = is_logger() if api.on == LOGGER else re.search(api.on, receiver)
        if fits and (not api.stream or (args and _is_stream(args[0], api.stream))):
            return api
    return None


def _is_stream(value: Value, pattern: str) -> bool:
    if isinstance(value, Either):
        return any(_is_stream(option, pattern) for option in value.options)
    name = value.path if isinstance(value, Ref) else value.name if isinstance(value, Param) else ""
    return bool(re.search(pattern, name)) or names.is_logger(name)


def read_call(api: Api, path: str, args: Sequence[Value]) -> Printed | None:
    position = _message_position(api, args)
    if position is None or isinstance(args[position], Items):
        fields = args if position is None else [args[position]]
        named = next((found for key in _MESSAGE_KEYS if (found := entry(fields, key)) is not None), None)
        if named is None:
            return None
        text, before = formatted(api.dialect, named, ()), args
    else:
        text, before = formatted(api.dialect, args[position], args[position + 1 :]), args[:position]
    level = level_of(path, before) if api.level is None else api.level
    if api.tagged and api.on == NOTHING and not level and _likelihood(text) == _WORD:
        return None  # only its name says that this function logs, and a lone word is likelier a key
    return Printed(join((text, ": ", HOLE)) if api.suffix else text, level)


def _message_position(api: Api, args: Sequence[Value]) -> int | None:
    positional = [i for i, value in enumerate(args) if not isinstance(value, Keyword)]
    if api.message is None:
        keys = [i for i in positional[:-1] if args[i] in ("msg", "message")]
        if keys:
            return keys[0] + 1
        ranks = [_likelihood(args[i]) for i in positional[:_LATEST_MESSAGE]]
        if api.pairs and len(ranks) > 1 and ranks[0] == _WORD:
            return None
        ranks = ranks if api.tagged else [min(rank, _WORD) for rank in ranks]
        if api.tagged and (templates := [i for i in positional[:-1] if _is_template(args[i])]):
            return templates[0]
        return positional[ranks.index(max(ranks))] if any(ranks) else None
    if api.message >= len(positional):
        # A wrapper that passes on all of its arguments passes on the message too.
        last = args[positional[-1]] if positional else None
        return positional[-1] if isinstance(last, Param) and last.rest else None
    position = positional[api.message]
    if api.dialect == "fields" and position + 1 < len(args) and not _likelihood(args[position]):
        # An error or a context may come first. Fields come in pairs, and their keys are single words.
        paired = (len(args) - position) % 2 == 0
        return position + (paired or _likelihood(args[position + 1]) == _SENTENCE)
    return position


def _is_template(value: Value) -> bool:
    """Only a message has placeholders, though a tag too may have several words."""
    return isinstance(value, str) and bool(re.search(r"%[-.\dlz]*[sdux]", value))


def _likelihood(value: Value) -> int:
    """How much an argument reads like a message, and not like a tag, a level or a value."""
    if isinstance(value, Items | Ref):
        return 0
    best = 0
    for spelling in spellings_of(value):
        literals = [part for part in spelling if isinstance(part, str)]
        parameters = [found for part in spelling if (found := parameter_of(part))]
        words = words_in(spelling)
        if any(re.search(r"[ %{]", part) for part in literals) or (words and len(spelling) > 1):
            return _SENTENCE
        if any(names.is_message(parameter.name) for parameter in parameters):
            return _SENTENCE
        if words and not (len(words) == 1 and words[0].lower() in names.LEVELS):
            best = max(best, _WORD)
        elif words or any(p.rest or names.may_be_message(p.name) for p in parameters):
            best = max(best, _POSSIBLE)
    return best


def level_of(path: str, args: Sequence[Value]) -> Level:
    """The level named by the method, else by an argument, else earlier in the chain of calls."""
    *chain, method = path.split(".")
    levels = [names.level_of_method(method)]
    for value in (*(entry(args, key) for key in _LEVEL_KEYS), *args):
        if isinstance(value, Either):
            return levels[0]
        if isinstance(value, Ref) and names.last_name(value.path)[:1].isupper():
            levels.append(names.level_within(names.last_name(value.path).partition("(")[0]))
        elif isinstance(value, str):
            levels.append(names.LEVELS.get(value.lower(), Level.UNKNOWN))
    for step in chain:
        name, called, argument = step.partition("(")
        if called:
            levels.append(
                names.level_within(argument)
                or names.level_of_method(name.removeprefix("q").removeprefix("C"))
            )
    levels.append(names.level_within(method))
    return next(filter(None, levels), Level.UNKNOWN)
