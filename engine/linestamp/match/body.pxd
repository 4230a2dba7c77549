# Make a line's body: a padded copy of the first line of some text.

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from linestamp.codec.buffer cimport Buffer, buffer_reserve
from linestamp.codec.span cimport Span, span, span_between, span_end, span_find_byte
from linestamp.match.chars cimport Text, is_blank
from linestamp.match.line cimport PADDING, Line


cdef enum:
    ESCAPE = 0x1B
    LONGEST_BODY = 1 << 20  # a longer line is named after this much of it


cdef inline Span trim_end(Span text) noexcept nogil:
    while text.size and is_blank(text.data[text.size - 1]):
        text.size -= 1
    return text


cdef inline size_t blank_lines(Span text) noexcept nogil:
    """How many bytes come before the first line that says something."""
    cdef size_t place = 0, start = 0
    if text.size >= 3 and text.data[0] == 0xEF and text.data[1] == 0xBB and text.data[2] == 0xBF:
        place = start = 3
    while place < text.size and is_blank(text.data[place]):
        place += 1
        if text.data[place - 1] == c"\n":
            start = place
    return start


cdef inline size_t copy_without_colours(uint8_t* out, Span text) noexcept nogil:
    cdef Text p = text.data, end = span_end(text), escape
    cdef size_t size = 0
    while p < end:
        escape = span_find_byte(span_between(p, end), ESCAPE)
        escape = escape if escape != NULL else end
        memcpy(out + size, p, escape - p)
        size += escape - p
        p = escape + (escape < end)
        if p < end and p[0] == c"[":
            p += 1
            while p < end and c"0" <= p[0] <= c"?":
                p += 1
            p += p < end
    return size


cdef inline void load_body(Line* line, Buffer* memory, Span text, Text origin) noexcept nogil:
    """`memory` already has room for an empty body, which is what a failed allocation leaves."""
    cdef Text newline = span_find_byte(text, c"\n")
    line.rest = span(text.data, 0)
    if newline != NULL:
        line.rest = span_between(newline + 1, span_end(text))
        text.size = newline - text.data
    text.size = min(text.size, <size_t>LONGEST_BODY)
    if buffer_reserve(memory, text.size + 2 * PADDING) == NULL:
        text.size = 0
    cdef uint8_t* body = memory.data + PADDING
    cdef size_t size = copy_without_colours(body, text)
    line.origin = origin if size == text.size else NULL
    line.body = body
    line.size = trim_end(span(body, size)).size
    memset(body + line.size, 0, 64)
