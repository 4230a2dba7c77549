"""Ruby: Logger, Rails, Semantic Logger, OpenTelemetry's logs, puts and warn."""

import re
import textwrap

import tree_sitter_ruby
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import names
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, Value
from linestamp_symbols.source.walk import Walk, parts, pick, text_of

_STREAM = r"(?i)^(Kernel|\$?std(out|err))?$"


def _text(literal: str) -> str:
    return (strings.single_quoted if literal.startswith(("'", "%q")) else strings.escaped)(literal)


def _heredoc(walk: Walk, node: Node) -> Value:
    """Its text starts on the next line, as a node of its own."""
    newline = walk.place.source.find(b"\n", node.end_byte)
    body, around = None, node.parent
    while around is not None and around.end_byte <= newline:
        around = around.parent
    if around is not None:
        body = around.named_descendant_for_byte_range(newline, newline + 1)
    body = body.parent if body is not None and body.type != "heredoc_body" else body
    if body is None or body.type != "heredoc_body":
        return HOLE
    indent = textwrap.dedent if "~" in text_of(node) else str
    return strings.string(
        lambda text: strings.unescape(indent(text.rpartition("\n")[0].removeprefix("\n"))), "interpolation"
    )(walk, body)


def _call(walk: Walk, node: Node) -> Value:
    method, listed, block = pick(node, "method"), pick(node, "arguments"), pick(node, "block")
    nodes = parts(listed) if listed else []
    # A logger's block is its message, and an argument beside it is the program's name.
    lazy = block is not None and (names.level_of_method(text_of(method)) or text_of(method) in ("add", "log"))
    result = calls.invoke(
        walk, node, method, [block, *nodes] if block and lazy else nodes, pick(node, "receiver")
    )
    if not lazy:
        walk.value(block)
    return result


def _assignment(walk: Walk, node: Node) -> Value:
    return assignments.assign(constant=walk.start_of(node, 1).isupper())(walk, node)


LANGUAGE = Language(
    name="ruby",
    grammar=tree_sitter_ruby.language,
    dialect="plain",
    variadic=re.compile(r"(?<!\*)\*(\w+)"),
    global_names=True,
    apis=[
        Api("puts|warn|abort|write|<<", _STREAM, message=0, level=Level.UNKNOWN),
        Api("print", _STREAM, "concat", 0, Level.UNKNOWN),
        Api("printf", _STREAM, "printf", 0, Level.UNKNOWN),
        Api("trace|debug|info|warn|error|fatal|unknown|add|log|on_emit"),
        Api("debug|info|warn", "."),
    ],
    operations={
        **op.GETTEXT,
        "format sprintf": op.formats("printf"),
        "freeze dup to_s": op.unchanged,
        "String.new": op.builder,
        "concat push": op.appends(),
        "join": op.joins,
        "strip chomp": op.edits(str.strip),
        "squish": op.edits(lambda text: " ".join(text.split())),
    },
    roles={
        "class module": definitions.container(separator="::"),
        "method singleton_method": definitions.function(),
        "block do_block": definitions.closure(),
        "method_parameters heredoc_body": flow.ignore,
        "parenthesized_statements then else when block_body body_statement unary": flow.last,
        "if unless elsif conditional if_modifier unless_modifier": flow.branch("condition"),
        "case case_match": flow.cases("value"),
        "begin rescue rescue_modifier": flow.maybe,
        "for while until while_modifier until_modifier": flow.loop("pattern"),
        "return": flow.leave,
        "assignment operator_assignment": _assignment,
        "identifier constant self instance_variable class_variable global_variable": expressions.variable,
        "scope_resolution": expressions.qualified,
        "binary": expressions.operators(percent="printf"),
        "array hash": expressions.collection,
        "pair": expressions.pair("key", "value"),
        "splat_argument": expressions.spread,
        "hash_splat_argument block_argument": expressions.spread_keywords,
        "string": strings.string(_text, "interpolation"),
        "simple_symbol": strings.string(lambda symbol: symbol[1:]),
        "heredoc_beginning": _heredoc,
        "interpolation": strings.interpolation,
        "chained_string": strings.adjacent,
        "call": _call,
    },
)
