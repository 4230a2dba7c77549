"""Kotlin: the JVM's loggers, kotlin-logging and println."""

import re

import tree_sitter_kotlin
from tree_sitter import Node

from linestamp_symbols.languages import jvm
from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, TEXT, Value
from linestamp_symbols.source.walk import Walk, parts, pick, text_of

_OUTSIDE_FILE_CLASS = ("package_header", "class_declaration", "object_declaration")


def _file(walk: Walk, node: Node) -> Value:
    """What is outside any class is compiled into one that is named after the file."""
    stem = walk.scan.module.removesuffix(".kt")
    for child in parts(node):
        if child.type in _OUTSIDE_FILE_CLASS:
            walk.value(child)
            continue
        package = "" if walk.place.scope == walk.scan.module else f"{walk.place.scope}."
        scope = f"{package}{stem[:1].upper()}{stem[1:]}Kt"
        with walk.within(scope=scope, function="<clinit>"):
            walk.value(child)
    return HOLE


def _call(walk: Walk, node: Node) -> Value:
    """A trailing lambda parses as a second call, on the result of the first."""
    callee, lambda_ = pick(node, 0), pick(node, "@annotated_lambda")
    listed = pick(node, "@value_arguments")
    inner = callee if callee and callee.type == node.type and lambda_ and not listed else None
    if inner and not pick(inner, "@annotated_lambda"):
        callee, listed = pick(inner, 0), pick(inner, "@value_arguments")
    return calls.invoke(walk, node, callee, [*(parts(listed) if listed else ()), *filter(None, [lambda_])])


def _property(walk: Walk, node: Node) -> Value:
    selector = -1 if any(child.type == "=" for child in node.children) else "@property_delegate"
    walk.value(pick(node, "@getter"))
    if (setter := pick(node, "@setter")) or pick(node, "@getter"):
        return walk.value(setter)
    return assignments.assign("@variable_declaration", selector)(walk, node)


def _format(call: op.Invocation) -> Value | None:
    return op.formats_receiver("printf")(call) if isinstance(call.receiver, TEXT) else None


LANGUAGE = Language(
    name="kotlin",
    family="jvm",
    grammar=tree_sitter_kotlin.language,
    dialect="jvm_logger",
    variadic=re.compile(r"vararg\s+(\w+)"),
    unsupported=re.compile(rb'(?<=[\s(])\$\$(?=")'),
    apis=[Api("print|println", NOTHING, message=0, level=Level.UNKNOWN), *jvm.APIS],
    operations={
        **jvm.OPERATIONS,
        "format": _format,
        "appendLine": op.appends(end="\n"),
        "lazy": op.passes(0),
    },
    roles={
        "source_file": _file,
        "package_header": definitions.package(definitions.named(0)),
        "import": definitions.imports,
        "class_declaration object_declaration": definitions.container(separator=".", nested="$"),
        "companion_object": definitions.container(
            lambda walk, node: text_of(pick(node, "name")) or "Companion", ".", "$"
        ),
        "class_body": definitions.initializer(definitions.called("<init>")),
        "function_declaration": definitions.function(parameters="@function_value_parameters"),
        "secondary_constructor": definitions.function(
            definitions.called("<init>"), "@function_value_parameters"
        ),
        "lambda_literal": definitions.closure("@lambda_parameters"),
        "modifiers function_value_parameters": flow.ignore,
        "block parenthesized_expression annotated_lambda when_entry property_delegate": flow.last,
        "if_expression": flow.branch("condition"),
        "when_expression": flow.cases("@when_subject"),
        "try_expression catch_block": flow.maybe,
        "for_statement while_statement do_while_statement": flow.loop("@variable_declaration"),
        "return_expression throw_expression": flow.leave,
        "property_declaration": _property,
        "assignment": assignments.assign(),
        "identifier this_expression": expressions.variable,
        "navigation_expression": expressions.Member(0, -1),
        "binary_expression": expressions.operators(),
        "value_argument": expressions.pair(),
        "spread_expression": expressions.spread,
        "string_literal character_literal": strings.string(
            slots="interpolation", inline=rb"(?<!\\)\$([A-Za-z_]\w*)"
        ),
        "multiline_string_literal": strings.string(strings.raw, "interpolation"),
        "interpolation": strings.interpolation,
        "call_expression": _call,
    },
)
