"""Go: log, slog, zap, logrus, zerolog, klog, logr, go-kit, hclog and fmt."""

import re

import tree_sitter_go
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import HOLE, TEXT, Value
from linestamp_symbols.source.walk import Walk, pick, text_of

_LEVELS = "(Trace|Debug|Info|Notice|Warn|Warning|Error|Crit|Critical|DPanic|Panic|Fatal|Exit|Print)"
_ONLY_LOGGERS = "(Debug|Info|Warn|Warning)"
_STANDARD_STREAM = r"(?i)std(out|err)"


def _package(walk: Walk, node: Node) -> Value:
    """Without a go.mod there is no import path, and the package's name has to do."""
    if walk.scan.module.endswith(".go") and "/" not in walk.scan.module:
        name = text_of(pick(node, 0))
        walk.place = walk.place._replace(scope=name, holder=name)
    return HOLE


def _method_name(walk: Walk, node: Node) -> str:
    receiver = re.search(r"(\w+)(\[.*\])?\s*,?\s*\)$", text_of(pick(node, "receiver")))
    return (f"{receiver[1]}." if receiver else "") + text_of(pick(node, "name"))


LANGUAGE = Language(
    name="go",
    grammar=tree_sitter_go.language,
    dialect="go",
    variadic=re.compile(r"(\w+)\s+\.\.\."),
    apis=[
        Api("Printf", "^fmt$", "go", 0, Level.UNKNOWN),
        Api("Println|println", "^(fmt)?$", "spaces", 0, Level.UNKNOWN),
        Api("Print", "^fmt$", "concat", 0, Level.UNKNOWN),
        Api("Fprintf", "^fmt$", "go", 1, Level.UNKNOWN, stream=_STANDARD_STREAM),
        Api("Fprintln", "^fmt$", "spaces", 1, Level.UNKNOWN, stream=_STANDARD_STREAM),
        Api("Fprint", "^fmt$", "concat", 1, Level.UNKNOWN, stream=_STANDARD_STREAM),
        Api("WriteString", r"^os\.Std(out|err)$", message=0, level=Level.UNKNOWN),
        Api(f"({_LEVELS}|Log)(Depth)?f", dialect="go"),
        Api(f"({_LEVELS}|Log)ln", dialect="spaces", message=0),
        Api(_LEVELS, r"^[kg]log(\.V\(\))?$|^logrus\b", "concat", 0),
        Api("Print|Fatal|Panic", "^log$", "concat", 0),
        Api(f"ErrorS|{_LEVELS}(Context|Ctx|Depth)", message=1),
        Api(f"{_LEVELS}[wS]?", dialect="fields", message=0),
        Api("Log|LogAttrs|Check", pairs=True),
        Api("Log", r"^level\.", pairs=True),
        Api("Msg", r"\(\)", message=0),
        Api(f"Msgf|Printf|({_ONLY_LOGGERS}|Trace)f", ANYTHING, "go"),
        Api(f"{_ONLY_LOGGERS}Context", ANYTHING, message=1),
        Api(f"{_ONLY_LOGGERS}[wS]?", ".", "fields", 0),
        Api("(?i:logf|debugf|infof|warnf|fatalf)", NOTHING, "go"),
        Api("logf|debugf|infof|warnf", ANYTHING, "go"),
    ],
    operations={
        "fmt.Sprintf": op.formats("go"),
        "fmt.Sprint": op.formats("concat"),
        "fmt.Sprintln": op.formats("spaces"),
        "fmt.Fprintf": op.writes("go", 1, append=True, to_buffers_only=True),
        "WriteString WriteByte WriteRune": op.appends(),
        "String": lambda call: call.receiver if isinstance(call.receiver, TEXT) else None,
        "string": op.passes(0),
    },
    roles={
        "package_clause": _package,
        "import_declaration": definitions.imports,
        "function_declaration": definitions.function(),
        "method_declaration": definitions.function(_method_name),
        "func_literal": definitions.closure(),
        "parameter_list type_declaration": flow.ignore,
        "parenthesized_expression unary_expression": flow.last,
        "if_statement": flow.branch("initializer", "condition"),
        "expression_switch_statement type_switch_statement select_statement": flow.cases(
            "initializer", "value"
        ),
        "for_statement": flow.loop(),
        "range_clause receive_statement": flow.binding("left"),
        "return_statement": flow.leave,
        "const_spec": assignments.assign("name", "value", constant=True),
        "var_spec": assignments.assign("name", "value"),
        "short_var_declaration assignment_statement": assignments.assign(),
        "identifier": expressions.variable,
        "nil true false": expressions.truth,
        "selector_expression": expressions.Member("operand", "field"),
        "binary_expression": expressions.operators(),
        "variadic_argument": expressions.spread,
        "interpreted_string_literal": strings.string(),
        "raw_string_literal": strings.string(lambda literal: literal[1:-1]),
        "call_expression": calls.call(),
    },
)
