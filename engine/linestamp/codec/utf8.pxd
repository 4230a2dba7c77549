from libc.stdint cimport uint8_t, uint32_t

from linestamp.codec.span cimport Span, span_end


cdef inline size_t utf8_width(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """The size of the well-formed character at `p`, or 0."""
    cdef uint8_t lead = p[0]
    cdef size_t place, width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if lead < 0x80:
        return 1
    if not 0xC2 <= lead <= 0xF4 or width > <size_t>(end - p):
        return 0
    for place in range(1, width):
        if p[place] & 0xC0 != 0x80:
            return 0
    # Overlong forms, surrogates, and code points past the last.
    if (lead == 0xE0 and p[1] < 0xA0) or (lead == 0xF0 and p[1] < 0x90):
        return 0
    if (lead == 0xED and p[1] >= 0xA0) or (lead == 0xF4 and p[1] >= 0x90):
        return 0
    return width


cdef inline bint is_utf8(Span text) noexcept nogil:
    cdef const uint8_t* p = text.data
    cdef size_t width
    while p < span_end(text):
        width = utf8_width(p, span_end(text))
        if width == 0:
            return False
        p += width
    return True


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t code) noexcept nogil:
    cdef int place, width = 2 if code < 0x800 else 3 if code < 0x10000 else 4
    if code < 0x80:
        out[0] = code
        return out + 1
    for place in range(width - 1, 0, -1):
        out[place] = 0x80 | code & 0x3F
        code >>= 6
    out[0] = <uint8_t>(0xFF00 >> width | code)
    return out + width
