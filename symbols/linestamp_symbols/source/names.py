"""What identifiers say about themselves: a level, a logger, a message."""

import re
from functools import lru_cache

from linestamp_symbols.model import Level

LEVELS = {
    word: level
    for level, words in {
        Level.TRACE: "trace finer finest silly",
        Level.DEBUG: "debug dbg fine verbose",
        Level.INFO: "info information notice config success",
        Level.WARN: "warn warning",
        Level.ERROR: "error err severe exception dpanic",
        Level.FATAL: "fatal critical crit alert emerg emergency panic wtf",
    }.items()
    for word in words.split()
}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_METHOD = re.compile(rf"(?:at|log|level)?_?({'|'.join(LEVELS)})(?:f|v|w|s|ln|fn)?(?:context|ctx|depth)?\d?")
_LOGGER_WORD = re.compile(
    r"(?!(dia|cata|back|ana|b|pro|epi|change)logs?$)\w*log(s|ger|ging|f|v|it|msg|rus)?"
    r"|console|winston|pino|bunyan|zap|sugar(ed)?|timber"
)
_SHORT_LOGGER = re.compile(r"(^|\.)_?(l|L|lg)(\.(?i:with\w*|named|child|bind|sugar)\(\))*$")
_PRINTER_WORD = re.compile(r"v?[dfe]?print[fk]?|println|die|say|report|emit|msg")
_MESSAGE_WORDS = frozenset({"msg", "message", "fmt", "format", "text", "template", "mesg"})
_VAGUE_WORDS = frozenset({"s", "m", "f", "str", "string", "line", "what", "why", "reason", "event", "txt"})
_CACHED = 2**16


@lru_cache(_CACHED)
def words_of(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def last_name(path: str) -> str:
    return path.rpartition(".")[2]


@lru_cache(_CACHED)
def level_of_method(name: str) -> Level:
    """The level of a method that is named for one: `warn`, `Infof`, `LogError`, `atDebug`."""
    match = _METHOD.fullmatch(name.lower().rstrip("!"))
    return LEVELS[match[1]] if match else Level.UNKNOWN


def level_within(name: str) -> Level:
    """The level that a longer name mentions: `SYSLOG_LEVEL_INFO`, `pr_err`."""
    if lettered := re.search(r"LOG([VDIWEF])$", name):
        return Level("VDIWEF".index(lettered[1]) + 1)
    levels = (level_of_method(word) for word in reversed(words_of(name)) if word != "config")
    return next(filter(None, levels), Level.UNKNOWN)


@lru_cache(_CACHED)
def is_logger(path: str) -> bool:
    return bool(_SHORT_LOGGER.search(path)) or any(map(_LOGGER_WORD.fullmatch, words_of(path)))


@lru_cache(_CACHED)
def is_logging_function(name: str) -> bool:
    return is_logger(name) or bool(level_within(name)) or any(map(_PRINTER_WORD.fullmatch, words_of(name)))


@lru_cache(_CACHED)
def is_message(name: str) -> bool:
    return any(word in _MESSAGE_WORDS or word.endswith(("msg", "fmt")) for word in words_of(name))


@lru_cache(_CACHED)
def may_be_message(name: str) -> bool:
    return is_message(name) or not _VAGUE_WORDS.isdisjoint(words_of(name)[-1:])


def may_be_constant(path: str) -> bool:
    holder, _, name = path.rpartition(".")
    return not name.endswith(")") and (not name.islower() or last_name(holder)[:1].isupper())
