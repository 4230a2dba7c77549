"""One replay: every block through the pipeline, and its results to whatever was asked for."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.match.loading import load_matcher
from linestamp.meter.cells import Cells
from linestamp.meter.counters import Counters
from linestamp.meter.history_format import FINE
from linestamp.meter.history_series import series_of
from linestamp.pipeline.batch import Batch
from linestamp.pipeline.core import Pipeline
from linestamp.replay.blocks import Block, Intake, read_blocks
from linestamp.replay.examples import Examples
from linestamp.replay.files import LogFile
from linestamp.replay.timeline import Timeline
from linestamp.replay.totals import Totals
from linestamp.replay.turns import InTurn, work_in_turns
from linestamp.rules.file import load_rules
from linestamp.settings import Settings
from linestamp.wire.json_lines import entries_to_json
lazy from linestamp.replay.keeper import Keeper


class Replay:
    def __init__(
        self, settings: Settings, *, variables: bool = True, timeline: bool = False, forward: bool = False
    ) -> None:
        self.settings = settings
        counters = Counters(limits.REPLAY_SERIES, idle_seconds=float("inf"))
        matcher, rules = load_matcher(settings), load_rules(settings.rules)
        self.pipeline = Pipeline(settings, matcher, rules, counters=counters, live=False, forward=forward)
        self.intake = Intake()
        self.totals = Totals()
        self.timeline = Timeline(counters.describe) if timeline else None
        self.examples = Examples(
            *((limits.VARIABLE_EVENTS, limits.VARIABLE_EVENTS_EACH) if variables else (0, 1))
        )
        self._keeper: Keeper | None = None
        self._blocks = 0
        self._cells = self._new_cells()

    def run(
        self,
        files: Sequence[LogFile],
        *,
        out: BinaryIO | None = None,
        state: Path | None = None,
        on_block: Callable[[], None] = lambda: None,
    ) -> None:
        """`out` needs `forward`. Nothing is stored but under `state`."""

        def process(block: Block, in_turn: InTurn) -> None:
            identified = block.identify(self.pipeline)
            with in_turn():
                self._blocks += 1
                batch = self.pipeline.decide(identified, block.stream, salt=b"%d" % self._blocks)
                self._count(batch)
                on_block()
            if out:
                lines = [
                    entries_to_json(None if tag == block.tag else tag, entries, dated=False)
                    for tag, entries, _ in batch.forwarded
                ]
                with in_turn():
                    out.writelines(lines)

        with ExitStack() as stack:
            if state:
                self._keeper = Keeper(state, self.settings, files)
                stack.enter_context(self._keeper.history)
                self._cells = self._new_cells()
            work_in_turns(read_blocks(files, self.intake), process)
            self._hand_over_cells()
            self.totals.add(self.pipeline.counters.drain())
            if not self.intake.files:
                raise LinestampError("no log file was found\n" + "\n".join(self.intake.warnings[:10]))
            self._finish_state()

    def _count(self, batch: Batch) -> None:
        self.examples.add(batch)
        self.totals.widen(batch.time_span)
        batch.commit()
        if self._keeper:
            self._keeper.keep(batch)
        if self._keeper or self.timeline:
            batch.tally(self._cells)
            if len(self._cells) > limits.HISTORY_PENDING_CELLS:
                self._hand_over_cells()

    def _hand_over_cells(self) -> None:
        describe = self.pipeline.counters.describe
        if self.timeline:
            self.timeline.add(self._cells)
        if self._keeper:
            self._keeper.history.add(self._cells, lambda number: series_of(describe(number)))
        self._cells = self._new_cells()

    def _new_cells(self) -> Cells:
        return Cells(self.timeline.step if self.timeline and not self._keeper else FINE)

    def _finish_state(self) -> None:
        if not self._keeper:
            return
        self._keeper.flush(self.pipeline.templates.pending())
        if self._keeper.history.replaced:
            self.intake.warnings.append(
                "This input was replayed here before. Its history was replaced; what that replay archived "
                "stays, so a changed file or rule can leave an event in the archive twice."
            )
