"""What is wrong with an entry, or NULL.

Given any of these, Fluent Bit acks the frame and drops everything from that entry on. So they must not
be sent on, whatever else could be made of them.
"""

from libc.stdint cimport int64_t, uint8_t

from linestamp.codec.clock cimport NANOS
from linestamp.codec.entry cimport Entry, read_entry_head
from linestamp.codec.msgpack cimport big_endian
from linestamp.codec.span cimport Span, span_end


cdef inline bint starts_map(uint8_t code) noexcept nogil:
    return code & 0xF0 == 0x80 or code & 0xFE == 0xDE


cdef inline const char* time_flaw(Span encoded, int64_t time_ns) noexcept nogil:
    if time_ns < 0:
        return "an entry's time is before 1970"
    # Only an EventTime is this long, and it ends in its nanoseconds.
    if encoded.size >= 10 and big_endian(span_end(encoded) - 4, 4) >= NANOS:
        return "an entry's time has more than 999,999,999 nanoseconds"
    return NULL


cdef inline const char* record_flaw(const uint8_t* record) noexcept nogil:
    if not starts_map(record[0]):
        return "an entry's record is not a map"
    return NULL


cdef inline const char* entry_flaw(const uint8_t* start, const uint8_t* end) noexcept nogil:
    """The bytes are one whole msgpack value."""
    cdef Entry entry
    cdef const uint8_t* record = read_entry_head(start, end, &entry)
    if record == NULL:
        return "an entry is neither [time, record] nor [[time, metadata], record]"
    if entry.metadata.size and not starts_map(entry.metadata.data[0]):
        return "an entry's metadata is not a map"
    cdef const char* flaw = time_flaw(entry.time, entry.time_ns)
    return flaw if flaw != NULL else record_flaw(record)
