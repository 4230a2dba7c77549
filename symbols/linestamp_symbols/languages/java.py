"""Java. Scopes and functions carry the names that they have in bytecode."""

import re

import tree_sitter_java
from tree_sitter import Node

from linestamp_symbols.languages import jvm
from linestamp_symbols.source.language import Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, Ref, Value
from linestamp_symbols.source.walk import Walk, pick, text_of


def _text(literal: str) -> str:
    if not literal.startswith('"""'):
        return strings.escaped(literal)
    # The closing quotes count as a line when the indentation is measured.
    block = strings.dedented(strings.raw(literal) + "|")[:-1]
    return strings.unescape("\n".join(line.rstrip(" \t") for line in block.split("\n")).replace("\\s", " "))


def _initializer(walk: Walk, field: Node) -> str:
    return "<clinit>" if re.search(r"\bstatic\b", text_of(pick(field, "@modifiers"))) else "<init>"


def _superclass(walk: Walk, node: Node) -> Value:
    walk.scan.bases[walk.place.holder] = expressions.simple_name(pick(node, 0))
    return HOLE


LANGUAGE = Language(
    name="java",
    family="jvm",
    grammar=tree_sitter_java.language,
    dialect="jvm_logger",
    apis=jvm.APIS,
    operations=jvm.OPERATIONS,
    roles={
        "package_declaration": definitions.package(definitions.named(-1)),
        "import_declaration": definitions.imports,
        "class_declaration interface_declaration enum_declaration record_declaration": definitions.container(
            separator=".", nested="$"
        ),
        "superclass": _superclass,
        "class_body": definitions.initializer(definitions.called("<init>")),
        "field_declaration": definitions.initializer(_initializer),
        "static_initializer enum_constant constant_declaration": definitions.initializer(
            definitions.called("<clinit>")
        ),
        "method_declaration": definitions.function(),
        "constructor_declaration compact_constructor_declaration": definitions.function(
            definitions.called("<init>")
        ),
        "lambda_expression": definitions.closure(),
        "modifiers formal_parameters": flow.ignore,
        "block parenthesized_expression cast_expression expression_statement switch_rule": flow.last,
        "switch_expression switch_block_statement_group yield_statement": flow.last,
        "if_statement ternary_expression": flow.branch("condition"),
        "switch_block": flow.cases(),
        "try_statement try_with_resources_statement catch_clause": flow.maybe,
        "for_statement while_statement do_statement enhanced_for_statement": flow.loop("name"),
        "return_statement throw_statement": flow.leave,
        "variable_declarator": assignments.assign("name", "value"),
        "assignment_expression": assignments.assign(),
        "identifier this super": expressions.variable,
        "null_literal true false": expressions.truth,
        "type_identifier scoped_type_identifier": expressions.qualified,
        "class_literal": lambda walk, node: Ref(text_of(node)),
        "field_access": expressions.Member("object", "field"),
        "binary_expression": expressions.operators(),
        "string_literal character_literal": strings.string(_text),
        "method_invocation": calls.call("name", receiver="object"),
        "object_creation_expression": calls.call("type", body="@class_body"),
    },
)
