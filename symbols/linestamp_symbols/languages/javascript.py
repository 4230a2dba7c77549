"""JavaScript: console, pino, winston, bunyan, log4js, debug and OpenTelemetry's logs."""

import re

import tree_sitter_javascript
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import Ref, Value, keyword
from linestamp_symbols.source.walk import Walk, pick, text_of

_LEVELS = "silly|trace|debug|verbose|http|info|notice|success|warn|warning|error|crit|fatal"
_STYLES = "red green yellow blue magenta cyan white gray grey bold dim italic underline"
_PAINTERS = re.compile(r"(chalk|colors|kleur|picocolors|pc|ansis)\b")
_NAMED_BY = {
    "variable_declarator": "name",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
    "assignment_expression": "left",
}


def _given_name(walk: Walk, node: Node) -> str:
    """A function expression is named by what it is assigned to."""
    before = walk.place.source[max(0, node.start_byte - 40) : node.start_byte].rstrip()
    parent = node.parent if before.endswith((b"=", b":")) else None  # finding a parent is slow
    named = pick(node, "name") or (parent and pick(parent, _NAMED_BY.get(parent.type)))
    name = (
        walk.start_of(named, 200).decode(errors="replace").rpartition(".")[2].strip("\"'#") if named else ""
    )
    return name if name.replace("$", "_").isidentifier() else ""


def _parameters(node: Node) -> Node | None:
    return pick(node, "parameters") or pick(node, "parameter")


def _function(walk: Walk, node: Node) -> Value:
    if _given_name(walk, node):
        return definitions.function(_given_name, _parameters)(walk, node)
    return definitions.closure("parameter" if pick(node, "parameter") else "parameters")(walk, node)


def _declarator(walk: Walk, node: Node) -> Value:
    value = pick(node, "value")
    if value is not None and walk.start_of(value).startswith(b"require("):
        return definitions.imports(walk, node)
    return assignments.assign("name", "value")(walk, node)


def _property(walk: Walk, node: Node) -> Value:
    return keyword(text_of(node), expressions.variable(walk, node))


def _styled(call: op.Invocation) -> Value | None:
    """`chalk.red(text)`: lines are matched without their colour codes."""
    painted = isinstance(call.receiver, Ref) and _PAINTERS.match(call.receiver.path)
    return op.formats("spaces")(call) if painted else None


LANGUAGE = Language(
    name="javascript",
    family="javascript",
    grammar=tree_sitter_javascript.language,
    dialect="js_logger",
    apis=[
        Api("log", r"\bconsole$", "console", 0, Level.UNKNOWN),
        Api("trace|debug|info|warn|error", r"\bconsole$", "console", 0),
        Api("write", r"\bstd(out|err)$", message=0, level=Level.UNKNOWN),
        Api(f"{_LEVELS}|log", dialect="js_logger", tagged=True),
        Api("emit", r"(?i)logger"),
        Api("debug|info|warn|log", ".", "js_logger"),
        Api("debug|debuglog|log|info|warn", NOTHING, "js_logger"),
    ],
    operations={
        "util.format format": op.formats("console"),
        "String Object.freeze": op.passes(0),
        "JSON.stringify": op.serializes,
        _STYLES: _styled,
        "concat": op.concatenates,
        "join": op.joins,
        "push": op.appends(),
        "trim": op.edits(str.strip),
        "getLogger Logger": op.makes_logger,
    },
    roles={
        "import_statement": definitions.imports,
        "class_declaration abstract_class_declaration class": definitions.container(),
        "function_declaration generator_function_declaration method_definition": definitions.function(),
        "arrow_function function_expression generator_function": _function,
        "formal_parameters regex": flow.ignore,
        "parenthesized_expression await_expression": flow.last,
        "if_statement ternary_expression": flow.branch("condition"),
        "switch_body": flow.cases(),
        "try_statement catch_clause": flow.maybe,
        "for_statement for_in_statement while_statement do_statement": flow.loop("left"),
        "return_statement throw_statement": flow.leave,
        "variable_declarator": _declarator,
        "field_definition": assignments.assign("property", "value"),
        "assignment_expression augmented_assignment_expression": assignments.assign(),
        "identifier this super": expressions.variable,
        "null undefined true false": expressions.truth,
        "member_expression": expressions.Member("object", "property"),
        "binary_expression": expressions.operators(),
        "array object": expressions.collection,
        "pair": expressions.pair("key", "value"),
        "shorthand_property_identifier": _property,
        "spread_element": expressions.spread,
        "string template_string": strings.string(slots="template_substitution"),
        "template_substitution": strings.interpolation,
        "call_expression": calls.call(),
        "new_expression": calls.call("constructor"),
    },
)
