"""Keeps some events of each pattern, to show examples and tally variables from."""

from linestamp import limits

from libc.stdint cimport int64_t

from linestamp.codec.span cimport span_bytes
from linestamp.codec.table cimport Table, table_entry, table_find, table_free
from linestamp.pipeline.batch cimport Batch
from linestamp.pipeline.event cimport CONTINUATION, Event


cdef class Examples:
    """Keeps the `first` events of the input, and then enough to have `each` of every pattern."""

    cdef int64_t first, each, room, reserve, most_patterns
    cdef Table counts
    cdef dict kept

    def __init__(self, first, each):
        self.first, self.each, self.kept = first, each, {}
        self.room, self.most_patterns = limits.EXAMPLE_BYTES, limits.REPLAY_SERIES
        self.reserve = self.room // 2  # for the first event of each pattern

    def __dealloc__(self):
        table_free(&self.counts)

    def add(self, Batch batch not None):
        cdef const Event* event
        cdef int64_t* count
        cdef size_t place
        for place in range(batch.count):
            event = &batch.ledger[place]
            self.first -= 1
            count = table_find(&self.counts, event.hash)
            if count != NULL and count[0] >= self.each and self.first < 0:
                continue
            if event.flags & CONTINUATION or <int64_t>self.counts.count >= self.most_patterns:
                continue
            if self.room >= <int64_t>event.record.size + (self.reserve if count != NULL else 0):
                self.room -= event.record.size
                table_entry(&self.counts, event.hash)[0] += 1
                example = span_bytes(event.record), span_bytes(event.service)
                self.kept.setdefault(event.hash, []).append(example)

    def of(self, pattern_hash):
        """Each as its msgpack record and its service."""
        return self.kept.get(pattern_hash, [])
