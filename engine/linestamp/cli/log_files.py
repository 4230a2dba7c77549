"""The arguments of the commands that read log files."""

from pathlib import Path
from typing import Annotated

import typer

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Log files or folders, compressed or not. Default: standard input."),
]
Service = Annotated[
    str | None, typer.Option(help="For lines that name no service. Default: the file's name.")
]
