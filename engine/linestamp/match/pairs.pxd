# `key=value`, as logfmt and trailing context spell it, in padded text.

from libc.stdint cimport uint8_t

from linestamp.codec.simd cimport Block, block_between, block_eq, block_load, block_or
from linestamp.codec.span cimport Span, span_between
from linestamp.match.chars cimport (
    Text, closing_bracket, closing_quote, is_digit, leading_lanes, next_blank, word_lanes,
)


cdef struct Pair:
    Span key
    Span value  # without its quotes, but with its escapes
    bint quoted


cdef inline Text skip_key(Text p) noexcept nogil:
    cdef Block block, marks
    cdef int count = 16
    while count == 16:
        block = block_load(p)
        marks = block_or(block_between(block, c"-", c"/"), block_eq(block, c"@"))
        count = leading_lanes(block_or(word_lanes(block), marks))
        p += count
    return p


cdef inline Text closer_of(Text p, Text end) noexcept nogil:
    """What closes the quote or bracket at `p`: `end` if nothing does, NULL if `p` opens neither."""
    cdef uint8_t opener = p[0]
    if opener in b"\"'":
        return closing_quote(p, end)
    return closing_bracket(p, end) if opener in b"[{(" else NULL


cdef inline Text read_pair(Text p, Text end, Pair* pair) noexcept nogil:
    """The blank after the pair at `p`, or NULL. A value left open runs to `end`, which keeps this linear."""
    cdef Text equals = skip_key(p)
    if equals[0] != c"=" or equals == p or equals[1] == c"=" or is_digit(p[0]) or p[0] in b"-./":
        return NULL
    pair.key = span_between(p, equals)
    cdef Text closer = closer_of(equals + 1, end)
    cdef Text after = min(next_blank(closer if closer != NULL else equals), end)
    pair.quoted = equals[1] in b"\"'"
    pair.value = span_between(equals + 2, closer) if pair.quoted else span_between(equals + 1, after)
    return after
