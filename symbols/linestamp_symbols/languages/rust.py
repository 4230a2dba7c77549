"""Rust: log, tracing, slog and the print macros."""

import re

import tree_sitter_rust
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, Ref, Value, entry, keyword
from linestamp_symbols.source.walk import Walk, pick, text_of

_LONGEST_EXPRESSION = 2000
_FIELD = re.compile(rb'([\w.]+|"[\w.]+")\s*(?:=(?![=>])|:(?!:))')
_STANDARD_STREAM = re.compile(rb"\(\s*(&mut )?(\w+::)*std(out|err)\b")
_CAPTURED = re.compile(r"\{([A-Za-z_]\w*)\}")


def _argument(walk: Walk, tokens: list[Node]) -> Value:
    """The grammar leaves a macro's arguments as tokens."""
    named = _FIELD.match(walk.place.source, tokens[0].start_byte, tokens[-1].end_byte)
    if named and (rest := [token for token in tokens if token.start_byte >= named.end()]):
        return keyword(named[1].decode().strip('"'), _expression(walk, rest))
    return _expression(walk, tokens)


def _expression(walk: Walk, tokens: list[Node]) -> Value:
    kinds = [token.type for token in tokens[:3]]
    if len(tokens) == 1:
        return walk.value(tokens[0])
    if kinds[1:] == ["!", "token_tree"] and len(tokens) == len(kinds):
        return _expand(walk, text_of(tokens[0]), tokens[2])
    code = walk.place.source[tokens[0].start_byte : tokens[-1].end_byte][: _LONGEST_EXPRESSION + 1]
    if re.fullmatch(rb"\w+(::\w+)+", code):
        return Ref(code.decode().replace("::", "."))
    if b'"' in code and len(code) <= _LONGEST_EXPRESSION and not re.search(rb"=>|;|\$", code):
        with walk.embedded(f"fn f() {{{code.decode(errors='replace')}}}", tokens[0]) as root:
            return walk.value(pick(root.children[0], "body"))
    return _nested_macros(walk, tokens)


def _nested_macros(walk: Walk, tokens: list[Node]) -> Value:
    for position, token in enumerate(tokens):
        if token.type == "token_tree" and position > 1 and tokens[position - 1].type == "!":
            _expand(walk, text_of(tokens[position - 2]), token)
        elif token.named_child_count:
            walk.value(token)
    return HOLE


def _expand(walk: Walk, name: str, tree: Node) -> Value:
    return walk.value(tree, lambda walk, tree: _invoke(walk, name, tree))


def _invoke(walk: Walk, name: str, tree: Node) -> Value:
    if name not in walk.operations and b'"' not in (tree.text or b"") and b"$" not in (tree.text or b""):
        return HOLE
    groups: list[list[Node]] = [[]]
    for token in tree.children[1:-1]:
        if token.type in (",", ";"):
            groups.append([])
        elif "comment" not in token.type:
            groups[-1].append(token)
    groups = [group for group in groups if group]
    args = [_argument(walk, group) for group in groups]
    captured = [found for text in args if isinstance(text, str) for found in _CAPTURED.findall(text)]
    args += [keyword(found, walk.lookup(found)) for found in captured]
    target = entry(args, "target")
    receiver = None if target is None else Ref("", target)
    return calls.apply(op.Invocation(walk, tree, receiver, args, [group[0] for group in groups]), [name])


def _macro(walk: Walk, node: Node) -> Value:
    tree = pick(node, "@token_tree")
    return HOLE if tree is None else _expand(walk, text_of(pick(node, "macro")).rpartition(":")[2], tree)


def _macro_rule(walk: Walk, node: Node) -> Value:
    pattern = text_of(pick(node, "left"))
    parameters = re.findall(r"\$\w+(?=:)", pattern)
    rest = re.search(r"\$\([^$]*(\$\w+):", pattern)
    name = text_of(node.parent and pick(node.parent, "name"))
    return definitions.enter_function(walk, node, name, parameters, rest[1] if rest else "")


def _repetition(walk: Walk, node: Node) -> Value:
    values = [walk.value(child) for child in node.named_children]
    return values[0] if len(values) == 1 else HOLE


def _write(call: op.Invocation) -> Value | None:
    if _STANDARD_STREAM.match(call.walk.start_of(call.node)):
        return calls.apply(call._replace(args=call.args[1:], nodes=call.nodes[1:]), ["print"])
    return op.writes("braces", 1, append=True, to_buffers_only=True)(call)


LANGUAGE = Language(
    name="rust",
    grammar=tree_sitter_rust.language,
    dialect="braces",
    apis=[
        Api("e?print(ln)?", "^$", "braces", 0, Level.UNKNOWN),
        Api("trace|debug|info|warn|error|crit|log|event", "^$", "braces"),
        Api("(log|slog|tracing)_(trace|debug|info|warn|error)", ANYTHING, "braces"),
    ],
    operations={
        "format format_args": op.formats("braces"),
        "concat": op.formats("concat"),
        "write writeln": _write,
        "String.new String.from String.with_capacity": op.builder,
        "push_str push": op.appends(),
        "to_string to_owned into as_str as_ref clone": op.unchanged,
    },
    roles={
        "use_declaration": definitions.imports,
        "mod_item": lambda walk, node: (
            definitions.package(separator="::", in_module=True)(walk, node) if pick(node, "body") else HOLE
        ),
        "impl_item": definitions.container(lambda walk, node: expressions.simple_name(pick(node, "type"))),
        "trait_item": definitions.container(),
        "function_item": definitions.function(),
        "macro_rule": _macro_rule,
        "closure_expression": definitions.closure(),
        "parameters attribute_item token_tree_pattern": flow.ignore,
        "block parenthesized_expression reference_expression else_clause match_expression": flow.last,
        "expression_statement": flow.last,
        "if_expression": flow.branch("condition"),
        "match_block": flow.cases(complete=True),
        "match_arm let_condition": flow.binding("pattern"),
        "for_expression while_expression loop_expression": flow.loop("pattern"),
        "return_expression": flow.leave,
        "const_item static_item": assignments.assign("name", "value"),
        "let_declaration": assignments.assign("pattern", "value"),
        "assignment_expression compound_assignment_expr": assignments.assign(),
        "identifier self metavariable": expressions.variable,
        "scoped_identifier": expressions.qualified,
        "field_expression": expressions.Member("value", "field"),
        "binary_expression": expressions.operators(),
        "string_literal char_literal": strings.string(
            lambda text: strings.escaped(re.sub(r"\\\n\s*", "", text))
        ),
        "raw_string_literal": strings.string(lambda text: text.partition('"')[2].rpartition('"')[0]),
        "call_expression": calls.call(),
        "macro_invocation": _macro,
        "token_tree": lambda walk, node: _nested_macros(walk, node.children),
        "token_repetition": _repetition,
    },
)
