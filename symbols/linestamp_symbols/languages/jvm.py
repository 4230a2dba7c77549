"""What Java, Kotlin and Scala share: SLF4J, Log4j, java.util.logging, Flogger, JBoss and Android."""

import re
import textwrap

from linestamp_symbols.model import Level
from linestamp_symbols.source import operations as op
from linestamp_symbols.source.language import ANYTHING, NOTHING, Api
from linestamp_symbols.source.values import Ref, Value
lazy from linestamp_symbols.source.walk import Walk

_CLASS = re.compile(r"([\w.]+?)(\.class(\.java)?|\.getClass(\(\))?)(\.get(Canonical)?Name\(\)|\.name)?")
_OWN_CLASS = re.compile(r"(this\.)?(getClass|javaClass)|MethodHandles\.lookup|this\.class")


def class_name(walk: Walk, written: str) -> str:
    """The binary name of a class, as this file would resolve it."""
    first, *nested = written.split(".")
    if first[:1].islower():
        return written
    place = walk.place
    outermost, *inner = place.scope.split("$")
    package, _, top = outermost.rpartition(".")
    if first in inner:
        found = "$".join([outermost, *inner[: inner.index(first) + 1]])
    elif first != top and first in walk.scan.imports:
        found = walk.scan.imports[first]
    else:
        found = f"{package}.{first}" if package else first
    return "$".join([found, *nested])


def _logger(call: op.Invocation) -> Value:
    named = call.args[0] if call.args else None
    if isinstance(named, Ref):
        if _OWN_CLASS.match(named.path):
            return Ref("logger()")
        if match := _CLASS.fullmatch(named.path):
            return Ref("logger()", class_name(call.walk, match[1]))
    return op.makes_logger(call)


OPERATIONS = {
    "String.format LogMessage.format": op.formats("printf"),
    "String.join": op.joins_arguments,
    "formatted": op.formats_receiver("printf"),
    "MessageFormat.format": op.formats("message_format"),
    "ParameterizedMessage": op.formats("slf4j"),
    "String.valueOf": op.passes(0),
    "StringBuilder StringBuffer": op.builder,
    "append": op.appends(),
    "concat": op.concatenates,
    "toString intern": op.unchanged,
    "trim strip": op.edits(str.strip),
    "trimIndent stripIndent": op.edits(lambda text: textwrap.dedent(text).strip("\n")),
    "trimMargin stripMargin": op.edits(lambda text: re.sub(r"(?m)^[ \t]*\|", "", text).rstrip(" ")),
    "lineSeparator": lambda call: "\n",
    "getLogger getLog getFormatterLogger Logger KotlinLogging.logger": _logger,
}

_LEVELS = "trace|debug|info|warn|warning|error|fatal|severe|config|fine|finer|finest"

APIS = [
    Api(
        "print|println",
        r"(System|Console)\.(out|err)\b|^(Console|err|stdout|stderr)$",
        message=0,
        level=Level.UNKNOWN,
    ),
    Api("printf|format", r"System\.(out|err)\b", "printf", level=Level.UNKNOWN),
    Api("logp", dialect="jvm_logger", message=3),
    Api(f"({_LEVELS}|log)f|printf", dialect="printf"),
    Api(f"({_LEVELS}|log)v", dialect="message_format"),
    Api(f"{_LEVELS}|log|setMessage|wtf", dialect="jvm_logger"),
    Api("debug|info|warn", ANYTHING, "jvm_logger"),
    Api("trace|error|fatal|warning|log(Trace|Debug|Info|Warn|Warning|Error)?", NOTHING, "jvm_logger"),
    *(
        Api(letter, r"^(\w+\.)*(Log|Slog)$", message=1, level=level)
        for letter, level in zip("vdiwe", list(Level)[1:], strict=False)
    ),
    *(
        Api(letter, r"^Timber\b", "printf", level=level)
        for letter, level in zip("vdiwe", list(Level)[1:], strict=False)
    ),
]
