import os
import signal

import typer

from linestamp.cli.log_files import Files, Service
from linestamp.cli.options import with_settings
from linestamp.cli.terminal import binary_stdout, warn
from linestamp.match.loading import load_matcher
from linestamp.pipeline.core import Pipeline
from linestamp.replay.blocks import Block, Intake, read_blocks
from linestamp.replay.files import find_files
from linestamp.replay.stamps import StampWriter
from linestamp.replay.turns import InTurn, work_in_turns
from linestamp.settings import Settings


@with_settings("library")
def stamp(settings: Settings, files: Files = None, service: Service = None) -> None:
    """Print one JSON object for each input line, in order: log, pattern_hash, pattern and covered.

    Example: tail -f app.log | linestamp stamp --library app.lib
    """
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))  # nothing needs tidying, and a write may be stuck
    pipeline = Pipeline(settings, load_matcher(settings, names_only=True), live=False, forward=False)
    writer, intake = StampWriter(pipeline), Intake()

    def write(block: Block, in_turn: InTurn) -> None:
        identified = block.identify(pipeline)
        with in_turn():
            stamps = writer.stamps(identified, block.stream)
        lines = stamps.lines(block.echoed)
        with in_turn():
            out.write(lines)
            out.flush()

    with binary_stdout() as out:
        work_in_turns(read_blocks(find_files(files or [], service), intake, echo=True), write)
    warn(intake.warnings)
    if intake.damaged:
        raise typer.Exit(1)
