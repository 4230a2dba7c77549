# A forwarder's multi-line parser joins an uncaught trace to whatever line came before it.

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from linestamp.codec.span cimport Span, span_between, span_end, span_find_byte
from linestamp.match.line cimport PADDING, WARN, Line
from linestamp.match.trace cimport CRASH, CRASH_WITH_TEXT, EXCEPTION, TRACEBACK, trace_role


cdef enum:
    OPENING_BYTES = 256  # enough of a line to tell whether it opens a crash


cdef inline bint holds_crash(const Line* line, uint8_t severity) noexcept nogil:
    """Whether a crash opens in a later line of a message that starts as a routine one."""
    if line.rest.size == 0 or severity >= WARN or line.role >= EXCEPTION:
        return False
    cdef Span rest = line.rest
    cdef const uint8_t* newline
    while True:
        newline = span_find_byte(rest, c"\n")
        if opens_crash(rest if newline == NULL else span_between(rest.data, newline)):
            return True
        if newline == NULL:
            return False
        rest = span_between(newline + 1, span_end(rest))


cdef inline bint opens_crash(Span text) noexcept nogil:
    cdef uint8_t padded[PADDING + OPENING_BYTES + PADDING]
    cdef size_t size = min(text.size, <size_t>OPENING_BYTES)
    if size and text.data[size - 1] == c"\r":
        size -= 1
    if size == 0:
        return False
    memset(padded, 0, sizeof(padded))
    memcpy(padded + PADDING, text.data, size)
    return trace_role(padded + PADDING, padded + PADDING + size) in (TRACEBACK, CRASH, CRASH_WITH_TEXT)
