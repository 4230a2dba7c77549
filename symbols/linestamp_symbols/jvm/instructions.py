"""Decodes a method's code, and sorts the JVM's 202 instructions into the few kinds that matter for text."""

from collections.abc import Iterator
from enum import Enum, auto
from struct import unpack_from
from typing import NamedTuple


class Op(Enum):
    OTHER = auto()
    """Only takes and leaves slots, as `effect` says."""
    INTEGER = auto()
    NULL = auto()
    CONSTANT = auto()
    LOAD = auto()
    STORE = auto()
    SHUFFLE = auto()
    GET_FIELD = auto()
    PUT_FIELD = auto()
    INVOKE = auto()
    INVOKE_DYNAMIC = auto()
    NEW = auto()
    NEW_ARRAY = auto()
    STORE_ELEMENT = auto()
    RETURN_VALUE = auto()


class Instruction(NamedTuple):
    offset: int
    op: Op
    operand: int
    """An integer, or the index of a local or a constant."""
    effect: tuple[int, ...]
    """Slots taken and left. For SHUFFLE: the count taken, then which of those to leave.
    For fields and calls: whether there is a receiver."""
    targets: tuple[int, ...]
    falls_through: bool


# The first opcode of a run, then for each the slots it takes and leaves. A long or a double takes two.
_PLAIN = {
    0x00: "00",  # nop
    0x09: "02 02 01 01 01 02 02",  # long, float and double constants
    0x14: "02 01 02 01 02",  # ldc2_w, loads of primitives
    0x1A: "01 01 01 01 02 02 02 02 01 01 01 01 02 02 02 02",
    0x2E: "21 22 21 22 21 21 21 21 10 20 10 20",  # array loads, stores of primitives
    0x3B: "10 10 10 10 20 20 20 20 10 10 10 10 20 20 20 20",
    0x4F: "30 40 30 40 30 30 30 30 10 20",  # array stores, pops
    0x60: "21 42 21 42 " * 5 + "11 22 11 22 21 32 21 32 21 32 21 42 21 42 21 42 00",  # arithmetic
    0x85: "12 11 12 21 21 22 11 12 12 21 22 21 11 11 11 41 21 21 41 41",  # conversions, comparisons
    0x99: "10 10 10 10 10 10 20 20 20 20 20 20 20 20 00 01 00 10 10 10 20 10 20 10 00",  # jumps, returns
    0xBC: "11 11 11 10 00 11 10 10 00 01 10 10 00 01",  # arrays, throw, casts, monitors, wide jumps
}
_KINDS: dict[int, tuple[Op, tuple[int, ...]]] = {
    first + number: (Op.OTHER, (int(effect[0]), int(effect[1])))
    for first, effects in _PLAIN.items()
    for number, effect in enumerate(effects.split())
}
_KINDS |= dict.fromkeys((*range(0x02, 0x09), 0x10, 0x11), (Op.INTEGER, ()))
_KINDS |= dict.fromkeys((0x12, 0x13), (Op.CONSTANT, ()))
_KINDS |= dict.fromkeys((0x19, *range(0x2A, 0x2E)), (Op.LOAD, ()))
_KINDS |= dict.fromkeys((0x3A, *range(0x4B, 0x4F)), (Op.STORE, ()))
_KINDS |= dict.fromkeys((0xB6, 0xB7, 0xB9), (Op.INVOKE, (1,)))
_KINDS |= {
    0x01: (Op.NULL, ()),
    0x53: (Op.STORE_ELEMENT, ()),
    0x59: (Op.SHUFFLE, (1, 0, 0)),
    0x5A: (Op.SHUFFLE, (2, 1, 0, 1)),
    0x5B: (Op.SHUFFLE, (3, 2, 0, 1, 2)),
    0x5C: (Op.SHUFFLE, (2, 0, 1, 0, 1)),
    0x5D: (Op.SHUFFLE, (3, 1, 2, 0, 1, 2)),
    0x5E: (Op.SHUFFLE, (4, 2, 3, 0, 1, 2, 3)),
    0x5F: (Op.SHUFFLE, (2, 1, 0)),
    0xB0: (Op.RETURN_VALUE, ()),
    0xB2: (Op.GET_FIELD, (0,)),
    0xB3: (Op.PUT_FIELD, (0,)),
    0xB4: (Op.GET_FIELD, (1,)),
    0xB5: (Op.PUT_FIELD, (1,)),
    0xB8: (Op.INVOKE, (0,)),
    0xBA: (Op.INVOKE_DYNAMIC, (0,)),
    0xBB: (Op.NEW, ()),
    0xBD: (Op.NEW_ARRAY, ()),
}

