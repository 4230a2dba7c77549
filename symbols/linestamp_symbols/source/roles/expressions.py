"""Names, operators and literals of collections."""

from dataclasses import dataclass

from tree_sitter import Node

from linestamp_symbols.source import limits, names
from linestamp_symbols.source.operations import Invocation
from linestamp_symbols.source.roles.assignments import store
from linestamp_symbols.source.roles.flow import last
from linestamp_symbols.source.values import (
    FALSE,
    HOLE,
    SPREAD,
    TEXT,
    TRUE,
    Items,
    Param,
    Ref,
    Value,
    either,
    entry,
    formatted,
    items,
    join,
    keyword,
)
from linestamp_symbols.source.walk import Role, Selector, Walk, parts, pick, text_of

STREAM = "<<"
"""The method that writing to a stream is recorded as."""
_TRUTHS = dict.fromkeys(b"0 false null nullptr none nil undefined".split(), FALSE) | {
    b"1": TRUE,
    b"true": TRUE,
}


def variable(walk: Walk, node: Node) -> Value:
    return walk.lookup(text_of(node))


def truth(walk: Walk, node: Node) -> Value:
    """A literal that is not text."""
    return _TRUTHS.get(walk.start_of(node).lower(), HOLE)


def qualified(walk: Walk, node: Node) -> Value:
    """A name with its namespaces, none of which is a variable."""
    return Ref(text_of(node).replace("::", ".").replace("\\", ".").strip("."))


def path_of(walk: Walk, node: Node | None, value: Value) -> str:
    """What a receiver is called: where its value came from, then the variable that holds it."""
    path = value.path if isinstance(value, Ref) else ""
    if node is not None and node.type in ("identifier", "variable_name", "instance_variable"):
        name = text_of(node)
        if not path or names.last_name(path) != name:
            return f"{path}.{name}" if path else name
    if len(path) > limits.MAX_PATH:
        return path[: limits.MAX_PATH // 2] + path[-limits.MAX_PATH // 2 :]
    return path or "?"


def simple_name(node: Node | None) -> str:
    """A method's name without its type arguments."""
    return text_of(node).partition("<")[0].lstrip("#")


@dataclass(frozen=True)
class Member:
    """`receiver.name`"""

    receiver: Selector | None
    name: Selector

    def __call__(self, walk: Walk, node: Node) -> Value:
        holder, value, name = self.split(walk, node)
        if isinstance(value, Items) and (found := entry(value.values, name)) is not None:
            return found
        if isinstance(value, TEXT) and (operation := walk.operations.get(name)):
            return operation(Invocation(walk, node, value, (), ())) or HOLE
        return Ref(f"{path_of(walk, holder, value)}.{name}", value.logger if isinstance(value, Ref) else "")

    def split(self, walk: Walk, node: Node) -> tuple[Node | None, Value, str]:
        holder = pick(node, self.receiver)
        value = walk.implied if holder is None and walk.implied is not None else walk.value(holder)
        return holder, value, simple_name(pick(node, self.name))


def operators(concat: str = "+", percent: str = "") -> Role:
    """Binary operators. `percent` is the dialect of `%`, in a language where that formats."""

    def role(walk: Walk, node: Node) -> Value:
        # A long concatenation nests to the left, so it is followed without recursion.
        steps, first = [], node
        while first.type == node.type and (left := first.child_by_field_name("left")):
            steps.append(first)
            first = left
        if not steps:
            return last(walk, node)
        value = walk.value(first)
        written: list[Value] = []
        for step in reversed(steps):
            operator = text_of(step.child_by_field_name("operator"))
            right = walk.value(step.child_by_field_name("right"))
            if operator == STREAM:
                written.append(right)
            elif operator == concat:
                value = join((value, right)) if walk.may_be_text(value) or walk.may_be_text(right) else HOLE
            elif operator == "%" and percent and walk.may_be_text(value):
                value = formatted(percent, value, right.values if isinstance(right, Items) else (right,))
            elif operator in ("or", "||", "??", "?:"):
                value = either((value, right))
            elif isinstance(value, TEXT) and (operation := walk.operations.get(operator)):
                args = right.values if isinstance(right, Items) else (right,)
                value = operation(Invocation(walk, node, value, args, ())) or HOLE
            else:
                if operator == "+=":
                    store(walk, first, right, operator)
                value = HOLE
        return _write(walk, node, first, value, join(written)) if written else value

    return role


def _write(walk: Walk, node: Node, target: Node, stream: Value, text: Value) -> Value:
    if isinstance(stream, TEXT):
        store(walk, target, text, "+=")
        return join((stream, text))
    if isinstance(stream, Items):
        store(walk, target, items((*stream.values, text)))
    else:
        walk.record(node, [f"{path_of(walk, target, stream)}.{STREAM}"], [text])
    return HOLE


def collection(walk: Walk, node: Node) -> Value:
    return items([walk.value(child) for child in parts(node)])


def pair(key: Selector = 0, value: Selector = -1) -> Role:
    """A named argument or an entry of a map; without its name, only the value."""

    def role(walk: Walk, node: Node) -> Value:
        name, content = pick(node, key), pick(node, value)
        if name is None or name == content:
            return walk.value(content)
        return keyword(walk.start_of(name).decode(errors="replace").strip("\"':"), walk.value(content))

    return role


def spread(walk: Walk, node: Node) -> Value:
    value = walk.value(pick(node, 0))
    return value if isinstance(value, Param) and value.rest else SPREAD


def spread_keywords(walk: Walk, node: Node) -> Value:
    last(walk, node)
    return keyword("", HOLE)
