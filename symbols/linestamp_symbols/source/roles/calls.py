"""Calls: those that build text are carried out, and those that are given text are recorded."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from linestamp_symbols.source import names
from linestamp_symbols.source.operations import Invocation
from linestamp_symbols.source.roles.expressions import Member, path_of, simple_name
from linestamp_symbols.source.values import HOLE, TEXT, Either, Items, Ref, Value, join
from linestamp_symbols.source.walk import Role, Selector, Walk, parts, pick

_PASSED = re.compile(rb"(?P<address>&(?:mut )?|out |ref )?(?P<name>\$?\w+)")
_REWRITES = re.compile(
    r"(?i)insert|replace|reverse|set|delete|remove|clear|reset|truncate|mem|read|recv|f?get"
)
_READS_ONLY = re.compile(r"(str)?len(gth)?|size|strn?(case)?cmp|isEmpty|empty")


def call(
    function: Selector = "function",
    arguments: Selector = "arguments",
    receiver: Selector | None = None,
    body: Selector | None = None,
) -> Role:
    """A call, or a constructor with its `body`. `receiver` is for grammars with no node for `a.b`."""

    def role(walk: Walk, node: Node) -> Value:
        listed = pick(node, arguments)
        nodes = [] if listed is None else parts(listed) if "arg" in listed.type else [listed]
        result = invoke(walk, node, pick(node, function), nodes, pick(node, receiver))
        walk.value(pick(node, body))
        return result

    return role


def invoke(
    walk: Walk, node: Node, callee: Node | None, nodes: Sequence[Node], holder: Node | None = None
) -> Value:
    if callee is not None and callee.type in ("generic_function", "template_function", "generic_type"):
        callee = pick(callee, 0)
    role = None if callee is None else walk.roles.get(callee.type)
    receiver: Value | None = None
    if callee is not None and isinstance(role, Member):
        holder, receiver, name = role.split(walk, callee)
        targets = [f"{path_of(walk, holder, receiver)}.{name}"]
    elif holder is not None:
        receiver = walk.value(holder)
        targets = [f"{path_of(walk, holder, receiver)}.{simple_name(callee)}"]
    else:
        targets = _targets(walk, callee)
    args = [walk.value(argument) for argument in nodes]
    return apply(Invocation(walk, node, receiver, args, nodes), targets)


def _targets(walk: Walk, callee: Node | None) -> list[str]:
    """The functions that a name may stand for: a variable can hold any of several."""
    value = walk.value(callee)
    options = value.options if isinstance(value, Either) else (value,)
    paths = [option.path for option in options if isinstance(option, Ref) and not option.path.endswith(")")]
    if paths:
        return paths
    if callee is not None and callee.named_child_count == 0:
        return [simple_name(callee)]
    return [path_of(walk, None, value)]


def apply(invocation: Invocation, targets: Sequence[str]) -> Value:
    walk, node, receiver, args, _ = invocation
    path = targets[0]
    holder, _, name = path.rpartition(".")
    operation = walk.operations.get(f"{names.last_name(holder)}.{name}") or walk.operations.get(name)
    if operation is not None and (result := operation(invocation)) is not None:
        return result
    if walk.place.owner >= 0:
        walk.scan.functions[walk.place.owner].calls += 1
    # A parameter or a local is not the field or global that it may share a name with.
    logger = receiver.logger if isinstance(receiver, Ref) else "" if receiver is None else HOLE
    walk.record(node, targets, args, logger)
    _allow_for_changes(invocation, name)
    # A level among the arguments stays in the path, for `LOG(INFO) << ...` and `log.at(WARNING).log(...)`.
    first = names.last_name(args[0].path) if args and isinstance(args[0], Ref) else ""
    is_level = (first[:1].isupper() or name.isupper()) and names.level_within(first)
    return Ref(f"{path}({first if is_level else ''})", logger)


def _allow_for_changes(invocation: Invocation, name: str) -> None:
    """A function may write to a buffer, a list or an address that it is given."""
    walk, receiver = invocation.walk, invocation.receiver
    variables = walk.variables
    if _READS_ONLY.fullmatch(name):
        return
    if isinstance(receiver, (*TEXT, Items)) and (held := invocation.receiver_name()):
        if isinstance(receiver, Items):
            variables.assign(held, HOLE)
        elif held in variables.buffers:
            variables.assign(held, HOLE if _REWRITES.match(name) else join((receiver, HOLE)))
    for node in invocation.nodes:
        match = _PASSED.fullmatch(walk.start_of(node))
        variable = match["name"].decode() if match else ""
        value = variables.values.get(variable)
        if match is None or not isinstance(value, (*TEXT, Items)) or names.is_logging_function(name):
            continue
        if variable in variables.buffers and not _REWRITES.match(name):
            variables.assign(variable, join((value, HOLE)))
        elif variable in variables.buffers or isinstance(value, Items) or _lends(walk, match["address"]):
            variables.assign(variable, HOLE)


def _lends(walk: Walk, address: bytes | None) -> bool:
    """Whether an argument so marked may be changed. Rust's plain `&` only lets it be read."""
    return address is not None and not (address == b"&" and walk.language.name == "rust")
