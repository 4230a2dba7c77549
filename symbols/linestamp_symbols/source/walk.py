"""The evaluator: one pass over a syntax tree that follows text through variables into calls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import tree_sitter
from tree_sitter import Node

from linestamp_symbols.source import limits, names
from linestamp_symbols.source.facts import Call, Scan
from linestamp_symbols.source.language import Language
from linestamp_symbols.source.operations import Operation
from linestamp_symbols.source.values import CALLER, HOLE, Either, Hole, Items, Keyword, Param, Ref, Value
from linestamp_symbols.source.variables import Variables, Writes

type Role = Callable[[Walk, Node], Value]
type Selector = str | int
"""Picks a child: a field's name, `@type`, or a position among the named children."""

_COMMENTS = frozenset({"comment", "line_comment", "block_comment", "multiline_comment"})


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type not in _COMMENTS]


def pick(node: Node, selector: Selector | None) -> Node | None:
    if selector is None:
        return None
    if isinstance(selector, int):
        children = parts(node)
        return children[selector] if -len(children) <= selector < len(children) else None
    if selector[0] == "@":
        return next((child for child in node.named_children if child.type == selector[1:]), None)
    return node.child_by_field_name(selector)


def text_of(node: Node | None) -> str:
    return "" if node is None else (node.text or b"").decode(errors="replace")


def _by_name[T](table: Mapping[str, T]) -> dict[str, T]:
    return {name: item for key, item in table.items() for name in key.split()}


@cache
def _prepared(language: Language) -> tuple[tree_sitter.Parser, dict[str, Role], dict[str, Operation]]:
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammar()))
    return parser, _by_name(language.roles), _by_name(language.operations)


class Place(NamedTuple):
    """Where in the program the walk is."""

    source: bytes
    writes: Writes
    scope: str
    holder: str
    first_line: int = 1
    classes: tuple[str, ...] = ()
    function: str = ""
    owner: int = -1
    end: int = 2**62
    """The byte at which the function ends."""
    looped: bool = False


class Walk:
    def __init__(self, language: Language, scan: Scan, source: bytes) -> None:
        self.language = language
        self.scan = scan
        self.parser, self.roles, self.operations = _prepared(language)
        self.place = Place(source, Writes(source), scan.module, scan.module)
        self.variables = Variables()
        self.left = False
        """This path has returned or thrown."""
        self.implied: Value | None = None
        """The receiver of a member that is written without one."""
        self.constant_names: set[str] = set()
        """Those defined so far, which need not be spelt like constants."""
        self._depth = 0
        self._postponed: list[tuple[Node, Role | None, Place]] = []

    def run(self, root: Node) -> None:
        self._postponed.append((root, None, self.place))
        while self._postponed:
            node, role, self.place = self._postponed.pop()
            self.variables = Variables()
            self.value(node, role)
        self.scan.calls.sort(key=lambda call: call.line)

    def value(self, node: Node | None, role: Role | None = None) -> Value:
        if node is None:
            return HOLE
        if self._depth > limits.MAX_DEPTH:
            self._postponed.append((node, role, self.place))
            return HOLE
        self._depth += 1
        role = role or self.roles.get(node.type)
        result: Value = HOLE
        if role is None:
            for child in node.named_children:
                self.value(child)
        else:
            result = role(self, node)
        self._depth -= 1
        return result

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        outer = self.place
        self.place = outer._replace(**changes)
        yield
        self.place = outer

    @contextmanager
    def embedded(self, code: str, at: Node) -> Iterator[Node]:
        """Parses code that the grammar leaves as tokens, such as a macro's body."""
        source = code.encode()
        with self.within(source=source, writes=Writes(source), first_line=self.line(at)):
            yield self.parser.parse(source).root_node

    def line(self, node: Node) -> int:
        return self.place.first_line + node.start_point[0]

    def start_of(self, node: Node, size: int = 64) -> bytes:
        """A node's first bytes; all of its text could be most of the file."""
        start = node.start_byte
        return self.place.source[start : min(start + size, node.end_byte)]

    def lookup(self, name: str) -> Value:
        found = self.variables.values.get(name)
        return Ref(name) if found is None else found

    def record(self, node: Node, targets: Sequence[str], args: Sequence[Value], logger: Value = "") -> None:
        place = self.place
        if any(map(self.may_be_text, args)):
            end_line = place.first_line + node.end_point[0]
            where = (place.scope, place.function, place.holder, place.owner, place.looped)
            self.scan.calls.append(
                Call(tuple(targets), tuple(args), logger, *where, self.line(node), end_line)
            )

    def may_be_text(self, value: Value) -> bool:
        if isinstance(value, Hole):
            return value is CALLER
        if isinstance(value, Ref):
            return names.may_be_constant(value.path) or value.path in self.constant_names
        if isinstance(value, Param):
            if value.owner < 0:
                return False
            function = self.scan.functions[value.owner].name
            return value.rest or names.may_be_message(value.name) or names.is_logging_function(function)
        if isinstance(value, Keyword):
            return self.may_be_text(value.value)
        if isinstance(value, Items | Either):
            return any(map(self.may_be_text, value.values if isinstance(value, Items) else value.options))
        return value != ""
