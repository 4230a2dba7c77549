"""C#: ILogger, `LoggerMessage`, Serilog, NLog, log4net and Console."""

import re

import tree_sitter_c_sharp
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import Ref, Value
from linestamp_symbols.source.walk import Walk, pick, text_of

_TYPES = "class_declaration struct_declaration record_declaration interface_declaration"
_LEVELS = "(Verbose|Trace|Debug|Info|Information|Warn|Warning|Error|Fatal|Critical)"


def _text(literal: str) -> str:
    opening, text = strings.unquote(literal)
    if "@" in opening:
        text = literal[literal.index('"') + 1 : -1].replace('""', '"')
    elif opening.endswith('"""'):
        return strings.dedented(text + "|")[:-2] if "\n" in text else text
    else:
        text = strings.unescape(text)
    return strings.undoubled(text) if "$" in opening else text


def _conditional_access(walk: Walk, node: Node) -> Value:
    holder, outer = pick(node, "condition"), walk.implied
    receiver = walk.value(holder)
    logger = receiver.logger if isinstance(receiver, Ref) else ""
    walk.implied = Ref(expressions.path_of(walk, holder, receiver), logger)
    result = walk.value(pick(node, -1))
    walk.implied = outer
    return result


LANGUAGE = Language(
    name="csharp",
    grammar=tree_sitter_c_sharp.language,
    dialect="properties",
    variadic=re.compile(r"\bparams\s.*?(\w+)\s*\)", re.DOTALL),
    apis=[
        Api(
            "Write|WriteLine(Async)?", r"\b(Console(\.Error|\.Out)?|Debug|Trace)$", "braces", 0, Level.UNKNOWN
        ),
        Api(f"(Log|Trace|ZLog){_LEVELS}", ANYTHING, "properties"),
        Api("LoggerMessage(Attribute)?", ANYTHING, "properties"),
        Api("Define", r"\bLoggerMessage$", "properties"),
        Api(f"{_LEVELS}(Format|Exception)?|Log|Write", dialect="properties"),
        Api("Debug|Info|Information|Warn|Warning", ".", "properties"),
    ],
    operations={
        "string.Format String.Format": op.formats("braces"),
        "string.Concat String.Concat": op.concatenates,
        "nameof": lambda call: text_of(call.nodes[0]).rpartition(".")[2] if call.nodes else None,
        "StringBuilder": op.builder,
        "Append": op.appends(),
        "AppendLine": op.appends(end="\n"),
        "AppendFormat": op.appends("braces"),
        "ToString": op.unchanged,
        "CreateLogger GetLogger": op.makes_logger,
    },
    roles={
        "namespace_declaration file_scoped_namespace_declaration": definitions.package(),
        "using_directive": definitions.imports,
        _TYPES: definitions.container(separator="."),
        "method_declaration local_function_statement property_declaration": definitions.function(),
        "constructor_declaration": definitions.function(definitions.called("<init>")),
        "lambda_expression anonymous_method_expression": definitions.closure(),
        "parameter_list": flow.ignore,
        "parenthesized_expression cast_expression switch_expression_arm await_expression": flow.last,
        "if_statement conditional_expression": flow.branch("condition"),
        "switch_body": flow.cases(),
        "switch_expression": flow.cases(0, complete=True),
        "try_statement catch_clause preproc_if preproc_else": flow.maybe,
        "for_statement foreach_statement while_statement do_statement": flow.loop("left"),
        "return_statement throw_statement": flow.leave,
        "variable_declarator": assignments.assign("name", -1),
        "assignment_expression": assignments.assign(),
        "identifier": expressions.variable,
        "predefined_type qualified_name": expressions.qualified,
        "member_access_expression": expressions.Member("expression", "name"),
        "member_binding_expression": expressions.Member(None, "name"),
        "conditional_access_expression": _conditional_access,
        "binary_expression": expressions.operators(),
        "argument attribute_argument": expressions.pair("name"),
        "string_literal verbatim_string_literal raw_string_literal character_literal": strings.string(_text),
        "interpolated_string_expression": strings.string(_text, "interpolation"),
        "interpolation": strings.interpolation,
        "invocation_expression": calls.call(),
        "object_creation_expression": calls.call("type", body="initializer"),
        "attribute": calls.call("name", "@attribute_argument_list"),
    },
)
