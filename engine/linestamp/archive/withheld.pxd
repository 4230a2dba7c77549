"""A withheld event: `[time_ns, tag, hash, service, severity, metadata or nil, record]`."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from linestamp.codec.msgpack cimport (
    KIND_ARRAY, KIND_NEGATIVE, KIND_UINT, Head, head_span, is_text, read_head, skip_values,
)
from linestamp.codec.span cimport Span, span_between


cdef struct Withheld:
    int64_t time_ns
    Span tag
    uint64_t hash
    Span service
    int severity
    Span metadata  # as encoded


cdef inline const uint8_t* read_integer(const uint8_t* p, const uint8_t* end, uint64_t* value) noexcept nogil:
    cdef Head head
    p = read_head(p, end, &head)
    if p == NULL or head.kind not in (KIND_UINT, KIND_NEGATIVE):
        return NULL
    value[0] = head.value
    return p


cdef inline const uint8_t* read_name(const uint8_t* p, const uint8_t* end, Span* name) noexcept nogil:
    cdef Head head
    p = read_head(p, end, &head)
    if p == NULL or not is_text(&head):
        return NULL
    name[0] = head_span(&head)
    return p


cdef inline const uint8_t* read_withheld(
    const uint8_t* p, const uint8_t* end, Withheld* event
) noexcept nogil:
    """Read up to the record and return where it starts, or NULL if the event is malformed."""
    cdef Head head
    cdef uint64_t severity = 0
    p = read_head(p, end, &head)
    if p == NULL or head.kind != KIND_ARRAY or head.value != 7:
        return NULL
    p = read_integer(p, end, <uint64_t*>&event.time_ns)
    if p != NULL:
        p = read_name(p, end, &event.tag)
    if p != NULL:
        p = read_integer(p, end, &event.hash)
    if p != NULL:
        p = read_name(p, end, &event.service)
    if p != NULL:
        p = read_integer(p, end, &severity)
    if p == NULL:
        return NULL
    event.severity = <uint8_t>severity
    end = skip_values(p, end, 1)
    if end != NULL:
        event.metadata = span_between(p, end)
    return end
