# cython: wraparound=True
"""Tell a message's constant words from its variables.

A token is a run of word bytes, slashes, `@` and `~`, with any `.`, `-`, `+` or `%` between two of them. One
that holds a digit, a slash, `@` or `~` is a variable. Bit masks settle that for 64 bytes at a time, so only
the other tokens cost a step each, and few of those need a closer look.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_fill, block_load, block_mask, block_or, leading_zeros, load64,
    lowest_bit,
)
from linestamp.match.chars cimport Text, has_prefix, is_digit, is_letter, letter_lanes
from linestamp.match.kept cimport SHAPE_BYTES, Shape, keep_word
from linestamp.match.values cimport (
    is_hex_id, is_host_or_file, keep_event_name, keep_request, keep_unspaced, skip_dump, skip_quoted,
    skip_user_name, skip_value,
)
from linestamp.match.wordtable cimport WordTable, look_up

from linestamp.match import vocabulary

cdef enum:
    ALWAYS_VALUE = 1
    VALUE_AFTER_NUMBER
    BEFORE_NAME
    BEFORE_FOR_NAME
    HTTP_METHOD
    PATH_BEGINNING

_roles = (
    vocabulary.numbered(vocabulary.CONSTANTS, ALWAYS_VALUE)
    | dict.fromkeys(vocabulary.with_abbreviations(f"{vocabulary.MONTHS} {vocabulary.WEEKDAYS}"), ALWAYS_VALUE)
    | vocabulary.numbered(" ".join([vocabulary.UNITS, *vocabulary.ZONES]), VALUE_AFTER_NUMBER)
    | vocabulary.numbered(vocabulary.BEFORE_NAME, BEFORE_NAME)
    | vocabulary.numbered(vocabulary.BEFORE_FOR_NAME, BEFORE_FOR_NAME)
    | vocabulary.numbered(vocabulary.HTTP_METHODS, HTTP_METHOD)
    | vocabulary.numbered(vocabulary.PATH_BEGINNINGS, PATH_BEGINNING)
)
cdef WordTable ROLES = WordTable(_roles)

# A filter on a word's first eight bytes, which spares nearly every word the look-up.
cdef uint64_t[64] HEAD_MASKS = [int.from_bytes(b"\xff" * min(size, 8)) for size in range(64)]
cdef uint8_t[8192] MAY_HAVE_ROLE


cdef inline uint8_t* filter_slot(uint64_t head) noexcept nogil:
    return &MAY_HAVE_ROLE[head * 0x9E3779B97F4A7C15ULL >> 51]


for _word in _roles:
    filter_slot(int.from_bytes(_word.encode()[:8], "little"))[0] = True


cdef struct Window:
    uint64_t letters
    uint64_t marks  # what makes a token a variable
    uint64_t dots
    uint64_t joiners
    uint64_t signs  # what may introduce a value: < = > ? " ' [ {
    uint64_t wide  # bytes of characters beyond ASCII


cdef inline void classify(Window* window, Block block, int shift) noexcept nogil:
    cdef Block marks = block_or(block_eq(block, c"@"), block_eq(block, c"\\"))
    cdef Block joiners = block_or(block_eq(block, c"+"), block_eq(block, c"%"))
    cdef Block signs = block_or(block_eq(block, c'"'), block_eq(block, c"'"))
    marks = block_or(block_or(marks, block_eq(block, c"~")), block_between(block, c"/", c"9"))
    signs = block_or(signs, block_eq(block_or(block, block_fill(3)), c"?"))
    signs = block_or(signs, block_eq(block_or(block, block_fill(0x20)), c"{"))
    window.letters |= <uint64_t>block_mask(block_or(letter_lanes(block), block_eq(block, c"_"))) << shift
    window.marks |= <uint64_t>block_mask(marks) << shift
    window.dots |= <uint64_t>block_mask(block_eq(block, c".")) << shift
    window.joiners |= <uint64_t>block_mask(block_or(joiners, block_eq(block, c"-"))) << shift
    window.signs |= <uint64_t>block_mask(signs) << shift
    window.wide |= <uint64_t>block_mask(block) << shift


cdef inline uint64_t ends_holding(uint64_t tokens, uint64_t bits) noexcept nogil:
    """The last byte of each token that holds one of `bits`: adding them carries just past it."""
    return ((tokens + (bits & tokens)) & ~tokens) >> 1


cdef inline bint follows_number(Text word) noexcept nogil:
    return word[-1] == c" " and is_digit(word[-2])


cdef Text take_word(Shape* shape, Text word, Text after, Text start, Text end, bint dotted) noexcept nogil:
    """Keep the word unless it is a value. Returns where to go on. What lies before `start` must not count."""
    cdef uint32_t role = look_up(&ROLES.words, word, after - word)
    if role == ALWAYS_VALUE or (role == VALUE_AFTER_NUMBER and word - start > 1 and follows_number(word)):
        return after
    if role == PATH_BEGINNING and after[0] == c":" and after[1] in b"/\\":
        return after
    if is_host_or_file(word, after) if dotted else is_hex_id(word, after, word > start):
        return after
    keep_word(shape, word, after - word)
    if role == HTTP_METHOD:
        return keep_request(shape, after, end)
    if role == BEFORE_FOR_NAME and has_prefix(after, " for "):
        keep_word(shape, after + 1, 3)
        return skip_user_name(after + 4)
    return skip_user_name(after) if role == BEFORE_NAME else after


cdef Text take_long_token(Shape* shape, Text p, Text end) noexcept nogil:
    cdef Text after = p
    cdef Window window
    cdef int count = 16
    cdef uint64_t wide = 0
    while count == 16:
        window = Window(0, 0, 0, 0, 0, 0)
        classify(&window, block_load(after), 0)
        count = lowest_bit(~(window.letters | window.marks | window.wide | window.dots | window.joiners))
        wide |= window.wide
        after += count
    if wide:
        keep_unspaced(shape, p, min(after, end))
    return after


cdef inline Text take_window(Shape* shape, Text p, Text start, Text end) noexcept nogil:
    """`p` is not inside a token. Returns where the next window starts."""
    cdef Window window = Window(0, 0, 0, 0, 0, 0)
    cdef int last, first, size = min(end - p, 63)
    classify(&window, block_load(p), 0)
    classify(&window, block_load(p + 16), 16)
    if size >= 32:
        classify(&window, block_load(p + 32), 32)
        classify(&window, block_load(p + 48), 48)
    cdef uint64_t solid = window.letters | window.marks | window.wide
    cdef uint64_t joiners = (window.joiners | window.dots) & solid << 1
    cdef uint64_t tokens = solid | (joiners & solid >> 1)
    if end - p > 63:  # leave a token that may go on to the next window
        size = 63 - leading_zeros(~(tokens | (joiners & 1ULL << 63)) | 1)
        if size == 0:
            return take_long_token(shape, p, end) if tokens & 1 else take_sign(p, start, end)
    tokens &= (1ULL << size) - 1
    cdef uint64_t starts = tokens & ~(tokens << 1), ends = tokens & ~(tokens >> 1)
    cdef uint64_t variables = ends_holding(tokens, window.marks), dotted = ends_holding(tokens, window.dots)
    cdef uint64_t mixed = variables & ends_holding(tokens, window.wide)
    cdef uint64_t unusual = (window.signs & ((1ULL << size) - 1)) | mixed
    cdef uint64_t steps = (ends & ~variables) | unusual, step
    cdef Text word, after
    cdef uint64_t head
    if p == start and variables & ends & -ends and is_letter(p[0]):
        keep_event_name(shape, p, p + lowest_bit(ends) + 1)
    while steps:
        last, step = lowest_bit(steps), steps & -steps
        steps ^= step
        first = 63 - leading_zeros((starts & (2 * step - 1)) | 1)
        word, after = p + first, p + last + 1
        head = load64(word) & HEAD_MASKS[after - word]
        # The last test passes any word with a letter after g, which is not hexadecimal.
        if not (step & (unusual | dotted) or filter_slot(head)[0]) and head & 0x1818181818181818ULL:
            keep_word(shape, word, after - word)
            continue
        if step & mixed:
            keep_unspaced(shape, word, after)
        elif step & unusual:
            after = take_sign(p + last, start, end)
        else:
            after = take_word(shape, word, after, start, end, step & dotted != 0)
        if after - p >= size or shape.size > SHAPE_BYTES:
            return after
        steps &= ~((1ULL << (after - p)) - 1)
    return p + size


cdef Text take_sign(Text p, Text start, Text end) noexcept nogil:
    if p[0] in b"=?":
        return skip_value(p, end)
    if p[0] in b"\"'":
        return skip_quoted(p, end)
    return skip_dump(p, end) if p > start else p + 1


cdef void constant_words(Shape* shape, Text start, Text end) noexcept nogil:
    cdef Text p = start
    shape.size = shape.count = 0
    while p < end and shape.size <= SHAPE_BYTES:
        p = take_window(shape, p, start, end)
