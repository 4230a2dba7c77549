"""What library calls do to text. An operation gives None for a call that is not what it expects."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

lazy from tree_sitter import Node

from linestamp_symbols.source.values import (
    HOLE,
    TEXT,
    Items,
    Join,
    Ref,
    Value,
    either,
    formatted,
    items,
    join,
)
lazy from linestamp_symbols.source.walk import Walk

_LEADING_NAME = re.compile(rb"[$@]?\w+")
_DESTINATION = re.compile(rb"&?(?:mut )?(\w+)\s*(?P<offset>[+\[].*)?", re.DOTALL)
_LOCALE = re.compile(r"(?i)locale|culture")


class Invocation(NamedTuple):
    walk: Walk
    node: Node
    receiver: Value | None
    args: Sequence[Value]
    nodes: Sequence[Node]

    def receiver_name(self) -> str | None:
        """The variable at the start of a chain of calls, if it holds the receiver."""
        match = _LEADING_NAME.match(self.walk.start_of(self.node))
        name = match[0].decode() if match else ""
        return name if self.walk.variables.values.get(name, HOLE) is self.receiver else None


type Operation = Callable[[Invocation], Value | None]


def _text(dialect: str, args: Sequence[Value]) -> Value:
    if args and isinstance(args[0], Ref) and _LOCALE.search(args[0].path):
        args = args[1:]
    if not args:
        return HOLE
    return args[0] if dialect == "plain" else formatted(dialect, args[0], args[1:])


def formats(dialect: str, at: int = 0) -> Operation:
    """`sprintf(template, args...)`"""
    return lambda call: _text(dialect, call.args[at:])


def formats_receiver(dialect: str) -> Operation:
    """`template.format(args...)`"""
    return lambda call: None if call.receiver is None else formatted(dialect, call.receiver, call.args)


def passes(*positions: int) -> Operation:
    """Gives back one of its arguments, as `gettext` does."""
    return lambda call: either([call.args[at] for at in positions if at < len(call.args)] or [HOLE])


def unchanged(call: Invocation) -> Value | None:
    """`text.toString()`"""
    return None if call.args or isinstance(call.receiver, Items) else call.receiver


def converts(call: Invocation) -> Value | None:
    """`str(text)`, or `text.str()`"""
    return call.receiver if not call.args else call.args[0] if len(call.args) == 1 else None


def serializes(call: Invocation) -> Value | None:
    """`JSON.stringify({...})`. Printed on its own, the map is a record that may have a message."""
    return call.args[0] if call.args and isinstance(call.args[0], Items) else None


def edits(change: Callable[[str], str]) -> Operation:
    """A method that changes the literal text and leaves the values, such as `strip`."""

    def operation(call: Invocation) -> Value | None:
        text = (
            call.receiver
            if call.receiver is not None and not call.args
            else call.args[0]
            if call.args
            else None
        )
        if (call.args and isinstance(call.receiver, TEXT)) or not isinstance(text, str | Join):
            return None
        parts = text.parts if isinstance(text, Join) else (text,)
        values = [part for part in parts if not isinstance(part, str)]
        first, *rest = change("".join(part if isinstance(part, str) else "\0" for part in parts)).split("\0")
        if len(rest) != len(values):
            return None
        return join([first, *(part for pair in zip(values, rest, strict=True) for part in pair)])

    return operation


def builder(call: Invocation) -> Value:
    """`new StringBuilder(...)`, whose argument is its first text or its capacity."""
    if call.args and isinstance(call.args[0], TEXT):
        return call.args[0]
    return "" if not call.args or call.walk.start_of(call.nodes[0]).isdigit() else call.args[0]


def appends(dialect: str = "plain", end: str = "") -> Operation:
    """`builder.append(text)`, or an item added to a list."""

    def operation(call: Invocation) -> Value | None:
        added = _text(dialect, call.args) if call.args else ""
        if dialect == "plain" and len(call.args) > 1:
            added = HOLE
        result: Value
        if isinstance(call.receiver, Items):
            result = items((*call.receiver.values, added))
        elif isinstance(call.receiver, TEXT):
            result = join((call.receiver, added, end))
        else:
            return None
        if name := call.receiver_name():
            call.walk.variables.assign(name, result)
            call.walk.variables.buffers.add(name)
        return result

    return operation


def concatenates(call: Invocation) -> Value:
    """`text.concat(more...)`, which leaves its receiver as it was."""
    receiver = call.receiver
    return join([receiver, *call.args] if isinstance(receiver, TEXT) else call.args)


def joins(call: Invocation) -> Value | None:
    """A list literal joined by a separator, whichever of them is the receiver."""
    given = [call.receiver, *call.args]
    listed = next((value for value in given if isinstance(value, Items)), None)
    separator = next((value for value in given if isinstance(value, str)), None)
    if listed is None or separator is None or not listed.values:
        return None
    return join([part for value in listed.values for part in (separator, value)][1:])


def joins_arguments(call: Invocation) -> Value | None:
    """`String.join(separator, first, second...)`"""
    if len(call.args) < 3 or not isinstance(call.args[0], str):
        return joins(call)
    return joins(call._replace(receiver=None, args=[call.args[0], items(call.args[1:])]))


def writes(dialect: str, at: int, *, append: bool = False, to_buffers_only: bool = False) -> Operation:
    """`snprintf(buffer, size, template, args...)`: the first argument receives the text."""

    def operation(call: Invocation) -> Value | None:
        match = _DESTINATION.fullmatch(call.walk.start_of(call.nodes[0])) if call.nodes else None
        if match is None:
            return None
        name, variables = match[1].decode(), call.walk.variables
        old = variables.values.get(name, HOLE)
        if to_buffers_only and not isinstance(old, TEXT):
            return None
        text = _text(dialect, call.args[at:])
        variables.assign(name, join((old, text)) if append or match["offset"] else text)
        variables.buffers.add(name)
        return HOLE

    return operation


def makes_logger(call: Invocation) -> Value:
    """`getLogger(name)`"""
    name = call.args[0] if call.args else ""
    return Ref(
        "logger()", name.logger or name if isinstance(name, Ref) else name if isinstance(name, TEXT) else ""
    )


GETTEXT = {
    "_ N_ gettext ugettext gettext_noop gettext_lazy": passes(0),
    "ngettext ungettext": passes(0, 1),
    "dgettext pgettext": passes(1),
}
