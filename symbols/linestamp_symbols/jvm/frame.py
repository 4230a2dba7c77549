"""What the stack and the locals of a method may hold at one instruction."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linestamp_symbols.source.values import HOLE, Items, Value, either, join


class Made(NamedTuple):
    """A string builder or an array, named by the offset of the instruction that made it."""

    offset: int


type Slot = Value | Made | int


@dataclass(slots=True)
class Frame:
    stack: list[Slot] = field(default_factory=list)
    locals: dict[int, Slot] = field(default_factory=dict)
    """References only; what is missing is unknown. Below zero are string fields of `this`."""
    contents: dict[Made, Value] = field(default_factory=dict)

    def copy(self) -> Frame:
        held = (slot for slot in (*self.stack, *self.locals.values()) if isinstance(slot, Made))
        return Frame(self.stack.copy(), self.locals.copy(), {made: self.value(made) for made in held})

    def pop(self, count: int) -> list[Slot]:
        """Code that is only reached by a jump back may take what this frame never saw."""
        if not count:
            return []
        taken = self.stack[-count:]
        del self.stack[-count:]
        return taken if len(taken) == count else [HOLE] * (count - len(taken)) + taken

    def value(self, slot: Slot) -> Value:
        if isinstance(slot, Made):
            return self.contents.get(slot, HOLE)
        return HOLE if isinstance(slot, int) else slot

    def let_change(self, slot: Slot) -> None:
        """Code that is not followed may add to a builder, or fill an array."""
        if isinstance(slot, Made):
            held = self.value(slot)
            self.contents[slot] = HOLE if isinstance(held, Items) else join((held, HOLE))

    def merged(self, other: Frame) -> Frame:
        """The frame where two paths meet."""

        def one_of(a: Slot, b: Slot) -> Slot:
            return a if a is b or a == b else either((self.value(a), other.value(b)))

        return Frame(
            [one_of(a, b) for a, b in zip(self.stack, other.stack, strict=False)],
            {
                key: one_of(slot, other.locals[key])
                for key, slot in self.locals.items()
                if key in other.locals
            },
            {
                made: held if held is other.contents[made] else either((held, other.contents[made]))
                for made, held in self.contents.items()
                if made in other.contents
            },
        )
