"""Receive buffers, and the budget that makes senders wait instead of letting memory grow."""

import mmap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Fluent Bit's chunks close at about 2 MB. Pages that are never written cost nothing.
BUFFER_BYTES = 4 << 20
SPARE_BUFFERS = 3
# Fewer reads cost less, but what one brings is also a batch, during which nothing else runs.
READ_BYTES = 1 << 20
# Less than this is kept as a copy, so that a quiet connection holds no buffer.
SMALL_BYTES = 16 << 10

Waiter = Callable[[], None]


class Memory:
    """Counts the bytes of unfinished frames (`held`) and of events on their way out (`in_flight`).

    Unfinished frames alone could fill the budget, and then none would ever finish. So one connection
    at a time is favoured: it may read past the budget until its frame is whole.
    """

    def __init__(self, limit: int) -> None:
        self.limit = limit
        # A read can overshoot the budget by its own size, so a small budget takes small reads.
        self.read_bytes = max(SMALL_BYTES, min(READ_BYTES, limit // 4))
        self.held = 0
        self.in_flight = 0
        self.favoured: Inbox | None = None
        self.waiters: dict[Waiter, None] = {}
        self.spare: list[memoryview] = []

    @property
    def may_process(self) -> bool:
        return self.in_flight < self.limit

    def roomy(self, inbox: Inbox) -> bool:
        excused = 0 if self.favoured is None else len(self.favoured)
        return inbox is self.favoured or self.held - excused + self.in_flight < self.limit

    def may_read(self, inbox: Inbox) -> bool:
        if not self.may_process:
            return False
        if len(inbox) < SMALL_BYTES or (len(inbox) < self.limit // 2 and self.roomy(inbox)):
            return True
        if self.favoured is None:
            self.favoured = inbox
        return self.favoured is inbox

    @contextmanager
    def lent(self, size: int) -> Iterator[None]:
        """For other work than the senders', which leaves them half the budget at least."""
        size = min(size, self.limit // 2)
        self.in_flight += size
        try:
            yield
        finally:
            self.in_flight -= size
            self.wake()

    def wake(self) -> None:
        """Each waiter tries again, in the order they came; one that must still wait enlists anew."""
        for waiter in list(self.waiters):
            if not self.may_process:
                break
            self.waiters.pop(waiter, None)
            waiter()


class Inbox:
    """The bytes of one connection that are not yet consumed."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.buffer = memoryview(b"")
        self.start = self.end = 0

    def __len__(self) -> int:
        return self.end - self.start

    def view(self) -> memoryview:
        return self.buffer[self.start : self.end]

    def room(self, size: int) -> memoryview:
        """Where the next read goes. Doubling keeps the copying linear."""
        if len(self.buffer) - self.end < size:
            self.move_to(max(BUFFER_BYTES, 2 * len(self) + size))
        return self.buffer[self.end : self.end + size]

    def move_to(self, capacity: int) -> None:
        spare = self.memory.spare
        if capacity == BUFFER_BYTES and spare:
            buffer = spare.pop()
        else:
            buffer = memoryview(mmap.mmap(-1, capacity, flags=mmap.MAP_PRIVATE))
        buffer[: len(self)] = self.view()
        self.replace(buffer)

    def replace(self, buffer: memoryview) -> None:
        if len(self.buffer) == BUFFER_BYTES and len(self.memory.spare) < SPARE_BUFFERS:
            self.memory.spare.append(self.buffer)
        self.buffer, self.start, self.end = buffer, 0, len(self)

    def received(self, size: int) -> None:
        self.end += size
        self.memory.held += size

    def consume(self, size: int) -> None:
        self.start += size
        self.memory.held -= size
        if size and self.memory.favoured is self:
            self.memory.favoured = None

    def discard(self) -> None:
        self.consume(len(self))

    def shrink(self) -> None:
        """Before a wait: a reused buffer has pages in memory that the budget does not count."""
        used = -(-self.end // mmap.PAGESIZE) * mmap.PAGESIZE
        if isinstance(self.buffer.obj, mmap.mmap) and used < len(self.buffer):
            self.buffer.obj.madvise(mmap.MADV_DONTNEED, used)

    def tidy(self) -> None:
        """Give the buffer back, or move a frame's start to its front, so that few pages are ever used."""
        if len(self) < SMALL_BYTES:
            self.replace(memoryview(bytes(self.view())))
        elif len(self.buffer) > BUFFER_BYTES > 2 * len(self):
            self.move_to(BUFFER_BYTES)
        elif self.start >= len(self):
            self.buffer[: len(self)] = self.view()
            self.start, self.end = 0, len(self)
