"""The container runtime's log line: `2027-01-02T03:04:05.6Z stdout F text`."""

from libc.stdint cimport uint8_t

from linestamp.codec.span cimport Span, span, span_between, span_end, span_find_byte, span_is


cdef struct CriLine:
    Span time
    Span stream
    bint partial
    Span content


cdef inline bint split_cri(Span line, CriLine* cri) noexcept nogil:
    cdef const uint8_t* end = span_end(line)
    if line.size < 29 or line.data[10] != c"T" or line.data[4] != c"-" or line.data[13] != c":":
        return False
    cdef const uint8_t* p = span_find_byte(span(line.data + 20, min(line.size - 20, <size_t>16)), c" ")
    if p == NULL or end - p < 9 or p[7] != c" " or p[8] not in b"FP":
        return False
    cri.time = span_between(line.data, p)
    cri.stream = span(p + 1, 6)
    cri.partial = p[8] == c"P"
    p += 9
    if p < end and p[0] != c" ":
        return False
    cri.content = span_between(p + (p < end), end)
    return span_is(cri.stream, "stdout") or span_is(cri.stream, "stderr")
