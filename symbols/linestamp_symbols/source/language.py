"""What a file in `languages` declares."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from linestamp_symbols.model import Level
lazy from linestamp_symbols.source.operations import Operation
lazy from linestamp_symbols.source.walk import Role

LOGGER = "<logger>"
"""A receiver that is named like a logger, comes from one, or is used as one elsewhere in the file."""
NOTHING = r"^$"
ANYTHING = ""


@dataclass(frozen=True)
class Api:
    """A family of calls that print."""

    method: str
    """An expression for the whole name of the function or method."""
    on: str = LOGGER
    """An expression to find in the dotted path of its receiver."""
    dialect: str = "plain"
    message: int | None = None
    """The message's position. None: the first argument that reads like one."""
    level: Level | None = None
    """None: whatever the method, the chain before it or an argument names."""
    suffix: bool = False
    """The call adds a colon and the reason for a failure, as `perror` does."""
    tagged: bool = False
    """A one-word tag may come before the message."""
    pairs: bool = False
    """The arguments may be only keys and values; then the message is the value of `msg`, if any."""
    logger: str = ""
    """The logger's name, where the call itself implies one."""
    stream: str = ""
    """An expression that the first argument must match, where that says what is written to."""


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    grammar: Callable[[], object]
    roles: Mapping[str, Role]
    """Node types by meaning; a key may list several. Other nodes are only searched for calls."""
    apis: Sequence[Api]
    """The first that fits a call applies."""
    dialect: str
    """The dialect of wrappers that the user names."""
    operations: Mapping[str, Operation] = field(default_factory=dict)
    """Calls that build text or loggers, by `name` or `Receiver.name`; a key may list several."""
    family: str = ""
    """Languages of one family share constants and wrappers."""
    variadic: re.Pattern[str] = re.compile(r"\.\.\.\s*(\$?\w+)")
    """Finds the name of the parameter that takes the remaining arguments."""
    unsupported: re.Pattern[bytes] | None = None
    """Finds syntax that is newer than the grammar and means nothing here. It is read as spaces."""
    global_names: bool = False
    """Names defined in one file are visible in others without an import."""
