# Make a line's body: a padded copy of the first line of some text.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from linestamp.codec.buffer cimport Buffer, buffer_reserve
from linestamp.codec.simd cimport (
    Block, block_eq, block_fill, block_load, block_mask, block_or, block_store, lowest_bit,
)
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


cdef inline Block stop_lanes(Block block) noexcept nogil:
    return block_or(block_eq(block, c"\n"), block_eq(block, ESCAPE))


cdef inline uint32_t copy_blocks(uint8_t* out, Text p) noexcept nogil:
    """Copy 32 bytes, and return a bit for each newline or escape among them."""
    cdef Block first = block_load(p), second = block_load(p + 16)
    block_store(out, first)
    block_store(out + 16, second)
    return block_mask(stop_lanes(first)) | block_mask(stop_lanes(second)) << 16


cdef inline size_t copy_plain_start(uint8_t* out, Span text) noexcept nogil:
    """Copy up to the first newline or escape, and return how much that is."""
    cdef size_t place = 0, last = text.size - 32
    cdef uint32_t found
    if text.size < 32:
        memcpy(out, text.data, text.size)
        return lowest_bit(copy_blocks(out, out) | 1U << text.size)
    while place < last:
        found = copy_blocks(out + place, text.data + place)
        if found:
            return place + lowest_bit(found)
        place += 32
    return last + lowest_bit(copy_blocks(out + last, text.data + last) | 1ULL << 32)


cdef inline void load_body(Line* line, Buffer* memory, Span text, Text origin) noexcept nogil:
    """`memory` already has room for an empty body, which is what a failed allocation leaves."""
    cdef Text end = span_end(text), newline
    cdef int place
    text.size = min(text.size, <size_t>LONGEST_BODY)
    if buffer_reserve(memory, text.size + 2 * PADDING) == NULL:
        text.size = 0
    cdef uint8_t* body = memory.data + PADDING
    cdef size_t size = copy_plain_start(body, text) if text.size else 0
    line.body, line.origin, line.rest = body, origin, span(end, 0)
    if size < text.size:
        text = span(text.data + size, text.size - size)
        newline = span_find_byte(text, c"\n")
        if newline != NULL:
            line.rest = span_between(newline + 1, end)
            text.size = newline - text.data
        if text.size:
            size += copy_without_colours(body + size, text)
            line.origin = NULL
    size = line.size = trim_end(span(body, size)).size
    for place in range(0, 64, 16):
        block_store(body + size + place, block_fill(0))
