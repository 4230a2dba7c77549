"""C++: all of C's calls, with glog, Abseil, spdlog, fmt, Boost.Log, Qt, log4cxx and the standard streams."""

from dataclasses import replace

import tree_sitter_cpp

from linestamp_symbols.languages import c
from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, Api
from linestamp_symbols.source.roles import definitions, expressions, flow, strings
from linestamp_symbols.source.walk import text_of

_LEVELS = "(?i:trace|debug|info|notice|warn|warning|error|critical|fatal|log)"

LANGUAGE = replace(
    c.LANGUAGE,
    name="cpp",
    grammar=tree_sitter_cpp.language,
    dialect="cpp_logger",
    apis=[
        Api("<<", r"\b(cout|cerr|clog)$", level=Level.UNKNOWN),
        Api("<<", r"\b\w*PLOG\w*\(", suffix=True),
        Api(
            "<<",
            r"\bqC?(Debug|Info|Warning|Critical|Fatal)\(|LOG|(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\(",
        ),
        Api("<<"),
        Api("print|println", "^(fmt|std)$", "braces", level=Level.UNKNOWN),
        Api("q(Debug|Info|Warning|Critical|Fatal)|SPDLOG_\\w+|LOG4\\w+", "^$", "cpp_logger"),
        Api(_LEVELS, dialect="cpp_logger", tagged=True),
        Api("(?i:debug|info|warn)", ".", "cpp_logger"),
        *c.APIS,
        Api(c.NAMED_LIKE_A_LOGGER, ANYTHING, "cpp_logger"),
    ],
    operations={
        **c.OPERATIONS,
        "fmt.format std.format format": op.formats("braces"),
        "StrFormat StringPrintf strprintf": op.formats("c"),
        "StrCat": op.formats("concat"),
        "string string_view QString QStringLiteral FMT_STRING": op.builder,
        "append": op.appends(),
        "c_str data str": op.unchanged,
        "spdlog.get getLogger": op.makes_logger,
    },
    roles={
        **c.ROLES,
        "class_specifier struct_specifier": definitions.container(),
        "field_declaration": c.ROLES["declaration"],
        "lambda_expression": definitions.closure("declarator"),
        "try_statement catch_clause": flow.maybe,
        "for_range_loop": flow.loop("declarator"),
        "throw_statement": flow.leave,
        "this": expressions.variable,
        "qualified_identifier": lambda walk, node: (
            "\n" if text_of(node) == "std::endl" else expressions.qualified(walk, node)
        ),
        "binary_expression": expressions.operators(),
        "raw_string_literal": strings.string(lambda literal: literal.partition("(")[2].rpartition(")")[0]),
    },
)
