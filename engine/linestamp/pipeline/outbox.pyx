"""Gather the entries for one tag into frames. Each frame opens and closes the groups that it holds."""

from linestamp import limits

cimport cython

from linestamp.codec.buffer cimport buffer_append, buffer_clear, buffer_free, buffer_reserve
from linestamp.codec.owned cimport hand_over


@cython.final
@cython.no_gc
cdef class Outbox:
    def __cinit__(self):
        self.frame_bytes = limits.FORWARD_FRAME_BYTES

    def __dealloc__(self):
        buffer_free(&self.entries)

    cdef void begin(self, bytes tag, list frames, size_t expected) noexcept:
        """With no `frames`, what is written is thrown away. `expected` spares the buffer its growing."""
        buffer_clear(&self.entries)
        self.tag, self.frames, self.count, self.group = tag, frames, 0, NULL
        self.expected = expected

    cdef int make_way(self, size_t size, const Group* group) except -1:
        """Call before writing an entry of about `size` bytes to `entries`."""
        if self.frames is None or self.entries.size + size > self.frame_bytes:
            self.flush()
        if self.count == 0:
            buffer_reserve(&self.entries, min(self.expected, self.frame_bytes + self.frame_bytes // 8))
        if group != self.group:
            self.close_group()
            self.group = group
            if group != NULL:
                buffer_append(&self.entries, group.opening)
                self.count += 1
        self.count += 1
        return 0

    cdef int flush(self) except -1:
        self.close_group()
        self.expected -= min(self.expected, self.entries.size)
        if self.count and self.frames is not None:
            self.frames.append((self.tag, hand_over(&self.entries, self.entries.size), self.count))
        self.entries.size = self.count = 0
        return 0

    cdef void close_group(self) noexcept:
        if self.group != NULL and self.group.closing.size:
            buffer_append(&self.entries, self.group.closing)
            self.count += 1
        self.group = NULL
