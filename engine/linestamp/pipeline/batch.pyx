"""A decided batch. It holds its share of the caps until it is committed or abandoned."""

cimport cython

from linestamp.codec.buffer cimport buffer_free
from linestamp.codec.table cimport recent_entry, recent_find, recent_free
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

    def commit(self):
        if not self.settled:
            self.keep_claims()
            self.count_events(0, self.count)
            self.release()

    def commit_by_time(self, int64_t step_ns):
        cdef size_t start = 0, stop
        cdef int64_t bucket
        if self.settled:
            return
        self.keep_claims()
        runs = {}
        while start < self.count:
            bucket, stop = bucket_of(self.ledger[start].time_ns, step_ns), start + 1
            while stop < self.count and bucket_of(self.ledger[stop].time_ns, step_ns) == bucket:
                stop += 1
            runs.setdefault(bucket, []).append((start, stop))
            start = stop
        for bucket in sorted(runs):
            for start, stop in runs[bucket]:
                self.count_events(start, stop)
            yield bucket
        self.release()

    def abandon(self):
        self.release()

    cdef void count_events(self, size_t start, size_t stop) noexcept:
        cdef Event* event
        cdef size_t place, covered = 0
        for place in range(start, stop):
            event = &self.ledger[place]
            covered += event.statement >= 0
            count_event(self.counters.patterns, event.series, event.record.size, event.emitted)
            if event.rule_series != NO_SERIES:
                count_event(self.counters.rules, event.rule_series, event.record.size, event.emitted)
            if event.dry_series != NO_SERIES:
                count_event(self.counters.rules, event.dry_series, event.record.size, event.dry_emitted)
        self.counters.covered_events += covered
        self.counters.uncovered_events += stop - start - covered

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


cdef inline int64_t bucket_of(int64_t time_ns, int64_t step_ns) noexcept:
    cdef int64_t remainder = time_ns % step_ns
    return time_ns - remainder - (step_ns if remainder < 0 else 0)
