# Small steps over padded text. Each may load some bytes past where it stops, and none passes a zero.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, strlen

from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_fill, block_load, block_mask, block_or, lowest_bit,
)

ctypedef const uint8_t* Text


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"0") < 10


cdef inline bint is_upper(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"A") < 26


cdef inline bint is_lower(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - c"a") < 26


cdef inline bint is_letter(uint8_t byte) noexcept nogil:
    return is_lower(byte | 0x20)


cdef inline bint is_word(uint8_t byte) noexcept nogil:
    """A letter, a digit, `_`, or part of a character beyond ASCII."""
    return byte > 0x7F or (0x03FF000000000000ULL if byte < 64 else 0x07FFFFFE87FFFFFEULL) >> (byte & 63) & 1


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    """True of control bytes too, and so of the zero that ends a body."""
    return byte <= c" "


cdef inline bint has_prefix(Text p, const char* literal) noexcept nogil:
    return memcmp(p, literal, strlen(literal)) == 0


cdef inline bint has_suffix(Text end, const char* literal) noexcept nogil:
    return has_prefix(end - strlen(literal), literal)


cdef inline Block digit_lanes(Block block) noexcept nogil:
    return block_between(block, c"0", c"9")


cdef inline Block letter_lanes(Block block) noexcept nogil:
    return block_between(block_or(block, block_fill(0x20)), c"a", c"z")


cdef inline Block word_lanes(Block block) noexcept nogil:
    """Only the top bit of each lane counts, which a byte beyond ASCII brings with it."""
    return block_or(block_or(letter_lanes(block), digit_lanes(block)), block_or(block_eq(block, c"_"), block))


cdef inline Block blank_lanes(Block block) noexcept nogil:
    return block_between(block, 0, c" ")


cdef inline int leading_lanes(Block lanes) noexcept nogil:
    return lowest_bit(~block_mask(lanes))


cdef inline int count_digits(Text p) noexcept nogil:
    """At most 16."""
    return leading_lanes(digit_lanes(block_load(p)))


cdef inline int count_letters(Text p) noexcept nogil:
    """At most 16."""
    return leading_lanes(letter_lanes(block_load(p)))


cdef inline Text next_blank(Text p) noexcept nogil:
    cdef uint32_t found = block_mask(blank_lanes(block_load(p)))
    while not found:
        p += 16
        found = block_mask(blank_lanes(block_load(p)))
    return p + lowest_bit(found)


cdef inline Text skip_blanks(Text p, Text end) noexcept nogil:
    while p < end and is_blank(p[0]):
        p += 1
    return p


cdef inline Text skip_name(Text p) noexcept nogil:
    """Past a name such as `shop.cart.Store$Inner`."""
    cdef Block block, marks
    cdef int count = 16
    while count == 16:
        block = block_load(p)
        marks = block_or(block_eq(block, c"."), block_eq(block, c"$"))
        count = leading_lanes(block_or(word_lanes(block), marks))
        p += count
    return p


cdef inline Text digits_before(Text end) noexcept nogil:
    while is_digit((end - 1)[0]):
        end -= 1
    return end


cdef inline uint32_t small_number(Text p, size_t count) noexcept nogil:
    cdef uint32_t value = 0
    cdef size_t place
    for place in range(count):
        value = value * 10 + (p[place] - c"0")
    return value


cdef inline Text find_either(Text p, Text end, uint8_t one, uint8_t other) noexcept nogil:
    """`end` if there is neither."""
    cdef Block block
    cdef uint32_t found
    while p < end:
        block = block_load(p)
        found = block_mask(block_or(block_eq(block, one), block_eq(block, other)))
        if found:
            return min(p + lowest_bit(found), end)
        p += 16
    return end


cdef inline Text closing_quote(Text p, Text end) noexcept nogil:
    """The mate of the quote at `p`, or `end`."""
    cdef uint8_t quote = p[0]
    p = find_either(p + 1, end, quote, c"\\")
    while p < end and p[0] != quote:
        p = find_either(p + 2, end, quote, c"\\")
    return p


cdef inline Text closing_bracket(Text p, Text end) noexcept nogil:
    """The mate of the `(`, `[` or `{` at `p`, or `end`."""
    cdef uint8_t opener = p[0], closer = opener + 1 + (opener != c"(")
    cdef size_t depth = 1
    while depth:
        p = find_either(p + 1, end, opener, closer)
        if p == end:
            break
        depth += 1 if p[0] == opener else -1
    return p
