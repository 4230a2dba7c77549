"""Which digits a line's result depends on.

The memo (see memo.pyx) reuses a result for lines that differ only in their digits. So code that tells one
digit from another, or keeps one, must `heed` it. Asking only whether a byte is a digit needs nothing.
"""

from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.span cimport Span


cdef enum:
    LONGEST_REMEMBERED = 1024  # a multiple of 64
    ANY_DIGIT = 10  # a newline, which no body holds


# The lines that are sure to get the same result as `body`.
cdef struct Stencil:
    Span body
    bint heeds_service
    uint8_t text[LONGEST_REMEMBERED]  # the body, with ANY_DIGIT for each digit that was not heeded


cdef inline void heed(Stencil* stencil, const uint8_t* data, size_t size) noexcept nogil:
    """`stencil` is NULL for a line that is not to be remembered. Bytes outside its body are passed over."""
    cdef size_t start, at
    if stencil != NULL:
        start = <size_t>data - <size_t>stencil.body.data
        for at in range(start, min(start + size, stencil.body.size)):
            stencil.text[at] = stencil.body.data[at]


cdef inline uint64_t without_digits(uint64_t eight) noexcept nogil:
    """For hashing: each digit becomes `0`, as do `:` to `?`. Bytes 0x10 to 0x1F merge likewise."""
    cdef uint64_t marks = eight & ~(eight >> 2 | eight >> 3) & 0x1010101010101010ULL
    return eight & ~(marks - (marks >> 4))
