from libc.stdint cimport int64_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.table cimport Recent
from linestamp.meter.counters cimport Counters
from linestamp.pipeline.event cimport Event
from linestamp.pipeline.identified cimport Identified


cdef enum:
    ANNOUNCED = -1


cdef struct Claim:
    uint64_t key
    int64_t amount


cdef class Books:
    # What the batches of one pipeline share.
    cdef Recent caps  # what is used of each window, by committed and open batches alike
    cdef Recent announcements  # ANNOUNCED once committed; before that, the last batch that carried it


cdef class Batch:
    cdef Event* ledger
    cdef size_t count
    cdef readonly list forwarded
    cdef readonly object withheld
    cdef readonly size_t withheld_events
    cdef readonly size_t stripped_metadata

    cdef Identified identified
    cdef Counters counters
    cdef Books books
    cdef int64_t serial
    cdef Buffer claims
    cdef Buffer announced
    cdef readonly uint64_t template_bytes
    cdef bint settled

    cdef void count_events(self) noexcept
    cdef int keep_claims(self) except -1
    cdef void release(self) noexcept
