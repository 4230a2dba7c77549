from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from linestamp.codec.table cimport Table
from linestamp.search.fields cimport Subject


cdef enum:
    NO_RULE = -1


cdef struct Clause:
    # One rule. An event gets `outcome`, unless the rate or the cap admits it, in which case it passes.
    uint64_t key  # of its id and action, and so the same after a reload
    int32_t next  # the following rule for the same pattern and service
    uint8_t outcome
    bint dry_run
    bint is_wildcard
    bint spares_errors
    bint spares_crashes
    bint caps_bytes
    int32_t tier  # 0 keeps the tag; else one more than an index into `Rulebook.tiers`
    int64_t until_ns
    double rate  # negative if there is none
    int64_t cap
    int64_t window_ns  # 0 if there is no cap
    void* search  # borrowed from `Rulebook.searches`


cdef struct Question:
    Subject subject
    uint64_t service_key
    int64_t time_ns  # what `until` is compared with
    bint is_error
    bint holds_crash
    bint has_message


cdef class Rulebook:
    cdef readonly object rule_set
    cdef readonly list live_rules
    cdef Clause* clauses
    cdef Table firsts
    cdef bint has_services
    cdef bint has_wildcards
    cdef list searches
    cdef list tiers

    cdef int32_t choose(self, const Question* question, int32_t* dry_rule) noexcept
    cdef int32_t choose_among(self, uint64_t pattern, const Question* question, int32_t* dry_rule) noexcept
