"""Give a command a flag for every setting."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from linestamp.settings import FIELDS, is_repeatable, load_settings

Command = Callable[..., Any]


def _flag(key: str, shown: bool) -> inspect.Parameter:
    declared, *_, text = get_args(FIELDS[key])
    kind: Any = list[str] if is_repeatable(key) else bool if declared is bool else str
    option = typer.Option(help=text, hidden=not shown, show_default=False, metavar=key.split("_")[-1].upper())
    return _keyword(key, Annotated[kind | None, option])


def _keyword(name: str, annotation: Any) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def with_settings(*shown: str) -> Callable[[Command], Command]:
    """Replace the command's `settings` parameter with flags.

    Every setting is accepted, so one set of flags serves all commands; `--help` lists only `shown`.
    A parameter named `given_flags` gets the settings that were typed on the command line, by key.
    """

    def decorate(command: Command) -> Command:
        parameters = inspect.signature(command, eval_str=True).parameters
        own = [one for name, one in parameters.items() if name not in ("settings", "given_flags")]
        keys = [key for key in FIELDS if key not in parameters]

        @functools.wraps(command)
        def run(*, config: Path | None, environment: str | None, **arguments: Any) -> Any:
            flags = {key: value for key in keys if (value := arguments.pop(key)) not in (None, [])}
            if "given_flags" in parameters:
                arguments["given_flags"] = flags
            return command(settings=load_settings(config, flags, environment), **arguments)

        config = typer.Option(help="Settings file. Default: ./linestamp.toml, if there is one.")
        environment = typer.Option(help="Use this [environments.NAME] table of the settings file.")
        added = [
            *(_flag(key, key in shown) for key in keys),
            _keyword("config", Annotated[Path | None, config]),
            _keyword("environment", Annotated[str | None, environment]),
        ]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {one.name: one.annotation for one in [*own, *added]}
        return run

    return decorate
