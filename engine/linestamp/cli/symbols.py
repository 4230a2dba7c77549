"""`linestamp symbols`: build, compare and search libraries."""

import typer

from linestamp.cli.symbols_build import build
from linestamp.cli.symbols_diff import diff
from linestamp.cli.symbols_show import show

app = typer.Typer(
    help="""Build, compare and search libraries of logging statements.

    \b
    Example:
      linestamp symbols build src/ --out app.lib
    """
)
for command in (build, diff, show):
    app.command()(command)
