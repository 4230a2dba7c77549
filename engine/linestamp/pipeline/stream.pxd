from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.table cimport Table, mix_keys
from linestamp.match.trace cimport Binder, continues
from linestamp.pipeline.event cimport CONTINUATION, Event
from linestamp.pipeline.identified cimport Identified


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
    cpdef bind_traces(self, Identified identified)


cdef inline Lead* lead_of(Stream stream, Identified identified, const Event* event, Lead* last) except NULL:
    """`last` is the lead of the event before, or NULL for the first."""
    if last != NULL and event.stream == (event - 1).stream:
        return last
    return stream.lead(mix_keys(identified.tag_key, event.stream))


cdef inline bint follows(Lead* lead, Event* event) noexcept:
    """Give a continuation its head's name, or else make the event the head."""
    if continues(&lead.binder, event.role, event.severity):
        event.flags |= CONTINUATION
        event.hash, event.statement, event.severity = lead.hash, lead.statement, lead.severity
        return True
    event.severity = lead.binder.head_severity  # its header may stand on the line before
    lead.hash, lead.statement, lead.severity = event.hash, event.statement, event.severity
    return False
