# cython: wraparound=True
# The forms that one field of a header can have. A field ends at a blank or a bar.

from libc.stdint cimport uint32_t

from linestamp.codec.simd cimport Block, block_eq, block_load, block_mask, block_or, lowest_bit
from linestamp.match.chars cimport (
    Text, blank_lanes, digit_lanes, digits_before, has_prefix, has_suffix, is_blank, is_letter, is_lower,
    is_upper, is_word, skip_name,
)
from linestamp.match.pairs cimport skip_key


cdef struct Field:
    Text start
    Text end
    uint32_t has_digit
    uint32_t has_dot
    uint32_t has_colon
    uint32_t has_equals


cdef inline Field read_field(Text p) noexcept nogil:
    cdef Field field = Field(p, p, 0, 0, 0, 0)
    cdef Block block
    cdef uint32_t stops = 0, inside
    while not stops:
        block = block_load(p)
        stops = block_mask(block_or(blank_lanes(block), block_eq(block, c"|")))
        inside = (stops - 1) & ~stops
        field.has_digit |= block_mask(digit_lanes(block)) & inside
        field.has_dot |= block_mask(block_eq(block, c".")) & inside
        field.has_colon |= block_mask(block_eq(block, c":")) & inside
        field.has_equals |= block_mask(block_eq(block, c"=")) & inside
        p += 16
    field.end = p - 16 + lowest_bit(stops)
    return field


cdef inline bint is_pair(Text p) noexcept nogil:
    return skip_key(p)[0] == c"=" and p[0] != c"="


cdef inline bint is_separator(Text p) noexcept nogil:
    """One to three of the same mark."""
    return p[0] in b"-:>*#" and is_blank(p[1 + (p[1] == p[0]) + (p[1] == p[0] == p[2])])


cdef inline bint is_capitals(const Field* field) noexcept nogil:
    cdef Text p = field.start
    while is_upper(p[0]) or p[0] == c"_":
        p += 1
    return p == field.end


cdef inline bint is_value(const Field* field) noexcept nogil:
    """A number, an address or an id, but not `took:5`."""
    if not field.has_colon:
        return field.has_digit
    cdef Block block = block_load(field.start)
    cdef uint32_t colons = block_mask(block_eq(block, c":"))
    return field.has_digit and block_mask(digit_lanes(block)) & (colons - 1) & ~colons


cdef inline bint ends_in_id(Text end) noexcept nogil:
    """`name[123]`"""
    return end[-1] == c"]" and digits_before(end - 1) < end - 1 and digits_before(end - 1)[-1] == c"["


cdef inline bint is_caller(const Field* field) noexcept nogil:
    """`file.go:12`, with or without a `:`, `]` or `}` after it."""
    cdef Text end = field.end - (field.end[-1] in b":]}")
    cdef Text number = digits_before(end)
    return number < end and number[-1] == c":" and is_letter(number[-2])


cdef inline bint is_qualified(const Field* field) noexcept nogil:
    """`shop.cart.Store`, `shop::cart`: a name with a path, and nothing else."""
    cdef Text p = field.start, end = field.end - (field.end[-1] == c":")
    if not field.has_dot and not (field.has_colon and end == field.end - 1):
        return False
    cdef bint has_path = field.has_dot
    p = skip_name(p)
    while p[0] == c"-" or has_prefix(p, "::"):
        has_path |= p[0] == c":"
        p = skip_name(p + 1 + (p[0] == c":"))
    return p == end and has_path and is_word(end[-1])


cdef inline Text first_capital(const Field* field) noexcept nogil:
    cdef Text p = field.start
    while p < field.end and not is_upper(p[0]):
        p += 1
    return p


cdef inline bint is_class_path(const Field* field) noexcept nogil:
    """`com.example.Cart` or `Shop.Cart.Store`, but not `pool.maxSize` or `Cart.close`."""
    cdef Text capital = first_capital(field), last = field.end
    if capital == field.start:
        while last > capital and last[-1] != c".":
            last -= 1
        return last > capital and is_upper(last[0])
    return capital < field.end and capital[-1] == c"."


cdef inline bint is_class_name(const Field* field, bint any_name) noexcept nogil:
    """Does this `Name:` name a logger? A plain `name:` is as often a message's first word, so it stays."""
    cdef Text p = field.start, end = field.end - 1
    cdef int humps = 0
    if has_suffix(end, "Exception") or has_suffix(end, "Error"):
        return False
    if any_name or is_qualified(field):
        return True
    if has_prefix(p, "root:") or has_prefix(p, "main:") or has_prefix(p, "app:") or has_prefix(p, "__main"):
        return True
    while is_word(p[0]) or p[0] == c"$":
        humps += is_upper(p[0]) and is_lower(p[1])
        p += 1
    return p == end and humps >= 2 and is_upper(field.start[0])
