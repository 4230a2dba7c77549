"""A sketch of the code around a call: one byte for each of the nearest words.

Words survive reformatting, which lines don't, and a byte per word gives none of the code away.
"""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from operator import eq
from zlib import crc32

_BEFORE, _INSIDE, _AFTER = 12, 6, 12
_END = _BEFORE + _INSIDE
_OUTWARD = (slice(_BEFORE - 1, None, -1), slice(_END - 1, _BEFORE - 1, -1), slice(_END, None))
_WORD = re.compile(rb"[A-Za-z_]\w*")
_LINES_SEARCHED = 12
_BYTES_SEARCHED = 600

Neighbours = frozenset[tuple[int, int, int]]


def sketch(before: Sequence[bytes], inside: Sequence[bytes], after: Sequence[bytes]) -> bytes:
    """The last words before a call, its own last words (the arguments), and the first words after it."""
    return (
        _digest(before[-_BEFORE:]).rjust(_BEFORE, b"\0")
        + _digest(inside[-_INSIDE:]).rjust(_INSIDE, b"\0")
        + _digest(after[:_AFTER]).ljust(_AFTER, b"\0")
    )


def sketch_lines(lines: Sequence[bytes], first: int, last: int) -> bytes:
    """The sketch of a call on lines `first` to `last`, counted from 1."""
    before = lines[max(0, first - 1 - _LINES_SEARCHED) : first - 1]
    inside = lines[max(first - 1, last - _LINES_SEARCHED) : last]
    after = lines[last : last + _LINES_SEARCHED]
    return sketch(
        _WORD.findall(b" ".join(line.strip()[-_BYTES_SEARCHED:] for line in before)),
        _WORD.findall(b" ".join(line.strip()[-_BYTES_SEARCHED:] for line in inside)),
        _WORD.findall(b" ".join(line.strip()[:_BYTES_SEARCHED] for line in after)),
    )


def neighbours(context: bytes) -> Neighbours:
    """Adjacent words, by the part they are in. Single words such as `if` are near every call."""
    parts = (context[:_BEFORE], context[_BEFORE:_END], context[_END:])
    return frozenset((index, a, b) for index, part in enumerate(parts) for a, b in pairwise(part) if a and b)


def overlap(a: Neighbours, b: Neighbours) -> float:
    """From 0 for unrelated code to 1 for the same."""
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else 0.0


def nearness(a: bytes, b: bytes) -> float:
    """From 0 to 1, by how far out from the call two sketches agree. Twins in a row share their far words."""
    total = 0.0
    for outward in _OUTWARD:
        agreed = sum(1 for _ in takewhile(bool, map(eq, a[outward], b[outward], strict=False)))
        total += 1 - 0.6**agreed
    return total / len(_OUTWARD)


def _digest(words: Sequence[bytes]) -> bytes:
    return bytes(1 + crc32(word) % 255 for word in words)
