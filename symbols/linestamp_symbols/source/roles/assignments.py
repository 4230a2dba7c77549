"""Declarations and assignments of variables, constants and loggers."""

import re

from tree_sitter import Node

from linestamp_symbols.source import names
from linestamp_symbols.source.facts import Definition
from linestamp_symbols.source.roles.flow import forget, maybe
from linestamp_symbols.source.values import HOLE, TEXT, Items, Keyword, Ref, Value, either, formatted, join
from linestamp_symbols.source.walk import Role, Selector, Walk, parts, pick, text_of

_VARIABLE = re.compile(r"[$@]{0,2}\w+")
_FIELD = re.compile(r"(?:\$?\w+(?:\.|->|::))+[#$]?(\w+)")
_UNCHANGING = re.compile(rb"\b(const|constexpr|final|val|readonly)\b[^;(){}]*$")
_BUFFER_TYPE = re.compile(rb"String(Builder|Buffer)|stringstream|strings\.Builder|bytes\.Buffer")
_LOOK_BEHIND = 120
_LONGEST_TARGET = 200


def _declaration_before(walk: Walk, target: Node) -> bytes:
    start = target.start_byte
    return walk.place.source[max(0, start - _LOOK_BEHIND) : start].rpartition(b"\n")[2]


def define(walk: Walk, name: str, value: Value, holder: str | None = None) -> None:
    """Makes a constant known to the other functions and files."""
    holder = holder or walk.place.holder
    if isinstance(value, Items):
        for entry in value.values:
            if isinstance(entry, Keyword):
                define(walk, entry.name, entry.value, f"{holder}.{name}")
    elif isinstance(value, TEXT) or (isinstance(value, Ref) and names.may_be_constant(value.path)):
        walk.scan.constants.append(Definition(name, holder, value))
        walk.constant_names.add(name)


def store(walk: Walk, target: Node, value: Value, operator: str = "=", constant: bool = False) -> None:
    written = walk.start_of(target, _LONGEST_TARGET).decode(errors="replace")
    is_variable = _VARIABLE.fullmatch(written)
    field = None if is_variable else _FIELD.fullmatch(written)
    if not is_variable and not field:
        if target.type.endswith(("pattern", "list", "tuple", "tuple_expression", "declaration", "literal")):
            forget(walk, target)
        elif (container := _VARIABLE.match(written)) and container[0] in walk.variables.values:
            changed = walk.variables.values[container[0]]
            if isinstance(changed, (*TEXT, Items)):
                walk.variables.assign(container[0], HOLE)
        return
    name = field[1] if field else written
    shared = field or walk.place.owner < 0 or name.startswith("@")
    if shared and isinstance(value, Ref) and (value.logger or names.is_logger(value.path)):
        walk.scan.loggers.append(Definition(name, walk.place.holder, value))
    if field:
        if isinstance(walk.variables.values.get(written.partition(".")[0]), Items):
            walk.variables.assign(written.partition(".")[0], HOLE)
        return
    if operator != "=":
        value = _updated(walk.lookup(name), operator, value)
    walk.variables.assign(name, value)
    if isinstance(value, TEXT) and _BUFFER_TYPE.search(
        walk.place.source, target.end_byte, target.end_byte + 32
    ):
        walk.variables.buffers.add(name)
    if walk.place.owner < 0 and value is not HOLE:
        unchanging = constant or name.isupper() or _UNCHANGING.search(_declaration_before(walk, target))
        if unchanging:
            define(walk, name, value)


def _updated(old: Value, operator: str, value: Value) -> Value:
    if operator in ("+=", ".=") and (isinstance(old, TEXT) or isinstance(value, TEXT)):
        return join((old, value))
    if operator == "%=" and isinstance(old, TEXT):
        return formatted("python", old, value.values if isinstance(value, Items) else (value,))
    return either((old, value)) if operator in ("||=", "??=") else HOLE


def declare(walk: Walk, target: Node, declaration: Node) -> None:
    """A variable without a value: empty text if its type is one that text is built in."""
    if _BUFFER_TYPE.search(walk.start_of(declaration)):
        walk.variables.assign(text_of(target), "")
        walk.variables.buffers.add(text_of(target))
    else:
        forget(walk, target)


def assign(left: Selector = "left", right: Selector = "right", constant: bool = False) -> Role:
    """Gives a value to a name, or each of a list of values to a list of names."""

    def role(walk: Walk, node: Node) -> Value:
        target, source = pick(node, left), pick(node, right)
        if target is None:
            return walk.value(source)
        if target.type == "variable_declaration":
            target = pick(target, 0) or target
        if source is None or source.start_byte <= target.start_byte:
            declare(walk, target, node)
            return HOLE
        operator = text_of(node.child_by_field_name("operator")) or "="
        if source.type != "expression_list":
            value = walk.value(source)
            if otherwise := node.child_by_field_name("alternative"):
                maybe(walk, otherwise)
            store(walk, target, value, operator, constant)
            return value
        several = [name for name in node.children_by_field_name("name") if name.is_named]
        targets, values = several or parts(target) or [target], [walk.value(each) for each in parts(source)]
        for position, each in enumerate(targets):
            store(walk, each, values[position] if len(values) == len(targets) else HOLE, operator, constant)
        return HOLE

    return role
