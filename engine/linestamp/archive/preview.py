"""The earliest matches after a place, kept as frames come in from several threads in any order."""

import threading
from typing import NamedTuple

from linestamp import limits

EARLIEST_NS, LATEST_NS = -(2**63), 2**63 - 1

Piece = tuple[str, int, int]
"""An object's key, an offset in it, and which run of lines from there."""


class Place(NamedTuple):
    """A total order on events: by time, then as they were written."""

    time_ns: int
    piece: Piece
    number: int


class Preview:
    def __init__(self, limit: int, after: Place | None = None) -> None:
        self._limit, self._after = limit, after
        self._events: list[tuple[Place, bytes]] = []
        self._size = 0
        self._first_left_out: Place | None = None
        self._lock = threading.Lock()

    def wanted(self, piece: Piece) -> tuple[int, int]:
        """The first and last time at which an event of this piece could get in."""
        after, cutoff = self._after, self._first_left_out
        if not self._limit:
            return LATEST_NS, EARLIEST_NS
        earliest = after.time_ns + (piece < after.piece) if after else EARLIEST_NS
        latest = cutoff.time_ns - (piece > cutoff.piece) if cutoff else LATEST_NS
        return min(earliest, LATEST_NS), max(latest, EARLIEST_NS)

    def offer(self, piece: Piece, events: list[tuple[int, bytes]]) -> None:
        """An event's number counts those of its piece with the same time, so it is the same on every page."""
        numbers: dict[int, int] = {}
        with self._lock:
            for time_ns, line in events:
                numbers[time_ns] = number = numbers.get(time_ns, 0) + 1
                place = Place(time_ns, piece, number)
                if self._after and place <= self._after:
                    continue
                if not self._first_left_out or place < self._first_left_out:
                    self._events.append((place, line))
                    self._size += len(line)
            if len(self._events) > 2 * self._limit or self._size > 2 * limits.PREVIEW_BYTES:
                self._trim()

    def _trim(self) -> None:
        self._events.sort()
        self._size = 0
        for count, (place, line) in enumerate(self._events):
            if count == self._limit or self._size > limits.PREVIEW_BYTES:
                self._first_left_out = place
                del self._events[count:]
                break
            self._size += len(line)

    def finish(self) -> tuple[list[bytes], Place | None]:
        """The lines in order, and where the next page starts if there is one."""
        self._trim()
        return [line for _, line in self._events], self._events[-1][0] if self._first_left_out else None
