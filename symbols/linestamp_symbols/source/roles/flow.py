"""Blocks, branches and loops."""

import re

from tree_sitter import Node

from linestamp_symbols.source.values import HOLE, Guard, Param, Value, either
from linestamp_symbols.source.variables import guarded, merged
from linestamp_symbols.source.walk import Role, Selector, Walk, parts, pick, text_of

_CATCH_ALL = re.compile(rb"default\b|else\b|(case\s+)?_\s*(=>|:)")
_TEST = re.compile(
    rb"\(?(?:(?P<not>!|not )(?=\w+\)?$))?(?P<name>\w+)"
    rb"(?: (?:!==?|is not|(?P<unset>===?|is)) (?i:null|none|nil))?\)?"
)
_ELSE_IF = ("elif_clause", "else_if_clause")
_NAME = re.compile(r"\$?\w+")


def ignore(walk: Walk, node: Node) -> Value:
    return HOLE


def last(walk: Walk, node: Node) -> Value:
    """A block, a cast or parentheses: worth its last part."""
    result: Value = HOLE
    for child in parts(node):
        result = walk.value(child)
    return result


def part(selector: Selector) -> Role:
    """A node that is worth one of its parts, and has no calls in the others."""
    return lambda walk, node: walk.value(pick(node, selector))


def leave(walk: Walk, node: Node) -> Value:
    """`return` or `throw`: what this path assigned reaches no later statement."""
    result = last(walk, node)
    walk.left = True
    return result


def maybe(walk: Walk, node: Node) -> Value:
    """Code that may not run, or not to its end."""
    skipped, left = walk.variables.copy(), walk.left
    result = last(walk, node)
    walk.variables, walk.left = merged([skipped, walk.variables]), left
    return result


def _fork(walk: Walk, arms: list[Node], complete: bool, guard: Guard | None = None) -> Value:
    """`guard` holds in the first arm, and in no other path."""
    entry, left = walk.variables, walk.left
    otherwise = guard and Guard(guard.test, not guard.wanted)
    paths, guards = ([], []) if complete else ([entry], [otherwise])
    results: list[Value] = [] if complete else [HOLE]
    for arm in arms:
        walk.variables, walk.left = entry.copy(), False
        results.append(guarded(guard, walk.value(arm)))
        if not walk.left:
            paths.append(walk.variables)
            guards.append(guard)
        guard = otherwise
    walk.variables, walk.left = merged(paths or [entry], guards), left or not paths
    return either(results)


def _guard(walk: Walk, condition: Node | None) -> Guard | None:
    """For a condition that only tests whether a parameter is set."""
    match = None if condition is None else _TEST.fullmatch(walk.start_of(condition))
    test = match and walk.variables.values.get(match["name"].decode())
    return Guard(test, not (match["not"] or match["unset"])) if match and isinstance(test, Param) else None


def _after(walk: Walk, node: Node, heads: tuple[Selector, ...]) -> list[Node]:
    """Evaluates the heads, and returns the node's other parts."""
    first = [head for selector in heads if (head := pick(node, selector))]
    for head in first:
        walk.value(head)
    return [child for child in parts(node) if child not in first]


def branch(*heads: Selector) -> Role:
    """An `if` or a ternary: after its heads, one of the other parts runs."""

    def role(walk: Walk, node: Node) -> Value:
        arms, guard = _after(walk, node, heads), _guard(walk, pick(node, heads[-1]))
        return _fork(walk, arms, len(arms) > 1 and arms[-1].type not in _ELSE_IF, guard)

    return role


def cases(*heads: Selector, complete: bool = False) -> Role:
    """A `switch`, or the block of one. `complete`: the language demands that some case applies."""

    def role(walk: Walk, node: Node) -> Value:
        arms = _after(walk, node, heads)
        return _fork(walk, arms, complete or any(_CATCH_ALL.match(walk.start_of(arm)) for arm in arms))

    return role


def forget(walk: Walk, pattern: Node | None) -> None:
    """Gives unknown values to the names in a pattern."""
    if pattern is not None:
        for name in _NAME.findall(walk.start_of(pattern, 400).decode(errors="replace")):
            walk.variables.assign(name, HOLE)


def binding(pattern: Selector) -> Role:
    """A node that gives names values which can't be followed: `with ... as`, a `case` pattern."""

    def role(walk: Walk, node: Node) -> Value:
        forget(walk, pick(node, pattern))
        return last(walk, node)

    return role


def loop(pattern: Selector | None = None) -> Role:
    def role(walk: Walk, node: Node) -> Value:
        if text_of(pick(node, "condition")) in ("(0)", "(false)"):
            return last(walk, node)
        forget(walk, pick(node, pattern))
        walk.variables.widen(walk.place.writes, node.start_byte, node.end_byte)
        with walk.within(looped=True):
            maybe(walk, node)
        return HOLE

    return role
