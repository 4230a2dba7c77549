"""String literals, with their escapes and interpolations."""

import re
import sys
import textwrap
from collections.abc import Callable

from tree_sitter import Node

from linestamp_symbols.source.values import HOLE, Value, join
from linestamp_symbols.source.walk import Role, Walk, parts

_OPENING = re.compile(r"""([\w@$]*)(#*)("{3,}|'{3}|["'`])|%[qQ]?\W""")
_ESCAPE = re.compile(
    r"\\(?:[xu]\{(?P<braced>[0-9a-fA-F]{1,6})\}|(?P<bytes>x[0-9a-fA-F]{2})|u(?P<short>[0-9a-fA-F]{4})"
    r"|U(?P<long>[0-9a-fA-F]{8})|(?P<octal>[0-7]{1,3})|(?P<named>N\{[^}]*\})|(?P<other>.))",
    re.DOTALL,
)
_SIMPLE = dict(zip("ntrabfve\n\\\"'`$#/", [*"\n\t\r\a\b\f\v\x1b", "", *"\\\"'`$#/"], strict=True))
_UNKNOWN = "\ufffd"
SLOT = "\x00\x01"
"""Stands for an interpolation while the text around it is unquoted."""


def _unescaped(match: re.Match[str]) -> str:
    if match["other"]:
        return _SIMPLE.get(match["other"], match[0])
    if match["named"]:
        return _UNKNOWN
    if match["bytes"] or match["octal"]:
        # Whether a high byte is a character or a part of one differs by language.
        code = int(match["octal"], 8) if match["octal"] else int(match["bytes"][1:], 16)
        return chr(code) if code < 0x80 else _UNKNOWN
    code = int(match["braced"] or match["short"] or match["long"], 16)
    return chr(code) if code <= sys.maxunicode else _UNKNOWN


def unescape(text: str) -> str:
    return _ESCAPE.sub(_unescaped, text) if "\\" in text else text


def unquote(text: str) -> tuple[str, str]:
    """A literal's opening (`rf'`) and what stands between its quotes."""
    match = _OPENING.match(text)
    if match is None:
        return "", text
    closing = len(match[2] or "") + len(match[3] or "}")
    if match[3] and len(text) < match.end() + closing:
        return match[0], ""
    return match[0], text[match.end() : -closing]


def escaped(text: str) -> str:
    return unescape(unquote(text)[1])


def raw(text: str) -> str:
    return unquote(text)[1]


def single_quoted(text: str) -> str:
    """Only a quote and a backslash can be escaped."""
    return re.sub(r"\\([\\'])", r"\1", raw(text))


def undoubled(text: str) -> str:
    return text.replace("{{", "{").replace("}}", "}")


def dedented(text: str) -> str:
    """A block whose first line is only its opening."""
    return textwrap.dedent(text.partition("\n")[2])


def string(read: Callable[[str], str] = escaped, slots: str = "", inline: bytes = b"") -> Role:
    """A literal. `read` turns its source into its text; `slots` are the node types interpolated.

    `inline` finds the names of interpolated variables that the grammar leaves in the text.
    """
    slot_types = frozenset(slots.split())

    def role(walk: Walk, node: Node) -> Value:
        source, position = walk.place.source, node.start_byte
        pieces: list[bytes] = []
        values: list[Value] = []

        def add(piece: bytes) -> None:
            split = re.split(inline, piece) if inline else [piece]
            pieces.extend(split[::2])
            values.extend(walk.lookup(name.decode()) for name in split[1::2])

        for child in node.named_children if slot_types else ():
            if child.type in slot_types:
                start, end = child.start_byte, child.end_byte
                braced = source[start - 1 : start] == b"{" and source[start : start + 1] == b"$"
                braced = braced and source[end : end + 1] == b"}" and child.type != "template_substitution"
                add(source[position : start - braced])
                values.append(walk.value(child))
                position = end + braced
        add(source[position : node.end_byte])
        first, *rest = read(SLOT.encode().join(pieces).decode(errors="replace")).split(SLOT)
        if len(rest) != len(values):
            return HOLE
        return join([first, *(part for pair in zip(values, rest, strict=True) for part in pair)])

    return role


def interpolation(walk: Walk, node: Node) -> Value:
    """Its expression's value, unless a conversion or a width changes that."""
    values = [walk.value(child) for child in parts(node) if child.type != "interpolation_brace"]
    return values[0] if len(values) == 1 else HOLE


def adjacent(walk: Walk, node: Node) -> Value:
    """Literals side by side."""
    return join([walk.value(child) for child in parts(node)])
