"""The hash of a line that no statement covers: XXH3-64 of its message's constant words."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.chars cimport Text, is_digit, next_blank, skip_blanks
from linestamp.match.context cimport context_start, is_context_key
from linestamp.match.digits cimport heed
from linestamp.match.kept cimport SHAPE_BYTES, Shape, keep_word
from linestamp.match.line cimport Line
from linestamp.match.pairs cimport Pair, read_pair
from linestamp.match.words cimport constant_words
from linestamp.match.wordtable cimport WordTable, look_up

from linestamp.match import vocabulary

cdef WordTable KIND_KEYS = WordTable(vocabulary.numbered(vocabulary.KIND_KEYS))


cdef inline bint is_constant(Span name) noexcept nogil:
    cdef size_t place, digits = 0
    for place in range(min(name.size, <size_t>64)):
        digits += is_digit(name.data[place])
    return 0 < name.size <= 64 and digits <= 1


cdef void keep_keys(Shape* shape, Text p, Text end) noexcept nogil:
    cdef Pair pair
    cdef Text after
    shape.size = shape.count = 0
    while p < end and shape.size <= SHAPE_BYTES:
        after = read_pair(p, end, &pair)
        if after != NULL:
            heed(shape.stencil, pair.key.data, pair.key.size)
        if after != NULL and is_constant(pair.key) and not is_context_key(pair.key):
            keep_word(shape, pair.key.data, pair.key.size)
            if look_up(&KIND_KEYS.words, pair.key.data, pair.key.size) and is_constant(pair.value):
                if next_blank(pair.value.data) >= pair.value.data + pair.value.size:
                    heed(shape.stencil, pair.value.data, pair.value.size)
                    keep_word(shape, pair.value.data, pair.value.size)
        p = skip_blanks(after if after != NULL else next_blank(p), end)


cdef uint64_t unordered_hash(const Shape* shape) noexcept nogil:
    """Many encoders write a map's keys in any order."""
    cdef uint64_t total = 0
    cdef uint32_t place, start = 0
    for place in range(shape.size):
        if shape.text[place] == c" ":
            total += xxh3(shape.text + start, place - start)
            start = place + 1
    return xxh3(<const uint8_t*>&total, sizeof(total) if shape.size else 0)


cdef bint read_shape(const Line* line, Shape* shape) noexcept nogil:
    cdef Text message = line.body + line.message, context = line.body + context_start(line)
    shape.stencil = line.stencil
    constant_words(shape, message, context)
    if shape.size:
        return True
    keep_keys(shape, context, line.body + line.size)
    return False


cdef uint64_t shape_hash(const Line* line) noexcept nogil:
    cdef Shape shape
    if not read_shape(line, &shape):
        return unordered_hash(&shape)
    return xxh3(shape.text, min(shape.size - 1, <uint32_t>SHAPE_BYTES))
