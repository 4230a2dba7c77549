"""Standard base64 with padding, for use without the GIL."""

from libc.stdint cimport uint8_t, uint32_t

from linestamp.codec.span cimport Span


cdef inline size_t base64_size(size_t size) noexcept nogil:
    return (size + 2) // 3 * 4


cdef inline uint8_t* put_base64(uint8_t* out, Span raw) noexcept nogil:
    cdef const char* digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    cdef size_t start = 0, count, place
    cdef uint32_t group
    while start < raw.size:
        count = min(raw.size - start, <size_t>3)
        group = 0
        for place in range(count):
            group |= <uint32_t>raw.data[start + place] << (16 - 8 * place)
        for place in range(4):
            out[place] = digits[group >> (18 - 6 * place) & 63] if place <= count else c"="
        out += 4
        start += 3
    return out


cdef inline int base64_value(uint8_t digit) noexcept nogil:
    if c"A" <= digit <= c"Z":
        return digit - c"A"
    if c"a" <= digit <= c"z":
        return digit - c"a" + 26
    if c"0" <= digit <= c"9":
        return digit - c"0" + 52
    return 62 if digit == c"+" else 63 if digit == c"/" else -1


cdef inline uint8_t* put_unbase64(uint8_t* out, Span text) noexcept nogil:
    """NULL if `text` is not base64. `out` may be `text.data`."""
    cdef uint32_t group = 0
    cdef int bits = 0, value
    cdef size_t place
    while text.size and text.data[text.size - 1] == c"=":
        text.size -= 1
    for place in range(text.size):
        value = base64_value(text.data[place])
        if value < 0:
            return NULL
        group = group << 6 | value
        bits += 6
        if bits >= 8:
            bits -= 8
            out[0] = <uint8_t>(group >> bits)
            out += 1
    return out
