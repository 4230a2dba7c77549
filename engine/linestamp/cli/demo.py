import tempfile
from pathlib import Path
from typing import Annotated

import typer

from linestamp.cli.terminal import printable
from linestamp.demo.tour import Tour
from linestamp.errors import LinestampError


def demo(
    keep: Annotated[
        Path | None, typer.Option(help="Work in this new folder, and leave it to explore.")
    ] = None,
) -> None:
    """Build a library, start a sidecar, find the costliest pattern, offload it, and get its lines back.

    Everything runs on loopback, in a scratch folder.

    Example: linestamp demo --keep playground
    """
    if keep:
        if keep.exists() and any(keep.iterdir()):
            raise LinestampError(f"{keep} is not empty; name a new folder")
        Tour(keep).run()
        print(f"\nEvery command works on this data from inside {printable(str(keep))}.")
    else:
        with tempfile.TemporaryDirectory(prefix="linestamp-demo-") as folder:
            Tour(Path(folder)).run()
    print("\nNow try your own logs:\n  linestamp replay FILE --report report.html")
