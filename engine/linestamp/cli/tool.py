"""The one adapter from a tool function to a command."""

import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args, get_origin

import msgspec
import typer

from linestamp.cli.options import with_settings
from linestamp.cli.tool_output import print_json, show_envelope
from linestamp.insight.envelope import Envelope, Failure
from linestamp.insight.signature import Argument, Tool, arguments_of, call
from linestamp.settings import Settings

HISTORY_SETTINGS = ("state", "library", "rules", "prometheus", "prometheus_headers", "prometheus_selector")
_BARE = "_bare"


def tool_command(
    tool: Tool, show: Callable[[Envelope[Any]], None], *, settings: Sequence[str], example: str
) -> Callable[..., None]:
    """A command with a flag for each of the tool's arguments and named settings, and `--json`.

    `show` prints the body of an answer; the headline, warnings, next steps and failures are printed here.
    """
    arguments = arguments_of(tool)

    def command(settings: Settings, *, context: typer.Context, as_json: bool, **flags: Any) -> None:
        given = {argument.name: _value_of(argument, flags) for argument in arguments}
        envelope = call(tool, settings, given)
        if as_json:
            print_json(envelope)
        else:
            show_envelope(envelope, show, context.params)
        if isinstance(envelope.data, Failure):
            raise typer.Exit(1)

    json_flag = Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")]
    parameters = [
        inspect.Parameter("settings", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Settings),
        _parameter("context", typer.Context),
        *(_bare(argument) for argument in arguments if argument.positional),
        *map(_flag, arguments),
        _parameter("as_json", json_flag, False),
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = f"{inspect.getdoc(tool)}\n\nExample: {example}"
    return with_settings(*settings)(command)


def _value_of(argument: Argument, flags: dict[str, Any]) -> Any:
    flag, bare = flags[argument.parameter], flags.get(argument.parameter + _BARE)
    if flag is not None and bare is not None:
        raise typer.BadParameter(f"{argument.name} is given twice, with its flag and without.")
    value = bare if flag is None else flag
    if value is None and argument.default is msgspec.NODEFAULT:
        raise typer.BadParameter(f"{_flag_name(argument)} is required.")
    return value


def _flag(argument: Argument) -> inspect.Parameter:
    """Flags are read as text, so that both faces convert and check their values in the same way."""
    kinds = [argument.type, *get_args(argument.type)]
    name, text = _flag_name(argument), argument.help
    metavar = "|".join(argument.choices) or (
        "NUMBER" if str not in kinds and {int, float} & {*kinds} else "TEXT"
    )
    if argument.default is msgspec.NODEFAULT:
        text += " Required."
    elif argument.default:
        text += f" Default: {argument.default}."
    if bool in kinds:
        name += f"/--no-{name[2:]}" if argument.default else ""
        return _parameter(argument.parameter, Annotated[bool | None, typer.Option(name, help=text)])
    repeated = any(get_origin(kind) in (list, tuple, Sequence) for kind in kinds)
    names = [name, name[:-1]] if repeated and name.endswith("s") else [name]
    option = typer.Option(*names, help=text, metavar=metavar, show_default=False)
    return _parameter(argument.parameter, Annotated[(list[str] if repeated else str) | None, option])


def _bare(argument: Argument) -> inspect.Parameter:
    bare = typer.Argument(
        metavar=argument.name.upper(), help=f"The same as {_flag_name(argument)}.", show_default=False
    )
    return _parameter(argument.parameter + _BARE, Annotated[str | None, bare])


def _flag_name(argument: Argument) -> str:
    return "--" + argument.name.replace("_", "-")


def _parameter(name: str, annotation: Any, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
