"""One Forward entry: `[time, record]` or `[[time, metadata], record]`."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from linestamp.codec.clock cimport NANOS
from linestamp.codec.msgpack cimport (
    KIND_ARRAY, KIND_EXT, KIND_FLOAT, KIND_NEGATIVE, KIND_UINT, Head, big_endian, head_span, put_byte,
    put_field, read_head, skip_values,
)
from linestamp.codec.span cimport Span, span, span_between


cdef enum Marker:
    NO_MARKER
    GROUP_START
    GROUP_END


cdef enum:
    EVENT_TIME_BYTES = 10
    FIXEXT8 = 0xD7


cdef struct Entry:
    int64_t time_ns  # saturates some 290 years either side of 1970
    Span time  # as encoded
    Span metadata  # as encoded; empty in the plain form
    Marker marker


cdef inline int64_t saturated_seconds(double seconds) noexcept nogil:
    return <int64_t>min(max(seconds, -9.2e9), 9.2e9) if seconds == seconds else 0


cdef inline bint read_time(const Head* head, Entry* entry) noexcept nogil:
    """Set `time_ns` and `marker`; false if this is no spelling of a time."""
    cdef int64_t seconds, nanos = 0
    if head.kind == KIND_EXT and head.ext_type == 0 and head.value == 8:
        seconds = big_endian(head_span(head).data, 4)
        nanos = big_endian(head_span(head).data + 4, 4)
    elif head.kind == KIND_UINT:
        seconds = saturated_seconds(head.value)
    elif head.kind == KIND_NEGATIVE:
        seconds = saturated_seconds(<int64_t>head.value)
    elif head.kind == KIND_FLOAT:
        seconds = saturated_seconds(head.real)
        if -1 < head.real - seconds < 1:
            # A double holds today's times to the microsecond and no better.
            nanos = <int64_t>((head.real - seconds) * 1e6 + 0.5) * 1000
    else:
        return False
    entry.time_ns = seconds * NANOS + nanos
    entry.marker = NO_MARKER
    if seconds >> 1 == 0x7FFFFFFF:
        entry.marker = GROUP_START if seconds & 1 else GROUP_END
    return True


cdef inline const uint8_t* read_time_head(const uint8_t* p, const uint8_t* end, Head* head) noexcept nogil:
    if end - p < EVENT_TIME_BYTES or p[0] != FIXEXT8:
        return read_head(p, end, head)
    head.kind, head.value, head.ext_type, head.payload = KIND_EXT, 8, p[1], p + 2
    return p + EVENT_TIME_BYTES


cdef inline const uint8_t* read_entry_head(const uint8_t* p, const uint8_t* end, Entry* entry) noexcept nogil:
    """Read up to the record and return where it starts, or NULL if the entry is malformed."""
    cdef Head head
    p = read_head(p, end, &head)
    if p == NULL or head.kind != KIND_ARRAY or head.value != 2:
        return NULL
    cdef const uint8_t* after = read_time_head(p, end, &head)
    cdef bint has_metadata = head.kind == KIND_ARRAY and head.value == 2
    if has_metadata:
        p = after
        after = read_time_head(p, end, &head)
    if after == NULL or not read_time(&head, entry):
        return NULL
    entry.time = span_between(p, after)
    entry.metadata = span(after, 0)
    if not has_metadata:
        return after
    p = skip_values(after, end, 1)
    if p != NULL:
        entry.metadata = span_between(after, p)
    return p


cdef inline uint8_t* put_event_time(uint8_t* out, int64_t time_ns) noexcept nogil:
    """`time_ns` is between 1970 and 2106."""
    cdef uint64_t seconds = time_ns // NANOS
    return put_field(put_byte(out, FIXEXT8), 0, seconds << 32 | <uint64_t>(time_ns % NANOS), 8)
