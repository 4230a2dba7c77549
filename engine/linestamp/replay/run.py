"""One replay: every block through the pipeline, and its results to whatever was asked for."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.match.loading import load_matcher
from linestamp.meter.counters import Counters
from linestamp.meter.history_format import FINE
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

if TYPE_CHECKING:
    from linestamp.replay.keeper import Keeper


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
        self.timeline = Timeline() if timeline else None
        self.examples = Examples(
            *((limits.VARIABLE_EVENTS, limits.VARIABLE_EVENTS_EACH) if variables else (0, 1))
        )
        self._keeper: Keeper | None = None
        self._blocks = 0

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
                from linestamp.replay import keeper  # the archive's modules are slow to load

                self._keeper = keeper.Keeper(state, self.settings, files)
                stack.enter_context(self._keeper.history)
            work_in_turns(read_blocks(files, self.intake), process)
            self.totals.add(self.pipeline.counters.drain())
            if not self.intake.files:
                raise LinestampError("no log file was found\n" + "\n".join(self.intake.warnings[:10]))
            self._finish_state()

    def _count(self, batch: Batch) -> None:
        self.examples.add(batch)
        self.totals.widen(batch.time_span)
        step = FINE if self._keeper else self.timeline.step if self.timeline else None
        if step is None:
            batch.commit()
            return
        for start_ns in batch.commit_by_time(step * 10**9):
            deltas = self.pipeline.counters.drain()
            self.totals.add(deltas)
            if self.timeline:
                self.timeline.add(start_ns // 10**9, deltas.series)
            if self._keeper:
                self._keeper.record(start_ns // 10**9, deltas)
        if self._keeper:
            self._keeper.withhold(batch.withheld)

    def _finish_state(self) -> None:
        if not self._keeper:
            return
        self._keeper.flush(self.pipeline.templates.pending())
        if self._keeper.history.replaced:
            self.intake.warnings.append(
                "This input was replayed here before. Its history was replaced; what that replay archived "
                "stays, so a changed file or rule can leave an event in the archive twice."
            )
