"""C: syslog, stdio, err.h, the kernel's printk, and functions and macros that are named like loggers."""

import re

import tree_sitter_c
from tree_sitter import Node

from linestamp_symbols.model import Level
from linestamp_symbols.source import names
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import NOTHING, Api, Language
from linestamp_symbols.source.roles import assignments, calls, definitions, expressions, flow, strings
from linestamp_symbols.source.values import CALLER, HOLE, Param, Value
from linestamp_symbols.source.walk import Role, Walk, pick, text_of

_MACRO = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_PASTING = re.compile(r'("(?:\\.|[^"\\])*")|##|(#\s*\w+)|__VA_OPT__\s*\(,\)')
_INTEGER_FORMAT = re.compile(r"PRI([diuxXo])\w+")


def _name(walk: Walk, node: Node) -> Value:
    name = text_of(node)
    if name in ("__func__", "__FUNCTION__"):
        return CALLER
    if match := _INTEGER_FORMAT.fullmatch(name):
        return match[1]
    return "\n" if name == "endl" else "" if name.startswith("KERN_") else walk.lookup(name)


def _macro(walk: Walk, node: Node) -> Value:
    """The grammar leaves a macro's body as text, so it is parsed as the body of a function."""
    match = _MACRO.match(text_of(node).replace("\\\n", "\n"))
    if match is None:
        return HOLE
    name, listed, body = match.groups()
    if listed is None and re.fullmatch(r"\s*[a-z]\w*\s*", body) and names.is_logging_function(body):
        listed, body = "...", f"{body.strip()}(__VA_ARGS__)"
    if '"' not in body and (listed is None or "(" not in body):
        return HOLE
    body = _PASTING.sub(lambda found: found[1] or ("_" if found[2] else "," * ("," in found[0])), body)
    with walk.embedded("void f() {" + "\n" * (listed or "").count("\n") + body + "\n;}", node) as root:
        block = pick(root.children[0], "body") or root
        if listed is None:
            assignments.define(walk, name, walk.value(pick(block, 0)))
            return HOLE
        parameters = [each.strip(". \t\n") or "__VA_ARGS__" for each in listed.split(",")]
        rest = parameters[-1] if "..." in listed else ""
        owner = len(walk.scan.functions)
        definitions.enter_function(walk, block, name, parameters, rest)
        walk.scan.functions[owner].macro = True
        return HOLE


def _signature(node: Node) -> Node | None:
    found: Node | None = node
    while found is not None and found.type != "function_declarator":
        found = pick(found, "declarator") or (pick(found, -1) if found.type.endswith("declarator") else None)
    return found


def _function_name(walk: Walk, node: Node) -> str:
    written = text_of(pick(_signature(node) or node, "declarator"))
    return re.sub(r"<[^()]*>|\s+", "", written).replace("::", ".")


def _declaration(walk: Walk, node: Node) -> Value:
    for declarator in node.children_by_field_name("declarator"):
        source = pick(declarator, "value") or pick(node, "default_value")
        name = definitions.declared_name(declarator)
        if source is not None and source.type in ("argument_list", "initializer_list"):
            is_text = source.named_child_count == 1 and b"string" in walk.start_of(node)
            source = pick(source, 0) if is_text else source
        value = walk.value(source)
        if name is not None and source is None:
            assignments.declare(walk, name, node)
        elif name is not None:
            assignments.store(walk, name, value)
            if walk.place.source[name.end_byte : name.end_byte + 1] == b"[":
                walk.variables.buffers.add(text_of(name))
    if (kind := pick(node, "type")) and pick(kind, "body"):
        walk.value(kind)
    return HOLE


def _va_start(call: op.Invocation) -> Value:
    owner = call.walk.place.owner
    if len(call.args) > 1 and isinstance(last := call.args[1], Param) and owner >= 0:
        call.walk.scan.functions[owner].variadic = True
        call.walk.variables.assign(text_of(call.nodes[0]), Param(owner, last.index + 1, "", rest=True))
    return HOLE


# A name such as `log_warn`, `serverLog`, `pr_err` or `DEBUG`, but no `login` or `strerror`.
NAMED_LIKE_A_LOGGER = (
    r"(?!open)(\w*_)?(?i:[a-z]{0,4}(?<!dia)log(it|f|v|msg|[vdiwe])?|debug|dbg|trace|info|notice|verbose|warn|warning|err|error"
    r"|crit|critical|fatal|panic|die|errmsg|message)\d?f?(_\w*)?|\w*[a-z]Log([A-Z]\w*)?|[lL]og[A-Z]\w*"
)

APIS = [
    Api("v?printf|printk", "^(std)?$", "c", 0, Level.UNKNOWN),
    Api("v?[fd]printf", "^(std)?$", "c", 1, Level.UNKNOWN, stream="(?i)std(out|err)|log(f|fd|fp|file)$"),
    Api("puts", "^(std)?$", message=0, level=Level.UNKNOWN),
    Api("perror", "^(std)?$", message=0, level=Level.UNKNOWN, suffix=True),
    Api("v?syslog|sd_journal_printv?", NOTHING, "c", 1),
    Api("v?(errx|warnx)", NOTHING, "c"),
    Api("v?(err|warn)", NOTHING, "c", suffix=True),
    Api(r"\w*syslog\w*|g_print(err)?|" + NAMED_LIKE_A_LOGGER, NOTHING, "cpp_logger", tagged=True),
]

OPERATIONS = {
    **op.GETTEXT,
    "va_start": _va_start,
    "sprintf vsprintf asprintf vasprintf xasprintf xvasprintf": op.writes("c", 1),
    "snprintf vsnprintf scnprintf vscnprintf sprintf_s vsprintf_s": op.writes("c", 2),
    "strcpy strncpy strlcpy strvis strnvis": op.writes("plain", 1),
    "strcat strncat strlcat": op.writes("plain", 1, append=True),
    "strdup xstrdup g_strdup": op.passes(0),
    "g_strdup_printf g_strdup_vprintf": op.formats("c"),
    "fputs": lambda call: calls.apply(
        call._replace(args=[*call.args[1:], "%s", *call.args[:1]]), ["fprintf"]
    ),
}

ROLES: dict[str, Role] = {
    "preproc_def preproc_function_def": _macro,
    "function_definition": definitions.function(
        _function_name, lambda node: pick(_signature(node) or node, "parameters")
    ),
    "parameter_list sizeof_expression preproc_include type_definition": flow.ignore,
    "parenthesized_expression cast_expression expression_statement": flow.last,
    "if_statement conditional_expression": flow.branch("condition"),
    "preproc_if preproc_ifdef preproc_elif preproc_else": flow.maybe,
    "switch_statement": lambda walk, node: flow.cases()(walk, pick(node, "body") or node),
    "for_statement while_statement do_statement": flow.loop(),
    "return_statement": flow.leave,
    "declaration": _declaration,
    "assignment_expression": assignments.assign(),
    "identifier": _name,
    "null true false number_literal": expressions.truth,
    "field_expression": expressions.Member("argument", "field"),
    "string_literal char_literal": strings.string(),
    "concatenated_string": strings.adjacent,
    "call_expression": calls.call(),
}

LANGUAGE = Language(
    name="c",
    family="c",
    grammar=tree_sitter_c.language,
    dialect="c",
    variadic=re.compile(r"va_list\s+(\w+)\s*\)"),
    global_names=True,
    apis=APIS,
    operations=OPERATIONS,
    roles=ROLES,
)
