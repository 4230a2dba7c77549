"""Container runtimes cut a long line into parts. This finds a part in either runtime's spelling."""

from libc.stdint cimport uint8_t

from linestamp.codec.cri cimport CriLine
from linestamp.codec.msgpack cimport KIND_MAP, KIND_STR, Head, head_span, read_head, skip_values
from linestamp.codec.span cimport Span, span, span_end, span_is


cdef enum:
    DOCKER_PART_BYTES = 16384


cdef inline bint split_docker(Span record, CriLine* part) noexcept nogil:
    """Docker's json-file driver writes `log`, `stream`, optional `attrs`, then `time`."""
    cdef Head head, key, value
    cdef const uint8_t* end = span_end(record)
    cdef const uint8_t* p = read_head(record.data, end, &head)
    cdef const uint8_t* start
    cdef size_t place
    if head.kind != KIND_MAP or not 3 <= head.value <= 4:
        return False
    part.time = span(NULL, 0)
    for place in range(head.value):
        start = read_head(p, end, &key)
        p = read_head(start, end, &value)
        if place == 2 and span_is(head_span(&key), "attrs"):
            p = skip_values(start, end, 1)
        elif value.kind != KIND_STR:
            return False
        elif place == 0 and span_is(head_span(&key), "log"):
            part.content = head_span(&value)
        elif place == 1 and span_is(head_span(&key), "stream"):
            part.stream = head_span(&value)
        elif place >= 2 and span_is(head_span(&key), "time"):
            part.time = head_span(&value)
        else:
            return False
    part.partial = part.content.size >= DOCKER_PART_BYTES and (span_end(part.content) - 1)[0] != c"\n"
    return part.time.size > 0
