"""A 64-bit hash as 11 base62 digits, most significant first."""

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span


cdef enum:
    HASH_CHARS = 11
    FOUR_DIGITS = 62 * 62 * 62 * 62


cdef inline uint8_t base62_digit(unsigned value) noexcept nogil:
    return (<const char*>"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")[value]


cdef inline int base62_value(uint8_t digit) noexcept nogil:
    """-1 for a byte that is no digit."""
    if c"0" <= digit <= c"9":
        return digit - c"0"
    if c"A" <= digit <= c"Z":
        return digit - c"A" + 10
    return digit - c"a" + 36 if c"a" <= digit <= c"z" else -1


cdef inline void put_base62(uint8_t* out, uint32_t value, int width) noexcept nogil:
    cdef int place
    for place in range(width - 1, -1, -1):
        out[place] = base62_digit(value % 62)
        value //= 62


cdef inline uint8_t* write_hash(uint8_t* out, uint64_t value) noexcept nogil:
    # Three short chains of divisions run side by side.
    cdef uint64_t upper = value // FOUR_DIGITS
    put_base62(out, upper // FOUR_DIGITS, HASH_CHARS - 8)
    put_base62(out + HASH_CHARS - 8, upper % FOUR_DIGITS, 4)
    put_base62(out + HASH_CHARS - 4, value % FOUR_DIGITS, 4)
    return out + HASH_CHARS


cdef inline bint read_hash(Span text, uint64_t* value) noexcept nogil:
    cdef int place, digit
    if text.size != HASH_CHARS:
        return False
    value[0] = 0
    for place in range(HASH_CHARS):
        digit = base62_value(text.data[place])
        if digit < 0 or value[0] > (UINT64_MAX - digit) // 62:
            return False
        value[0] = value[0] * 62 + digit
    return True
