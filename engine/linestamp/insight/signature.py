"""A tool's arguments, read from its signature, for the CLI and MCP alike.

A tool is `def name(settings: Settings, *, arg: Annotated[type, "help"] = default) -> Envelope[Data]`.
An annotation may also hold `msgspec.Meta` bounds and `POSITIONAL`. A trailing underscore is not part of an
argument's name, so `from_` is `from`.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, get_args, get_type_hints

import msgspec

from linestamp.errors import LinestampError
from linestamp.insight.envelope import Envelope, failure
from linestamp.settings import Settings
from linestamp_symbols.errors import SymbolsError

Tool = Callable[..., Envelope[Any]]

POSITIONAL = object()
"""On the command line this argument may also be given without its flag."""


class Argument(msgspec.Struct):
    parameter: str
    type: Any
    help: str
    default: Any
    """`msgspec.NODEFAULT` where the argument is required."""
    bounds: list[msgspec.Meta]
    positional: bool

    @property
    def name(self) -> str:
        return self.parameter.rstrip("_")

    @property
    def choices(self) -> list[str]:
        kinds = [self.type, *get_args(self.type)]
        return [choice for kind in kinds for choice in get_args(kind) if isinstance(choice, str)]


@cache
def arguments_of(tool: Tool) -> list[Argument]:
    hints = get_type_hints(tool, include_extras=True)
    arguments = []
    for parameter in list(inspect.signature(tool).parameters.values())[1:]:
        kind, *notes = get_args(hints[parameter.name])
        default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
        text = next(note for note in notes if isinstance(note, str))
        bounds = [note for note in notes if isinstance(note, msgspec.Meta)]
        arguments.append(Argument(parameter.name, kind, text, default, bounds, POSITIONAL in notes))
    return arguments


@cache
def input_type(tool: Tool) -> type[msgspec.Struct]:
    fields = [
        (
            argument.parameter,
            Annotated[(argument.type, msgspec.Meta(description=argument.help), *argument.bounds)],
            msgspec.field(default=argument.default, name=argument.name),
        )
        for argument in arguments_of(tool)
    ]
    return msgspec.defstruct(tool.__name__, fields, kw_only=True)


def call(tool: Tool, settings: Settings, given: Mapping[str, Any]) -> Envelope[Any]:
    """Check the arguments and run the tool. A user's error comes back as an envelope too."""
    try:
        names = [argument.name for argument in arguments_of(tool)]
        if unknown := [name for name in given if name not in names]:
            raise LinestampError(
                f"{tool.__name__} has no argument {unknown[0]!r}. It takes: {', '.join(names)}."
            )
        present = {name: value for name, value in given.items() if value is not None}
        try:
            checked = msgspec.convert(present, input_type(tool), strict=False)
        except msgspec.ValidationError as error:
            wrong = (one for one in arguments_of(tool) if one.choices and f"$.{one.name}`" in str(error))
            hint = "".join(f" It takes: {', '.join(one.choices)}." for one in wrong)
            raise LinestampError(f"Bad argument to {tool.__name__}: {error}.{hint}") from None
        return tool(settings, **msgspec.structs.asdict(checked))
    except LinestampError as error:
        return failure(tool.__name__, error)
    except (SymbolsError, OSError) as error:
        return failure(tool.__name__, LinestampError(str(error)))
