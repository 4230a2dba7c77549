"""What one file says on its own. Workers return it, and `link` puts the files together."""

from msgspec import Struct

from linestamp_symbols.source.values import Value


class Call(Struct, frozen=True, gc=False):
    """A call that is given text, and so may be a logging statement."""

    targets: tuple[str, ...]
    """The dotted path called; several where a variable picks the function."""
    args: tuple[Value, ...]
    logger: Value
    scope: str
    function: str
    holder: str
    """The module and the classes around the call, for looking up names."""
    owner: int
    """The index of the function around the call, or -1."""
    looped: bool
    line: int
    end_line: int


class Function(Struct, gc=False):
    name: str
    holder: str
    parameters: tuple[str, ...]
    variadic: bool
    calls: int = 0
    macro: bool = False


class Definition(Struct, frozen=True, gc=False):
    """A constant, or a logger kept in a field or a global."""

    name: str
    holder: str
    value: Value


class Scan(Struct):
    file: str
    module: str
    language: str
    lines: int = 0
    problem: str = ""
    calls: list[Call] = []
    functions: list[Function] = []
    constants: list[Definition] = []
    loggers: list[Definition] = []
    bases: dict[str, str] = {}
    """The name of each class's superclass, by the class's holder."""
    imports: dict[str, str] = {}
    """Each name in an import, with the dotted path that leads to it."""
    logging_names: dict[str, str] = {}
    """What the file imports from a logging module, by its name here. A module's name ends in a dot."""
