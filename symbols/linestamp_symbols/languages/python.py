"""Python: logging, structlog, loguru, oslo.log, warnings and print."""

import re
import textwrap

import tree_sitter_python
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import names
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, Ref, Value, items, join
from linestamp_symbols.source.walk import Walk, parts, text_of


def _text(literal: str) -> str:
    opening, text = strings.unquote(literal)
    text = text if "r" in opening.lower() else strings.unescape(text)
    return strings.undoubled(text) if "f" in opening.lower() else text


def _interpolation(walk: Walk, node: Node) -> Value:
    value = strings.interpolation(walk, node)
    labelled = (
        re.match(r"\{([^=]+=\s*)[!:}]", text_of(node)) if any(c.type == "=" for c in node.children) else None
    )
    return join((labelled[1], HOLE)) if labelled else value


def _name(walk: Walk, node: Node) -> Value:
    name = text_of(node)
    if name == "__package__":
        is_package = walk.scan.file.endswith("__init__.py")
        return walk.scan.module if is_package else walk.scan.module.rpartition(".")[0] or HOLE
    return walk.scan.module if name == "__name__" else walk.lookup(name)


def _print_statement(walk: Walk, node: Node) -> Value:
    walk.record(node, ["print"], [walk.value(child) for child in parts(node) if child.type != "chevron"])
    return HOLE


def _method_of_logger(call: op.Invocation) -> Value | None:
    """`getattr(log, level)`"""
    holder = call.args[0] if call.args else None
    if isinstance(holder, Ref) and names.is_logger(holder.path):
        return Ref(f"{holder.path}.msg", holder.logger)
    return None


LANGUAGE = Language(
    name="python",
    grammar=tree_sitter_python.language,
    dialect="python_logger",
    variadic=re.compile(r"(?<!\*)\*(\w+)"),
    apis=[
        Api("print", NOTHING, "spaces", 0, Level.UNKNOWN),
        Api("write", r"\bstd(out|err)$", message=0, level=Level.UNKNOWN),
        Api("echo|secho", "^(click|typer)$", message=0, level=Level.UNKNOWN),
        Api("warn", "^warnings$", message=0, level=Level.UNKNOWN),
        Api("exit", "^sys$", message=0, level=Level.UNKNOWN),
        Api("syslog", "^syslog$"),
        Api("log", "^logging$", "python_logger", 1, logger="root"),
        Api(
            "debug|info|warn|warning|error|exception|critical|fatal",
            "^logging$",
            "python_logger",
            0,
            logger="root",
        ),
        Api("log", ANYTHING, "python_logger"),
        Api(
            "a?(trace|debug|info|success|notice|warn|warning|error|exception|critical|fatal)|msg",
            dialect="python_logger",
            message=0,
        ),
        Api("debug|info|warn|warning|critical|exception", ANYTHING, "python_logger", 0),
    ],
    operations={
        **op.GETTEXT,
        "_LI _LW _LE _LC str unicode text_type": op.passes(0),
        "click.style typer.style style.SUCCESS style.WARNING style.ERROR style.NOTICE": op.passes(0),
        "format": op.formats_receiver("braces"),
        "join": op.joins,
        "append": op.appends(),
        "strip": op.edits(str.strip),
        "dedent": op.edits(textwrap.dedent),
        "json.dumps": op.serializes,
        "getattr": _method_of_logger,
        "dict": lambda call: items(call.args),
        "getLogger get_logger": op.makes_logger,
    },
    roles={
        "import_statement import_from_statement": definitions.imports,
        "class_definition": definitions.container(),
        "function_definition": definitions.function(),
        "lambda": definitions.closure(),
        "parameters type": flow.ignore,
        "parenthesized_expression await": flow.last,
        "if_statement": flow.branch("condition"),
        "conditional_expression": flow.branch(1),
        "try_statement except_clause case_clause": flow.maybe,
        "for_statement while_statement": flow.loop("left"),
        "as_pattern_target case_pattern": flow.binding(0),
        "list_comprehension set_comprehension dictionary_comprehension generator_expression": flow.binding(
            "@for_in_clause"
        ),
        "return_statement raise_statement": flow.leave,
        "assignment augmented_assignment": assignments.assign(),
        "named_expression": assignments.assign("name", "value"),
        "identifier": _name,
        "none true false": expressions.truth,
        "attribute": expressions.Member("object", "attribute"),
        "binary_operator boolean_operator": expressions.operators(percent="python"),
        "tuple list dictionary": expressions.collection,
        "pair keyword_argument": expressions.pair(),
        "list_splat": expressions.spread,
        "dictionary_splat": expressions.spread_keywords,
        "string": strings.string(_text, "interpolation"),
        "interpolation": _interpolation,
        "concatenated_string": strings.adjacent,
        "call": calls.call(),
        "print_statement": _print_statement,
    },
)
