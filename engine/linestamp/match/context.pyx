# cython: wraparound=True
"""What follows a message without being part of it: `key=value` pairs, a JSON object, `[preauth]`."""

from libc.stdint cimport uint32_t

from linestamp.codec.simd cimport Block, block_eq, block_fill, block_load, block_mask, block_or, lowest_bit
from linestamp.codec.span cimport Span, span
from linestamp.match.chars cimport (
    Text, blank_lanes, closing_bracket, closing_quote, count_letters, find_either, is_blank, is_lower,
    is_upper, next_blank, skip_blanks, skip_name,
)
from linestamp.match.digits cimport heed
from linestamp.match.line cimport Line
from linestamp.match.pairs cimport Pair, read_pair, skip_key
from linestamp.match.wordtable cimport WordTable, look_up

from linestamp.match import vocabulary

cdef WordTable CONTEXT_KEYS = WordTable(vocabulary.numbered(" ".join([
    vocabulary.CONTEXT_KEYS, vocabulary.LEVEL_KEYS, vocabulary.TIME_KEYS, vocabulary.CONTAINER_KEYS,
    "logger caller service",
])))
cdef WordTable NEVER_NAMES = WordTable(vocabulary.numbered(vocabulary.NEVER_NAMES))
cdef WordTable BEFORE_VALUES = WordTable(vocabulary.numbered(vocabulary.BEFORE_VALUES))


cdef bint is_context_key(Span key) noexcept nogil:
    return look_up(&CONTEXT_KEYS.words, key.data, key.size)


cdef bint is_never_name(Span word) noexcept nogil:
    return look_up(&NEVER_NAMES.words, word.data, word.size)


cdef bint introduces_value(Span word) noexcept nogil:
    return look_up(&BEFORE_VALUES.words, word.data, word.size)


cdef inline Text next_sign(Text p, Text end) noexcept nogil:
    """The next `=`, `(`, `[` or `{`, or somewhere from `end` on."""
    cdef Block block, openers
    cdef uint32_t found
    while p < end:
        block = block_load(p)
        openers = block_or(block_eq(block, c"("), block_eq(block_or(block, block_fill(0x20)), c"{"))
        found = block_mask(block_or(openers, block_eq(block, c"=")))
        if found:
            return p + lowest_bit(found)
        p += 16
    return p


cdef Text skip_object(Text p, Text end) noexcept nogil:
    """Past a JSON object, whose strings may hold braces. One that was cut short runs to `end`."""
    cdef size_t depth = 0
    cdef Text brace = p, quote
    while p < end:
        if brace < p:
            brace = find_either(p, end, c"{", c"}")
        quote = find_either(p, brace, c'"', c'"')
        if quote < brace:
            p = closing_quote(quote, end) + 1
            continue
        p = brace + 1
        depth += 1 if brace[0] == c"{" else -1
        if depth == 0:
            break
    return min(p, end)


cdef Text skip_group(Text p, Text end) noexcept nogil:
    """Past a bracket that holds context, or NULL."""
    cdef Text inside = p + 1, after
    if skip_key(inside)[0] == c"=" or (p[0] != c"(" and inside[0] == p[0] + 2):
        return min(closing_bracket(p, end) + 1, end)
    if p[0] == c"{":
        return skip_object(p, end) if inside[inside[0] == c" "] == c'"' else NULL
    if p[0] == c"[":
        after = inside + count_letters(inside)
        if after[0] == c"]" and is_lower(inside[0]) and not is_never_name(span(inside, after - inside)):
            return after + 1
        return NULL
    after = skip_name(inside)  # Kafka's `(kafka.log.LogManager)`
    if after[0] != c")" or not is_lower(inside[0]):
        return NULL
    inside = after
    while inside > p and inside[-1] != c".":
        inside -= 1
    return after + 1 if inside > p and is_upper(inside[0]) else NULL


cdef inline bint may_end_in_context(Text end) noexcept nogil:
    """False only if the last field is short, and neither closes something nor is a pair."""
    cdef Block last = block_load(end - 16), before = block_load(end - 32)
    cdef uint32_t blanks = block_mask(blank_lanes(last)) << 16 | block_mask(blank_lanes(before))
    cdef uint32_t equals = block_mask(block_eq(last, c"=")) << 16 | block_mask(block_eq(before, c"="))
    return equals >= blanks or end[-1] in b")]}\"'"


cdef uint32_t context_start(const Line* line) noexcept nogil:
    cdef Text message = line.body + line.message, end = line.body + line.size
    cdef Text p = message, sign, run, after, known
    cdef bint is_own, in_list
    cdef Pair pair
    if not may_end_in_context(end):
        return line.size
    while True:
        sign = next_sign(p, end)
        if sign >= end:
            return line.size
        run = sign
        while run > p and not is_blank(run[-1]):
            run -= 1
        p, known, is_own, in_list = run, run, False, False
        while p < end:
            if p[0] in b"([{":
                after = skip_group(p, end) if p > message else NULL
                if after == NULL or not is_blank(after[0]):
                    p = after if after != NULL else p
                    break
            else:
                after = read_pair(p, end, &pair)
                if after == NULL:
                    break
                heed(line.stencil, pair.key.data, pair.key.size)
                if not is_context_key(pair.key):
                    known = skip_blanks(after, end)
                    # Loggers quote an empty value, so a bare one is the work of the message's own format.
                    is_own |= pair.value.size == 0 and not pair.quoted
                    if in_list:  # so is `a=1, b=2`: loggers put only blanks between pairs
                        run = known
                in_list = after[-1] in b",;"
            p = skip_blanks(after, end)
        else:
            return (known if is_own and run > message else run) - line.body
        p = next_blank(p)
