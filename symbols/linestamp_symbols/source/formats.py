"""The dialects of format strings: each turns a piece of a template into literals and values."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from linestamp_symbols.source.values import HOLE, NUMBER, SPREAD, Keyword, Param, Value, entry


class Arguments:
    """Hands a template its arguments, for as long as their positions are certain."""

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = values
        self.positional: list[Value] = [value for value in values if not isinstance(value, Keyword)]
        spreads = [i for i, value in enumerate(self.positional) if isinstance(value, Param) and value.rest]
        self._certain = spreads[0] if spreads else len(self.positional)
        self._taken = 0

    def take(self, key: str | int | None = None) -> Value:
        if isinstance(key, str):
            found = entry(self.values, key)
            return HOLE if found is None else found
        if key is None:
            key = self._taken
            self._taken += 1
        if 0 <= key < self._certain:
            return self.positional[key]
        rest = self.positional[-1] if self._certain == len(self.positional) - 1 else None
        if isinstance(rest, Param) and rest.rest and key >= 0:
            return Param(rest.owner, rest.index + key - self._certain, "")
        return HOLE

    def lose_count(self) -> None:
        """Unknown text in the template may hold placeholders of its own."""
        self._certain = -2

    def left(self) -> list[Value]:
        return self.positional[self._taken :]

    def take_all(self) -> list[Value]:
        left = self.left() if self._certain >= 0 else [SPREAD]
        self._taken = len(self.positional)
        self.lose_count()
        return [*left, *(value for value in self.values if isinstance(value, Keyword))]


Parser = Callable[[str, Arguments], Iterator[Value]]


def _parser(pattern: str, fill: Callable[[re.Match[str], Arguments], Value]) -> Parser:
    placeholder = re.compile(pattern)

    def parse(text: str, arguments: Arguments) -> Iterator[Value]:
        position = 0
        for match in placeholder.finditer(text):
            yield text[position : match.start()]
            yield fill(match, arguments)
            position = match.end()
        yield text[position:]

    return parse


def _fill_percent(match: re.Match[str], arguments: Arguments) -> Value:
    verb, width, flags = match["verb"] or "s", match["width"], match["flags"] or ""
    if verb in ("%", "n"):
        return "%" if verb == "%" else "\n"
    if verb == "m":
        return HOLE
    for _ in range(match[0].count("*")):
        arguments.take()
    value = arguments.take(int(match["index"]) - 1 if match["index"] else match["name"] or match["key"])
    if verb in ("s", "v") and not width and not flags and match["precision"] != "*":
        return HOLE if match["precision"] and isinstance(value, str) else value
    plain = flags == "0" or not (width or flags)
    return NUMBER if verb in ("d", "i", "u", "f") and plain else HOLE


def _percent(verbs: str, length: str = "") -> Parser:
    return _parser(
        r"%(?:\{(?P<key>\w+)\}|(?:[(<](?P<name>[^()<>%]{1,80})[)>]|\[?(?P<index>\d{1,3})[$\]])?"
        r"(?P<flags>[-+ #0',]{0,6})(?P<width>\*|\d{1,9})?(?:\.(?P<precision>\*|\d{0,9}))?"
        rf"{length}(?P<verb>{verbs}|%))",
        _fill_percent,
    )


def _fill_braces(match: re.Match[str], arguments: Arguments) -> Value:
    if match[0] in ("{{", "}}"):
        return match[0][0]
    name = match["name"]
    value = arguments.take(int(name) if name.isdecimal() else name or None)
    if "{}" in match["spec"] or ".*" in match["spec"]:
        arguments.lose_count()
    return HOLE if match["spec"] else value


def _fill_message_format(match: re.Match[str], arguments: Arguments) -> Value:
    if match["index"] is None:
        return match["quoted"] or "'"
    return HOLE if match["style"] else arguments.take(int(match["index"]))


_printf = _percent("[tT][a-zA-Z]|[a-zA-Z]")
_python = _percent("[a-gi-su-zA-Z]", "[hlL]?")
_console = _percent("[sdifjoOc]")
_braces = _parser(r"\{\{|\}\}|\{(?P<name>\w{0,80})(?P<spec>(?:[^{}]|\{\w*\}){0,80})\}", _fill_braces)
_slf4j = _parser(
    r"(?<!\\)\\\{\}|\{\}", lambda match, arguments: arguments.take() if match[0] == "{}" else "{}"
)
_message_format = _parser(
    r"'(?P<quoted>[^']*)(?:'|\Z)|\{(?P<index>\d{1,3})(?P<style>,(?:[^{}]|\{[^{}]*\}){0,200})?\}",
    _fill_message_format,
)
# Sinks differ in how they quote a property, so its value is never written in.
_properties = _parser(
    r"\{\{|\}\}|\{[@$]?[\w.]{1,80}(?:[,:][^{}]{0,80})?\}",
    lambda match, _: match[0][0] if match[0] in ("{{", "}}") else HOLE,
)


def _plain(text: str, _: Arguments) -> Iterator[Value]:
    yield text


def _fields(text: str, arguments: Arguments) -> Iterator[Value]:
    """Further arguments are fields, unless the text ends as if to introduce a value."""
    yield text
    if arguments.positional and text.endswith((" ", ":", "=")):
        # A key has no space at its start, but the next piece of a sentence has.
        goes_on = any(isinstance(each, str) and each.startswith(" ") for each in arguments.positional[1:])
        yield from arguments.take_all() if goes_on else (HOLE,)


def _jvm_logger(text: str, arguments: Arguments) -> Iterator[Value]:
    """A logger's type is seldom in sight, so the placeholders tell which library it is."""
    if "{}" in text:
        return _slf4j(text, arguments)
    if not arguments.values:
        return _plain(text, arguments)
    if re.search(r"\{\d", text):
        return _message_format(text, arguments)
    return (_printf if re.search(r"%(\d\$)?[-\d.,]{0,9}[sdfxb]", text) else _plain)(text, arguments)


