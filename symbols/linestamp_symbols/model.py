"""What a library holds: the logging statements of a code base."""

from enum import IntEnum

from msgspec import Struct


class Level(IntEnum):
    UNKNOWN = 0
    TRACE = 1
    DEBUG = 2
    INFO = 3
    WARN = 4
    ERROR = 5
    FATAL = 6


class Wording(Struct, frozen=True, array_like=True, order=True, gc=False):
    """One text that a statement prints: literal fragments with a hole between each pair.

    An empty first or last fragment means that the text starts or ends with a hole.
    """

    fragments: tuple[str, ...]
    holes: str = ""
    """A letter for each hole: `d` where only a number can be printed, `s` for anything."""


class Site(Struct, frozen=True, array_like=True, gc=False):
    """A logging call as found in source or bytecode, before it has a hash."""

    wordings: tuple[Wording, ...]
    """More than one where a branch picks the text."""
    scope: str
    """The class or module, as its language names it."""
    function: str
    logger: str
    """The logger's name where the code gives one, else empty."""
    level: Level
    file: str
    line: int
    end_line: int
    language: str
    context: bytes = b""
    """A sketch of the code around the call. Only `--previous` reads it, to tell like statements apart."""


class Statement(Struct, frozen=True, array_like=True, gc=False):
    pattern_hash: str
    pattern: str
    site: Site
    name: str = ""
    """The `--name` that the library was built under."""
    born: int = 0
    """The generation of the library that first held this hash; lower is older."""
    retired: bool = False
    """An earlier wording, or a removed statement, kept for the pods that still print it."""
