"""A decided batch. It holds its share of the caps until it is committed or abandoned."""

cimport cython

from linestamp.codec.buffer cimport buffer_free
from linestamp.codec.clock cimport NANOS, floor_divide
from linestamp.codec.table cimport recent_entry, recent_find, recent_free
from linestamp.meter.cells cimport Cells
from linestamp.meter.counters cimport pattern_number, rule_number
from linestamp.meter.series cimport NO_SERIES, count_event, series_at
from linestamp.pipeline.event cimport TIMELESS


@cython.final
cdef class Books:
    def __dealloc__(self):
        recent_free(&self.caps)
        recent_free(&self.announcements)


@cython.final
@cython.no_gc
cdef class Batch:
    def __dealloc__(self):
        self.release()
        buffer_free(&self.claims)
        buffer_free(&self.announced)

    @property
    def events(self):
        return self.count

    @property
    def time_span(self):
        cdef int64_t first = 0, last = 0
        cdef bint found = False
        cdef size_t place
        for place in range(self.count):
            if not self.ledger[place].flags & TIMELESS:
                first = min(first, self.ledger[place].time_ns) if found else self.ledger[place].time_ns
                last = max(last, self.ledger[place].time_ns) if found else first
                found = True
        return (first, last) if found else None

    @property
    def first_time_ns(self):
        return self.ledger[0].time_ns if self.count else 0

    def commit(self):
        if not self.settled:
            self.keep_claims()
            self.count_events()
            self.release()

    def tally(self, Cells cells not None):
        cdef const Event* event
        cdef int64_t second
        cdef size_t place
        for place in range(self.count):
            event = &self.ledger[place]
            second = floor_divide(event.time_ns, NANOS)
            cells.add(second, pattern_number(event.series), 1, event.record.size, event.emitted)
            if event.rule_series != NO_SERIES:
                cells.add(second, rule_number(event.rule_series), 1, event.record.size, event.emitted)
            if event.dry_series != NO_SERIES:
                cells.add(second, rule_number(event.dry_series), 1, event.record.size, event.dry_emitted)

    def abandon(self):
        self.release()

    cdef void count_events(self) noexcept:
        cdef Event* event
        cdef size_t place, covered = 0
        for place in range(self.count):
            event = &self.ledger[place]
            covered += event.statement >= 0
            count_event(self.counters.patterns, event.series, event.record.size, event.emitted)
            if event.rule_series != NO_SERIES:
                count_event(self.counters.rules, event.rule_series, event.record.size, event.emitted)
            if event.dry_series != NO_SERIES:
                count_event(self.counters.rules, event.dry_series, event.record.size, event.dry_emitted)
        self.counters.covered_events += covered
        self.counters.uncovered_events += self.count - covered

    cdef int keep_claims(self) except -1:
        cdef size_t place
        for place in range(self.announced.size // sizeof(uint64_t)):
            recent_entry(&self.books.announcements, (<uint64_t*>self.announced.data)[place])[0] = ANNOUNCED
        self.counters.template_bytes += self.template_bytes
        self.claims.size = 0
        return 0

    cdef void release(self) noexcept:
        cdef Claim* claims = <Claim*>self.claims.data
        cdef Event* event
        cdef int64_t* used
        cdef size_t place
        if self.settled:
            return
        self.settled = True
        for place in range(self.claims.size // sizeof(Claim)):
            used = recent_find(&self.books.caps, claims[place].key)
            if used != NULL:
                used[0] = max(used[0] - claims[place].amount, 0)
        for place in range(self.count):
            event = &self.ledger[place]
            series_at(self.counters.patterns, event.series).pins -= 1
            if event.rule_series != NO_SERIES:
                series_at(self.counters.rules, event.rule_series).pins -= 1
            if event.dry_series != NO_SERIES:
                series_at(self.counters.rules, event.dry_series).pins -= 1