def _python_logger(text: str, arguments: Arguments) -> Iterator[Value]:
    if arguments.positional and "%" in text:
        return _python(text, arguments)
    named = any(isinstance(value, Keyword) and "{" + value.name in text for value in arguments.values)
    return (_braces if arguments.positional or named else _plain)(text, arguments)


def _console_logger(text: str, arguments: Arguments) -> Iterator[Value]:
    return (_console if arguments.positional else _plain)(text, arguments)


_c = _percent("p[A-Z][a-zA-Z0-9]*|[a-zA-Z]", "(?:hh?|ll?|[Lzjtq]|I64)?")


def _cpp_logger(text: str, arguments: Arguments) -> Iterator[Value]:
    return (_braces if re.search(r"\{\d*(:[^{}]{0,20})?\}", text) else _c)(text, arguments)


class Dialect(NamedTuple):
    parse: Parser
    separator: str | None = None
    """Printed before each argument that no placeholder took. None: they aren't part of the message."""
    optional: bool = False
    """Some libraries print those arguments, and others make fields of them."""


DIALECTS = {
    "plain": Dialect(_plain),
    "concat": Dialect(_plain, ""),
    "spaces": Dialect(_plain, " "),
    "fields": Dialect(_fields),
    "printf": Dialect(_printf),
    "c": Dialect(_c),
    "go": Dialect(_percent("[a-zA-Z]")),
    "python": Dialect(_python),
    "braces": Dialect(_braces),
    "slf4j": Dialect(_slf4j),
    "message_format": Dialect(_message_format),
    "properties": Dialect(_properties),
    "console": Dialect(_console_logger, " "),
    "js_logger": Dialect(_console_logger, " ", optional=True),
    "jvm_logger": Dialect(_jvm_logger),
    "python_logger": Dialect(_python_logger),
    "cpp_logger": Dialect(_cpp_logger),
}
