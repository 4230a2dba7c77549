"""PHP: PSR-3 loggers such as Monolog, Laravel's `Log`, error_log, syslog and echo."""

import re
import textwrap

import tree_sitter_php
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, Value
from linestamp_symbols.source.walk import Walk, parts, text_of

_LEVELS = "debug|info|notice|warning|warn|error|critical|alert|emergency"
_SLOTS = (
    "variable_name member_access_expression nullsafe_member_access_expression subscript_expression "
    "member_call_expression nullsafe_member_call_expression function_call_expression dynamic_variable_name "
    "scoped_call_expression scoped_property_access_expression"
)


def _echo(walk: Walk, node: Node) -> Value:
    printed = [
        each for child in parts(node) for each in (parts(child) if "sequence" in child.type else [child])
    ]
    walk.record(node, ["echo"], [walk.value(each) for each in printed])
    return HOLE


def _define(call: op.Invocation) -> Value:
    if len(call.args) > 1 and isinstance(call.args[0], str):
        assignments.define(call.walk, call.args[0], call.args[1])
    return HOLE


def _name(walk: Walk, node: Node) -> Value:
    name = text_of(node)
    return {"PHP_EOL": "\n", "__FUNCTION__": walk.place.function or HOLE}.get(name) or walk.lookup(name)


LANGUAGE = Language(
    name="php",
    grammar=tree_sitter_php.language_php,
    dialect="properties",
    variadic=re.compile(r"\.\.\.\s*(\$\w+)"),
    global_names=True,
    apis=[
        Api("echo", NOTHING, "concat", 0, Level.UNKNOWN),
        Api("printf", NOTHING, "printf", 0, Level.UNKNOWN),
        Api("fprintf", NOTHING, "printf", 1, Level.UNKNOWN, stream="STD(OUT|ERR)"),
        Api("fwrite|fputs", NOTHING, message=1, level=Level.UNKNOWN, stream="STD(OUT|ERR)"),
        Api("error_log|trigger_error", NOTHING, message=0, level=Level.UNKNOWN),
        Api("syslog", NOTHING, message=1),
        Api(f"{_LEVELS}|log|add(?i:{_LEVELS}|record)", dialect="properties"),
        Api("debug|info|warning", ".", "properties"),
        Api("info|logger", NOTHING, "properties", 0),
    ],
    operations={
        **op.GETTEXT,
        "__ strval": op.passes(0),
        "sprintf": op.formats("printf"),
        "implode": op.joins,
        "define": _define,
        "Logger Log.channel": op.makes_logger,
    },
    roles={
        "namespace_definition": definitions.package(separator="\\"),
        "namespace_use_declaration": definitions.imports,
        "class_declaration trait_declaration interface_declaration enum_declaration": definitions.container(
            separator="\\"
        ),
        "function_definition method_declaration": definitions.function(),
        "anonymous_function arrow_function": definitions.closure(),
        "formal_parameters": flow.ignore,
        "parenthesized_expression cast_expression match_expression": flow.last,
        "match_conditional_expression match_default_expression": flow.last,
        "if_statement conditional_expression": flow.branch("condition"),
        "switch_block": flow.cases(),
        "match_block": flow.cases(complete=True),
        "try_statement catch_clause": flow.maybe,
        "for_statement while_statement do_statement": flow.loop(),
        "foreach_statement": flow.loop(1),
        "return_statement throw_expression": flow.leave,
        "const_element": assignments.assign(0, -1, constant=True),
        "assignment_expression augmented_assignment_expression": assignments.assign(),
        "variable_name relative_scope": expressions.variable,
        "name": _name,
        "qualified_name": expressions.qualified,
        "member_access_expression nullsafe_member_access_expression": expressions.Member("object", "name"),
        "class_constant_access_expression scoped_property_access_expression": expressions.Member(0, -1),
        "binary_expression": expressions.operators(concat="."),
        "array_creation_expression": expressions.collection,
        "array_element_initializer": expressions.pair(),
        "argument": expressions.pair("name"),
        "variadic_unpacking": expressions.spread,
        "string": strings.string(strings.single_quoted),
        "encapsed_string": strings.string(slots=_SLOTS),
        "heredoc nowdoc": flow.part("value"),
        "heredoc_body": strings.string(lambda text: strings.unescape(textwrap.dedent(text)), _SLOTS),
        "nowdoc_body": strings.string(textwrap.dedent),
        "echo_statement print_intrinsic": _echo,
        "function_call_expression": calls.call(),
        "member_call_expression nullsafe_member_call_expression": calls.call("name", receiver="object"),
        "scoped_call_expression": calls.call("name", receiver="scope"),
        "object_creation_expression": calls.call(0, "@arguments"),
    },
)
