"""Packages, classes and functions: what gives a statement its scope and its function."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from linestamp_symbols.source import names
from linestamp_symbols.source.facts import Function
from linestamp_symbols.source.roles.flow import forget, last
from linestamp_symbols.source.values import HOLE, Param, Value
from linestamp_symbols.source.variables import Variables
from linestamp_symbols.source.walk import Role, Selector, Walk, parts, pick, text_of

Namer = Callable[[Walk, Node], str]

_ALIASED = re.compile(r"(\w+)(?:(?:\s+as\s|:(?!:))\s*(\w+))?")
_DOTTED = re.compile(r"\w+(?:\.\w+)*")
_NAMES = ("identifier", "variable_name", "field_identifier")
_NAME_FIELDS = ("name", "declarator", "pattern")
_RECEIVERS = re.compile(rb"(&?(mut )?self|cls)\b|this |void$|[*/]$")


def named(selector: Selector) -> Namer:
    return lambda walk, node: text_of(pick(node, selector))


def called(name: str) -> Namer:
    return lambda walk, node: name


_NAME = named("name")


def imports(walk: Walk, node: Node) -> Value:
    for path in _DOTTED.findall(text_of(node)):
        steps = path.split(".")[:32]
        walk.scan.imports.update({step: ".".join(steps[: i + 1]) for i, step in enumerate(steps)})
    _note_logging_names(walk, text_of(node))
    return HOLE


def _note_logging_names(walk: Walk, statement: str) -> None:
    """`from logging import error`, `import logging as lg_`, `const { warn: caution } = require("./log")`"""
    if names.is_logger(statement):
        for name, alias in _ALIASED.findall(statement):
            if names.level_of_method(name):
                walk.scan.logging_names[alias or name] = f"logger.{name}"
            elif alias and names.is_logger(name):
                walk.scan.logging_names[f"{alias}."] = f"{name}."


def package(name: Namer = _NAME, separator: str = ".", in_module: bool = False) -> Role:
    """Names the scope of its body or, having none, of the rest of the file."""

    def role(walk: Walk, node: Node) -> Value:
        outer = walk.place
        inner = "".join(name(walk, node).split())
        # The file's own name stands in only until the code names a scope.
        scope = outer.scope + separator + inner if in_module or outer.scope != walk.scan.module else inner
        walk.place = outer._replace(scope=scope or outer.scope, holder=scope or outer.scope)
        last(walk, node)
        if pick(node, "body") is not None:
            walk.place = outer
        return HOLE

    return role


def container(name: Namer = _NAME, separator: str | None = None, nested: str | None = None) -> Role:
    """A class. With a `separator` it is a scope; without, it qualifies the names of its functions."""

    def role(walk: Walk, node: Node) -> Value:
        place, outer, own = walk.place, walk.variables, name(walk, node)
        scope, classes = place.scope, (*place.classes, own) if own else place.classes
        if separator is not None and own:
            joint = nested if nested and place.classes else separator
            scope = own if scope == walk.scan.module else scope + joint + own
        holder = scope if separator is not None else ".".join((place.scope, *classes))
        walk.variables = outer.copy()
        with walk.within(scope=scope, classes=classes, holder=holder):
            last(walk, node)
        walk.variables = outer
        return HOLE

    return role


def initializer(name: Namer, then: Role = last) -> Role:
    """Code outside any function that runs under a name such as `<clinit>`."""

    def role(walk: Walk, node: Node) -> Value:
        with walk.within(function=name(walk, node)):
            return then(walk, node)

    return role


def declared_name(node: Node | None) -> Node | None:
    """The identifier inside a parameter or a declarator."""
    while node is not None and node.type not in _NAMES:
        inner = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        children = parts(node)
        holding = (child for child in children if child.type in _NAMES or child.type.endswith("_pattern"))
        node = inner or next(holding, children[-1] if children else None)
    return node


def parameter_names(walk: Walk, parameters: Node | None) -> list[str]:
    if parameters is None:
        return []
    found: list[str] = []
    for parameter in parts(parameters) or [parameters]:
        if parameter.type.endswith(("_modifiers", "array_type")) or _RECEIVERS.match(
            walk.start_of(parameter)
        ):
            continue
        several = [name for name in parameter.children_by_field_name("name") if name.is_named]
        found.extend(text_of(declared_name(name)) for name in several or [parameter])
    return found


def enter_function(
    walk: Walk, node: Node, name: str, parameters: Sequence[str], rest: str, qualifier: Sequence[str] = ()
) -> Value:
    """Evaluates `node` as a function whose parameter `rest` takes the remaining arguments."""
    place, outer, left = walk.place, walk.variables, walk.left
    owner = len(walk.scan.functions)
    walk.scan.functions.append(Function(name, place.holder, tuple(parameters), bool(rest)))
    walk.variables = Variables(outer.values.copy() if place.owner >= 0 else None)
    walk.variables.widen(place.writes, 0, place.end, known=1)
    for index, parameter in enumerate(parameters):
        walk.variables.assign(parameter, Param(owner, index, parameter, parameter == rest))
    with walk.within(function=".".join((*qualifier, name)), owner=owner, end=node.end_byte, looped=False):
        last(walk, node)
    walk.variables, walk.left = outer, left
    return HOLE


def function(
    name: Namer = _NAME, parameters: Selector | Callable[[Node], Node | None] = "parameters"
) -> Role:
    def role(walk: Walk, node: Node) -> Value:
        listed = parameters(node) if callable(parameters) else pick(node, parameters)
        rest = walk.language.variadic.search(text_of(listed)[:2000])
        *qualifier, own = name(walk, node).split(".")
        place = walk.place
        if place.holder != place.scope:
            qualifier = [*place.classes, *qualifier]
        return enter_function(
            walk, node, own, parameter_names(walk, listed), rest[1] if rest else "", qualifier
        )

    return role


def closure(parameters: Selector = "parameters") -> Role:
    """A function without a name. It is worth its result, for loggers that take a lazy message."""

    def role(walk: Walk, node: Node) -> Value:
        outer, left, place = walk.variables, walk.left, walk.place
        walk.variables = outer.copy()
        walk.variables.widen(place.writes, node.start_byte, place.end)
        forget(walk, pick(node, parameters))
        result = last(walk, node)
        outer.widen(place.writes, node.start_byte, node.end_byte)
        walk.variables, walk.left = outer, left
        return result

    return role
