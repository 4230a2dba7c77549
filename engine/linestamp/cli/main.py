"""The command table. A command's module loads only when it runs, which keeps start-up quick."""

import atexit
import gc
import importlib
import io
import os
import sys
from pathlib import Path
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer
from typer.core import TyperCommand, TyperGroup

from linestamp.cli.conversion import convert_text_directly
from linestamp.errors import LinestampError
from linestamp_symbols.errors import SymbolsError
lazy from linestamp.cli.terminal import printable

# Name: (module under linestamp.cli and its function or Typer app, summary).
COMMANDS = {
    "demo": ("demo:demo", "See the whole loop on an example service."),
    "replay": ("replay:replay", "Run log files through the pipeline and show what costs most."),
    "serve": ("serve:serve", "Run the sidecar."),
    "symbols": ("symbols:app", "Build, compare and search libraries of logging statements."),
    "stamp": ("stamp:stamp", "Print each line with its pattern_hash."),
    "explain": ("explain:explain", "Say which statement printed a line, and why."),
    "rules": ("rules:app", "Check a rule file, or migrate it to a new library."),
    "expand": ("expand:expand", "Restore compacted lines."),
    "query": ("query:query", "Get withheld events back from the archive."),
    "series": ("series:series", "Count archived events over time."),
    "top": ("top:top", "List the patterns that cost most."),
    "trend": ("trend:trend", "Show one pattern over time."),
    "lookup": ("lookup:lookup", "Find the pattern of a line, label or hash."),
    "savings": ("savings:savings", "Show what the rules saved."),
    "mitigate": ("mitigate:mitigate", "Show or apply the ways to cut one pattern."),
    "plan": ("plan:plan", "Propose the fewest rules that reach a saving."),
    "investigate": ("investigate:investigate", "Find what moved first in an incident."),
    "join": ("join:join", "Find the label that joins your metrics to ours."),
    "deps": ("deps:deps", "Find dashboards and alerts that rely on a pattern."),
    "mcp": ("mcp:mcp", "Serve the tools to an agent over stdio."),
}


def _new_app(**options: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **options)


class LazyCommands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = {name: TyperCommand(name, short_help=text) for name, (_, text) in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            module, attribute = COMMANDS[name][0].split(":")
            target = getattr(importlib.import_module(f"linestamp.cli.{module}"), attribute)
            holder = _new_app()
            if isinstance(target, typer.Typer):
                holder.add_typer(target, name=name, no_args_is_help=True)
            else:
                holder.command(name)(target)
            self.commands[name] = typer.main.get_group(holder).commands[name]
        return super().resolve_command(ctx, args)


app = _new_app(
    cls=LazyCommands,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print("linestamp", version("linestamp"))
        raise typer.Exit


@app.callback()
def root(
    config: Annotated[Path | None, typer.Option(help="Settings file. Default: ./linestamp.toml.")] = None,
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Name every log line after the statement that printed it; count, cut and get lines back by that name.

    \b
    Example:
      linestamp replay app.log --report report.html
    """
    if config:
        os.environ["LINESTAMP_CONFIG"] = str(config)


def main() -> None:
    # Loading modules and a library makes many objects and no garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # spares the exit a walk over all of them
    convert_text_directly()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # log text that the locale cannot show
    try:
        app(prog_name="linestamp")
    except (LinestampError, SymbolsError, OSError) as error:
        print("linestamp:", *map(printable, str(error).splitlines()[:1]), file=sys.stderr)
        sys.stderr.writelines(printable(line) + "\n" for line in str(error).splitlines()[1:])
        sys.exit(1)
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("tree_sitter"):
            raise
        sys.exit("linestamp: the sidecar's image has no grammars; build libraries from a full install")
