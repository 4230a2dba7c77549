from libc.stdint cimport int32_t, int64_t, uint64_t

from linestamp.pipeline.batch cimport Batch
from linestamp.pipeline.event cimport Event
from linestamp.pipeline.stream cimport Fate, Lead
from linestamp.rules.rulebook cimport Question, Rulebook


cdef class Judge:
    cdef Rulebook rulebook
    cdef Batch batch
    cdef bint live
    cdef uint64_t seed
    cdef uint64_t draws
    cdef int64_t earliest_ns
    cdef int64_t lead_ns

    cdef int decide(self, Event* event, Lead* lead) except -1
    cdef int settle(self, Fate* fate, const Event* event, Question* question) except -1
    cdef bint within_cap(self, Fate* fate, const Event* event) except -1
    cdef int claim(self, uint64_t key, int64_t amount) except -1
    cdef bint every_twin_discards(self, int32_t rule, const Event* event, Question* question) noexcept
    cdef bint is_drawn(self, double rate, const Event* event) noexcept
    cdef int64_t plausible_time(self, const Event* event) noexcept
