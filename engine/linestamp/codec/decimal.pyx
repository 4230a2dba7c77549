"""Numbers in JSON's spelling, to and from msgpack heads."""

from libc.math cimport fabs, isfinite, rint, signbit
from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint64_t
from libc.stdio cimport snprintf
from libc.stdlib cimport strtod
from libc.string cimport memcpy, strpbrk

from linestamp.codec.clock cimport put_digits
from linestamp.codec.msgpack cimport (
    KIND_FLOAT, KIND_NEGATIVE, KIND_STR, KIND_UINT, Head, put_byte,
)

cdef enum:
    LONGEST_FLOAT = 63

# Integers below this, and these powers, are exact as doubles: one division of them rounds correctly.
cdef double EXACT = 9007199254740992.0
cdef double[20] POWERS = [
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19
]


cdef uint8_t* put_decimal(uint8_t* out, uint64_t value) noexcept nogil:
    cdef int width = 1
    cdef uint64_t rest = value
    while rest >= 10:
        rest //= 10
        width += 1
    return put_digits(out, value, width)


cdef uint8_t* put_real(uint8_t* out, double value) noexcept nogil:
    cdef int places, size = 0
    cdef double scaled
    cdef uint64_t unit
    if signbit(value):
        out = put_byte(out, c"-")
        value = fabs(value)
    for places in range(1, 10):
        scaled = rint(value * POWERS[places])
        if scaled < EXACT and scaled / POWERS[places] == value:
            unit = <uint64_t>POWERS[places]
            out = put_byte(put_decimal(out, <uint64_t>scaled // unit), c".")
            return put_digits(out, <uint64_t>scaled % unit, places)
    for places in range(15, 18):
        size = snprintf(<char*>out, DECIMAL_BYTES - 1, "%.*g", places, value)
        if strtod(<char*>out, NULL) == value:
            break
    if strpbrk(<char*>out, ".e") == NULL:
        return put_byte(put_byte(out + size, c"."), c"0")
    return out + size


cdef uint8_t* put_number(uint8_t* out, const Head* number) noexcept nogil:
    """An integer, or a finite float in a spelling that reads back as the same float."""
    if number.kind == KIND_FLOAT:
        return put_real(out, number.real)
    if number.kind == KIND_NEGATIVE:
        return put_decimal(put_byte(out, c"-"), -number.value)
    return put_decimal(out, number.value)


cdef inline const uint8_t* add_digits(const uint8_t* p, const uint8_t* end, uint64_t* total) noexcept nogil:
    """Append one or more digits to `total`, which wraps past 64 bits."""
    cdef const uint8_t* start = p
    while p < end and c"0" <= p[0] <= c"9":
        total[0] = total[0] * 10 + (p[0] - c"0")
        p += 1
    return p if p > start else NULL


cdef inline bint fits(const uint8_t* digits, size_t count, uint64_t total) noexcept nogil:
    # Twenty digits that start with 1 wrap to less than 10**19, if they wrap.
    return count < 20 or (count == 20 and digits[0] == c"1" and total >= 10000000000000000000ULL)


cdef const uint8_t* parse_number(const uint8_t* p, const uint8_t* end, Head* number) noexcept nogil:
    """NULL if there is none. One too big for msgpack comes back as a str, so no digit is lost."""
    cdef const uint8_t* start = p
    cdef bint negative = p < end and p[0] == c"-"
    cdef const uint8_t* digits = p + negative
    cdef uint64_t total = 0, exponent = 0
    cdef char[LONGEST_FLOAT + 1] copy
    cdef const uint8_t* point = add_digits(digits, end, &total)
    if point == NULL or (digits[0] == c"0" and point - digits > 1):
        return NULL
    p = add_digits(point + 1, end, &total) if point < end and point[0] == c"." else point
    cdef const uint8_t* mantissa_end = p
    if p != NULL and p < end and p[0] in b"eE":
        p = add_digits(p + 1 + (p + 1 < end and p[1] in b"+-"), end, &exponent)
    if p == NULL:
        return NULL

    number.kind, number.payload, number.value = KIND_STR, start, p - start
    if p == point:
        if fits(digits, p - digits, total) and (not negative or total <= UINT64_MAX // 2 + 1):
            number.value = -total if negative else total
            number.kind = KIND_NEGATIVE if negative and <int64_t>number.value else KIND_UINT
    elif p == mantissa_end and p - digits <= 20 and total < EXACT:
        number.kind = KIND_FLOAT
        number.real = total / POWERS[p - point - 1] * (-1.0 if negative else 1.0)
    elif p - start <= LONGEST_FLOAT:
        memcpy(copy, start, p - start)
        copy[p - start] = 0
        number.real = strtod(copy, NULL)
        if isfinite(number.real):
            number.kind = KIND_FLOAT
    return p
