from libc.stdint cimport int64_t, uint8_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.match.matcher cimport Matcher
from linestamp.match.reader cimport Reader
from linestamp.pipeline.event cimport Event


cdef class Identified:
    # Written for every event, so it must not share a cache line with the objects of another thread.
    cdef uint8_t[128] gap_before
    cdef Event* ledger
    cdef size_t count
    cdef Buffer ledger_memory
    cdef Buffer twins
    cdef Buffer groups
    cdef Buffer services
    cdef Matcher matcher
    cdef object entries
    cdef bytes tag
    cdef bytes tag_service
    cdef uint64_t tag_key
    cdef uint64_t tag_service_key
    cdef Span tag_service_text
    cdef int64_t arrival_ns
    cdef bint decided
    cdef uint8_t[128] gap_after

    cdef int read(self, Reader reader, bytes tag, bytes tag_service, object entries, int64_t now_ns) except -1
    cdef const uint8_t* read_entries(self, Reader reader, Span entries, int64_t now_ns) noexcept nogil
    cdef const uint8_t* read_event(
        self, Reader reader, Event* event, Span record, Span entries, int64_t now_ns
    ) noexcept nogil
    cdef str label(self, Reader reader, const Event* event)
