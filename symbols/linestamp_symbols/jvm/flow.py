"""Visits a method's instructions once, in order, each with the frame of all the paths that lead to it.

Compilers lay code out so that only loops jump back. One pass is enough if a loop's first instruction, and
an exception handler, forget whatever the loop or the guarded code may change.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from linestamp_symbols.jvm.classfile import Tables
from linestamp_symbols.jvm.frame import Frame
from linestamp_symbols.jvm.instructions import Instruction, Op, decode
from linestamp_symbols.source.values import HOLE


class Flow:
    def __init__(self, code: bytes, tables: Tables, entry: Frame) -> None:
        self._instructions = list(decode(code))
        self._tables = tables
        self._uses: defaultdict[tuple[Op, int], list[int]] = defaultdict(list)
        self._loops: dict[int, int] = {}
        for each in self._instructions:
            if each.op is Op.LOAD or each.op is Op.STORE:
                self._uses[each.op, each.operand].append(each.offset)
            elif each.op is Op.PUT_FIELD:
                self._uses[Op.STORE, -each.operand].append(each.offset)
            for target in each.targets:
                if target <= each.offset:
                    self._loops[target] = each.offset
        self._arriving: dict[int, Frame] = {}
        self.frame = entry
        self.first_line = self.last_line = 0
        """The lines of the source statement so far."""
        self.looped = False

    def __iter__(self) -> Iterator[Instruction]:
        """The caller applies each instruction to `frame` before it asks for the next."""
        guards = defaultdict(list)
        for start, end, handler, _ in self._tables.handlers:
            guards[start].append((end, handler))
        lines, is_reached, loop_end = self._tables.lines, True, -1
        for instruction in self._instructions:
            at = instruction.offset
            if arriving := self._arriving.pop(at, None):
                self.frame = arriving.merged(self.frame) if is_reached else arriving
            if at in self._loops:
                self._forget_changes(self.frame, at, self._loops[at])
                loop_end = max(loop_end, self._loops[at])
            for end, handler in guards.get(at, ()):
                caught = self.frame.copy()
                caught.stack = [HOLE]
                self._forget_changes(caught, at, end)
                self._jump(at, handler, caught)
            if at in lines:
                line = lines[at]
                self.last_line = max(self.last_line, line) if self.frame.stack else line
                self.first_line = min(self.first_line, line) if self.frame.stack else line
            self.looped = at <= loop_end
            yield instruction
            for target in instruction.targets:
                self._jump(at, target, self.frame.copy())
            is_reached = instruction.falls_through

    def _jump(self, source: int, target: int, frame: Frame) -> None:
        if target > source:
            self._arriving[target] = (
                self._arriving[target].merged(frame) if target in self._arriving else frame
            )

    def _forget_changes(self, frame: Frame, start: int, end: int) -> None:
        def is_used(op: Op, local: int) -> bool:
            offsets = self._uses.get((op, local), ())
            return bisect_left(offsets, start) < bisect_left(offsets, end)

        for local, slot in frame.locals.items():
            if is_used(Op.STORE, local):
                frame.locals[local] = HOLE
            elif is_used(Op.LOAD, local):
                frame.let_change(slot)
