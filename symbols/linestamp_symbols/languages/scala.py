"""Scala: the JVM's loggers, scala-logging, Akka, Spark's `logInfo` and println."""

import re

import tree_sitter_scala
from tree_sitter import Node

from linestamp_symbols.languages import jvm
from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import Ref, Value
from linestamp_symbols.source.walk import Walk, pick, text_of

_SPECIFIER = re.compile(strings.SLOT + r"%[-+ #0,(]*\d*(\.\d+)?[a-zA-Z]")


def _interpolated(walk: Walk, node: Node) -> Value:
    interpolator, body = text_of(pick(node, "interpolator")), pick(node, -1)

    def read(literal: str) -> str:
        text = (strings.raw if interpolator == "raw" else strings.escaped)(literal).replace("$$", "$")
        return _SPECIFIER.sub(strings.SLOT, text).replace("%%", "%") if interpolator == "f" else text

    return strings.string(read, "interpolation")(walk, body or node)


def _generic(walk: Walk, node: Node) -> Value:
    match = re.fullmatch(rb"classOf\[([\w.]+).*", walk.start_of(node, 200))
    return Ref(f"{match[1].decode()}.class") if match else walk.value(pick(node, 0))


LANGUAGE = Language(
    name="scala",
    family="jvm",
    grammar=tree_sitter_scala.language,
    dialect="jvm_logger",
    variadic=re.compile(r"(\w+)\s*:\s*\w+\*"),
    apis=[
        Api("print|println", NOTHING, message=0, level=Level.UNKNOWN),
        Api("printf", NOTHING, "printf", 0, Level.UNKNOWN),
        Api("log(Trace|Debug|Info|Warning|Error|Fatal)", "^ZIO$"),
        Api(r"(trace|debug|info|warn|error)\(\)", message=0),  # `log.error(cause)(text)`
        *jvm.APIS,
    ],
    operations={**jvm.OPERATIONS, "format": op.formats_receiver("printf")},
    roles={
        "package_clause": definitions.package(),
        "import_declaration": definitions.imports,
        "class_definition object_definition trait_definition enum_definition": definitions.container(
            separator=".", nested="$"
        ),
        "template_body": definitions.initializer(definitions.called("<init>")),
        "function_definition": definitions.function(),
        "lambda_expression": definitions.closure(),
        "parameters": flow.ignore,
        "block indented_block parenthesized_expression match_expression": flow.last,
        "if_expression": flow.branch("condition"),
        "case_block indented_cases": flow.cases(complete=True),
        "case_clause": flow.binding("pattern"),
        "try_expression catch_clause": flow.maybe,
        "for_expression while_expression do_while_expression": flow.loop(),
        "enumerator": flow.binding(0),
        "return_expression throw_expression": flow.leave,
        "val_definition var_definition": assignments.assign("pattern", "value"),
        "assignment_expression": assignments.assign(),
        "identifier": expressions.variable,
        "type_identifier": expressions.qualified,
        "generic_function": _generic,
        "field_expression": expressions.Member("value", "field"),
        "infix_expression": expressions.operators(),
        "tuple_expression": expressions.collection,
        "vararg": expressions.spread,
        "string": strings.string(
            lambda text: (strings.raw if text.startswith('"""') else strings.escaped)(text)
        ),
        "interpolated_string_expression": _interpolated,
        "interpolation": strings.interpolation,
        "call_expression": calls.call(),
        "instance_expression": calls.call(0, body="@template_body"),
    },
)