_WIDE, _INCREMENT, _TABLE_SWITCH, _LOOKUP_SWITCH, _MULTI_ARRAY = 0xC4, 0x84, 0xAA, 0xAB, 0xC5
_JUMPS = frozenset((*range(0x99, 0xA9), *range(0xC6, 0xCA)))
_ENDS = frozenset((0xA7, *range(0xA9, 0xB2), 0xBF, 0xC8))
_SUBROUTINE_CALLS = (0xA8, 0xC9)
# The layout of the operands; the first is the one that is kept.
_OPERANDS: dict[int, tuple[str, int]] = {
    **dict.fromkeys((0x12, *range(0x15, 0x1A), *range(0x36, 0x3B), 0xA9, 0xBC), (">B", 1)),
    **dict.fromkeys((0x13, 0x14, _INCREMENT, *range(0xB2, 0xB9), 0xBB, 0xBD, 0xC0, 0xC1), (">H", 2)),
    **dict.fromkeys((0x11, *_JUMPS), (">h", 2)),
    **dict.fromkeys((0xB9, 0xBA), (">H", 4)),
    **dict.fromkeys((0xC8, 0xC9), (">i", 4)),
    0x10: (">b", 1),
    _MULTI_ARRAY: (">xxB", 3),
}
_IMPLIED_OPERAND = {0x02 + n: n - 1 for n in range(7)} | {
    first + n: n for first in (0x2A, 0x4B) for n in range(4)
}


def decode(code: bytes) -> Iterator[Instruction]:
    at = 0
    while at < len(code):
        opcode, end = code[at], at + 1
        operand = _IMPLIED_OPERAND.get(opcode, 0)
        targets: tuple[int, ...] = ()
        if layout := _OPERANDS.get(opcode):
            operand, end = unpack_from(layout[0], code, end)[0], end + layout[1]
            if opcode in _JUMPS and opcode not in _SUBROUTINE_CALLS:
                targets = (at + operand,)
        elif opcode == _WIDE:
            opcode, operand = unpack_from(">BH", code, end)
            end += 5 if opcode == _INCREMENT else 3
        elif opcode in (_TABLE_SWITCH, _LOOKUP_SWITCH):
            targets, end = _switch(code, at)
        op, effect = _KINDS[opcode]
        if opcode == _MULTI_ARRAY:
            effect = (operand, 1)
        elif opcode in _SUBROUTINE_CALLS:
            effect = (0, 0)  # as seen on its return
        yield Instruction(at, op, operand, effect, targets, opcode not in _ENDS)
        at = end


def _switch(code: bytes, at: int) -> tuple[tuple[int, ...], int]:
    start = (at + 4) & ~3
    default, first = unpack_from(">ii", code, start)
    if code[at] == _TABLE_SWITCH:
        start, words, step = start + 12, unpack_from(">i", code, start + 8)[0] - first + 1, 1
    else:
        start, words, step = start + 8, 2 * first, 2
    jumps = unpack_from(f">{words}i", code, start)[step - 1 :: step]
    return tuple(sorted({at + jump for jump in (default, *jumps)})), start + 4 * words
