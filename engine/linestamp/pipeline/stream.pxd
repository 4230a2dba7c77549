from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.table cimport Table
from linestamp.match.trace cimport Binder


cdef struct Fate:
    int32_t rule
    uint8_t outcome  # as intended: a line that can't be compacted passes
    uint64_t byte_cap  # the key of the byte cap that admitted the event, or 0


cdef struct Lead:
    # The latest head line of one container's stdout or stderr.
    Binder binder
    uint64_t hash
    int32_t statement
    uint8_t severity
    Fate fate
    Fate dry_fate


cdef class Stream:
    cdef Table places
    cdef Buffer leads
    cdef size_t max_leads
    cdef object rulebook  # that the fates refer to
    cdef int64_t last_time_ns
    cdef int64_t default_time_ns

    cdef Lead* lead(self, uint64_t key) except NULL
    cdef void forget(self) noexcept
