"""Cut a message into a template and its values, in one pass.

A template is always valid UTF-8, and a text value never holds the mark that separates values.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memchr, memcpy

from linestamp.codec.buffer cimport buffer_check, buffer_reserve
from linestamp.codec.simd cimport block_load, block_store
from linestamp.codec.span cimport span_between, span_end
from linestamp.codec.table cimport table_find
from linestamp.codec.utf8 cimport is_utf8
from linestamp.codec.xxh3 cimport xxh3
from linestamp.rules.packing cimport (
    HEX_LENGTH_BITS, LONG_LENGTH_BITS, MARK, MAX_DIGITS, MAX_HEX_DIGITS, MAX_SHORT_DIGITS, NAME_BITS,
    NAME_COUNT, SHORT_LENGTH_BITS, UUID_CHARS, calendar_name, group_bits, is_uuid_dash, packing_alphabet,
)


cdef enum:
    DIGIT = 1
    LOWER_HEX = 2
    UPPER_HEX = 4
    OTHER_LETTER = 8
    ALPHANUMERIC = 15
    NOT_ASCII = 16
    PERCENT = 32

    SLACK = 32
    MIN_MIXED_HEX = 6  # shorter tokens, such as `ec2`, are more often names
    MIN_LETTER_HEX = 12
    MAX_NAME_RUNS = 3  # `log4j` and `02T13` are names and numbers; more changes of kind mean an id


cdef uint8_t KINDS[256]
for kind, members in (
    (DIGIT, b"0123456789"), (LOWER_HEX, b"abcdef"), (UPPER_HEX, b"ABCDEF"), (PERCENT, b"%"),
    (OTHER_LETTER, b"ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ"), (NOT_ASCII, range(128, 256)),
):
    for member in members:
        KINDS[member] = kind


cdef struct Cutter:
    const uint8_t* copied  # the message up to here is in the template or the values
    const uint8_t* end
    uint8_t* template
    uint8_t* packed
    uint8_t* texts
    uint64_t bits
    int bit_count
    bint text_is_open  # only punctuation has come since the last text value
    int grain
    const Table* common


cdef uint64_t word_key(const uint8_t* word, size_t size) noexcept nogil:
    return xxh3(word, size)


cdef inline void put_bits(Cutter* cutter, uint32_t value, int count) noexcept nogil:
    cdef int place
    cutter.bits = cutter.bits << count | value
    cutter.bit_count += count
    if cutter.bit_count >= 24:
        cutter.bit_count -= 24
        value = <uint32_t>(cutter.bits >> cutter.bit_count)
        for place in range(4):
            cutter.packed[place] = packing_alphabet()[value >> (18 - 6 * place) & 63]
        cutter.packed += 4


cdef inline void copy_literal(Cutter* cutter, const uint8_t* stop) noexcept nogil:
    cdef size_t size = stop - cutter.copied
    if size <= 16 <= cutter.end - cutter.copied:
        block_store(cutter.template, block_load(cutter.copied))
    else:
        memcpy(cutter.template, cutter.copied, size)
    cutter.template += size


cdef inline void put_slot(Cutter* cutter, char letter, const uint8_t* p, const uint8_t* stop) noexcept nogil:
    copy_literal(cutter, p)
    cutter.template[0] = c"%"
    cutter.template[1] = letter
    cutter.template += 2
    cutter.copied = stop
    cutter.text_is_open = letter == c"s"


cdef void put_text(Cutter* cutter, const uint8_t* p, const uint8_t* stop) noexcept nogil:
    if cutter.text_is_open and memchr(cutter.copied, MARK, p - cutter.copied) == NULL:
        p, cutter.copied = cutter.copied, stop
    else:
        put_slot(cutter, c"s", p, stop)
        cutter.texts[0] = MARK
        cutter.texts += 1
    memcpy(cutter.texts, p, stop - p)
    cutter.texts += stop - p


cdef inline void put_word(Cutter* cutter, const uint8_t* p, const uint8_t* stop) noexcept nogil:
    if cutter.grain == EVERY_WORD or table_find(cutter.common, word_key(p, stop - p)) != NULL:
        cutter.text_is_open = False
    else:
        put_text(cutter, p, stop)


cdef inline void put_number(Cutter* cutter, const uint8_t* p, const uint8_t* stop) noexcept nogil:
    cdef size_t size
    while p < stop:
        size = min(stop - p, MAX_DIGITS)
        put_slot(cutter, c"d", p, p + size)
        if size <= MAX_SHORT_DIGITS:
            put_bits(cutter, size - 1, SHORT_LENGTH_BITS)
        else:
            put_bits(
                cutter, MAX_SHORT_DIGITS << LONG_LENGTH_BITS | size - MAX_SHORT_DIGITS - 1,
                SHORT_LENGTH_BITS + LONG_LENGTH_BITS,
            )
        while size >= 3:
            put_bits(cutter, (p[0] & 15) * 100 + (p[1] & 15) * 10 + (p[2] & 15), group_bits(3))
            p += 3
            size -= 3
        if size:
            put_bits(cutter, p[0] & 15 if size == 1 else (p[0] & 15) * 10 + (p[1] & 15), group_bits(size))
            p += size


cdef inline void put_nibble(Cutter* cutter, uint8_t digit) noexcept nogil:
    put_bits(cutter, (digit & 15) + (digit >> 6) * 9, 4)


cdef void put_hex(Cutter* cutter, const uint8_t* p, const uint8_t* stop, uint8_t kinds) noexcept nogil:
    cdef size_t size, place
    while p < stop:
        size = min(stop - p, MAX_HEX_DIGITS)
        put_slot(cutter, c"X" if kinds & UPPER_HEX else c"x", p, p + size)
        put_bits(cutter, size - 1, HEX_LENGTH_BITS)
        for place in range(size):
            put_nibble(cutter, p[place])
        p += size


cdef bint put_uuid(Cutter* cutter, const uint8_t* p) noexcept nogil:
    cdef size_t place
    if cutter.end - p < UUID_CHARS:
        return False
    for place in range(<unsigned>UUID_CHARS):
        if p[place] != c"-" if is_uuid_dash(place) else not KINDS[p[place]] & (DIGIT | LOWER_HEX):
            return False
    put_slot(cutter, c"u", p, p + UUID_CHARS)
    for place in range(<unsigned>UUID_CHARS):
        if p[place] != c"-":
            put_nibble(cutter, p[place])
    return True


cdef bint put_calendar_name(Cutter* cutter, const uint8_t* p) noexcept nogil:
    cdef const char* name
    cdef int index
    for index in range(NAME_COUNT):
        name = calendar_name(index)
        if p[0] == name[0] and p[1] == name[1] and p[2] == name[2]:
            put_slot(cutter, c"c", p, p + 3)
            put_bits(cutter, index, NAME_BITS)
            return True
    return False


cdef inline bint is_hex(uint8_t kinds) noexcept nogil:
    return not kinds & OTHER_LETTER and kinds & (LOWER_HEX | UPPER_HEX) != LOWER_HEX | UPPER_HEX


cdef inline const uint8_t* run_end(const uint8_t* p, const uint8_t* stop) noexcept nogil:
    cdef uint8_t digit = KINDS[p[0]] & DIGIT
    while p < stop and KINDS[p[0]] & DIGIT == digit:
        p += 1
    return p


cdef void put_mixed(Cutter* cutter, const uint8_t* p, const uint8_t* stop, uint8_t kinds) noexcept nogil:
    """A token of letters and digits."""
    cdef const uint8_t* after = p
    if stop - p > 2 and p[0] == c"0" and p[1] == c"x":
        kinds, after = 0, p + 2
        while after < stop:
            kinds |= KINDS[after[0]]
            after += 1
        if is_hex(kinds):
            put_hex(cutter, p + 2, stop, kinds)
            return
    elif is_hex(kinds) and stop - p >= MIN_MIXED_HEX:
        put_hex(cutter, p, stop, kinds)
        return
    after = p
    for _ in range(MAX_NAME_RUNS):
        if after < stop:
            after = run_end(after, stop)
    if after < stop:
        put_text(cutter, p, stop)
        return
    while p < stop:
        after = run_end(p, stop)
        if KINDS[p[0]] & DIGIT:
            put_number(cutter, p, after)
        else:
            put_word(cutter, p, after)
        p = after


cdef inline const uint8_t* put_token(Cutter* cutter, const uint8_t* p) noexcept nogil:
    """Take the run of ASCII letters and digits at `p`; return where to go on."""
    cdef const uint8_t* stop = p
    cdef const uint8_t* end = cutter.end
    cdef uint8_t kinds = 0
    while stop < end and KINDS[stop[0]] & ALPHANUMERIC:
        kinds |= KINDS[stop[0]]
        stop += 1
    if cutter.grain == COMMON_WORDS_ALONE:
        put_word(cutter, p, stop)
    elif stop - p == 8 and not kinds & OTHER_LETTER and put_uuid(cutter, p):
        return p + UUID_CHARS
    elif kinds == DIGIT:
        put_number(cutter, p, stop)
    elif kinds & DIGIT:
        put_mixed(cutter, p, stop, kinds)
    elif stop - p >= MIN_LETTER_HEX and is_hex(kinds):
        put_hex(cutter, p, stop, kinds)
    elif not (stop - p == 3 and p[0] < c"a" <= p[1] and put_calendar_name(cutter, p)):
        put_word(cutter, p, stop)
    return stop


cdef const uint8_t* put_foreign(Cutter* cutter, const uint8_t* p) noexcept nogil:
    cdef const uint8_t* stop = p
    while stop < cutter.end and KINDS[stop[0]] == NOT_ASCII:
        stop += 1
    if is_utf8(span_between(p, stop)):
        put_word(cutter, p, stop)
    else:
        put_text(cutter, p, stop)
    return stop


cdef int cut_message(Span message, int grain, const Table* common, Buffer* scratch, Cut* cut) except -1:
    # No byte of the message becomes more than two in any of the three parts.
    cdef size_t room = 2 * message.size + SLACK
    cdef uint8_t* memory = buffer_reserve(scratch, 3 * room)
    if memory == NULL:
        buffer_check(scratch)
    cdef const uint8_t* p = message.data
    cdef const uint8_t* end = span_end(message)
    cdef Cutter cutter = Cutter(p, end, memory, memory + room, memory + 2 * room, 0, 0, False, grain, common)
    cdef uint8_t kind
    while p < end:
        kind = KINDS[p[0]]
        if kind == 0:
            p += 1
        elif kind & ALPHANUMERIC:
            p = put_token(&cutter, p)
        elif kind == NOT_ASCII:
            p = put_foreign(&cutter, p)
        else:
            put_slot(&cutter, c"%", p, p + 1)
            p += 1
    copy_literal(&cutter, end)
    cdef const uint8_t* packed_end = cutter.packed + (cutter.bit_count + 5) // 6
    put_bits(&cutter, 0, 24)
    cut.template = span_between(memory, cutter.template)
    cut.packed = span_between(memory + room, packed_end)
    cut.texts = span_between(memory + 2 * room, cutter.texts)
    return 0
