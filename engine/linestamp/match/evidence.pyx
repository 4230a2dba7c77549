# cython: wraparound=True
"""What a header says about where a line was printed."""

from libc.stdint cimport uint8_t, uint32_t

from linestamp.codec.simd cimport (
    Block, block_and, block_between, block_eq, block_load, block_load_partial, block_mask, block_or,
    leading_zeros, lowest_bit,
)
from linestamp.codec.span cimport Span, span_between, span_end
from linestamp.match.chars cimport (
    Text, count_digits, digit_lanes, find_either, has_suffix, is_blank, is_digit, is_letter, is_lower,
    is_upper, letter_lanes, skip_blanks, skip_name, small_number, word_lanes,
)
from linestamp.match.digits cimport heed
from linestamp.match.line cimport Line
from linestamp.match.wordtable cimport WordTable, look_up_before

from linestamp.match import vocabulary

cdef WordTable SOURCE_ENDINGS = WordTable(vocabulary.numbered(vocabulary.SOURCE_ENDINGS))


cdef inline Text name_before(Text start, Text p) noexcept nogil:
    """Where the name or path that ends at `p` starts. Reads nothing outside the two."""
    cdef Block block, marks
    cdef size_t size
    cdef uint32_t others
    while p > start:
        size = min(p - start, 16)
        block = block_load(p - 16) if size == 16 else block_load_partial(start, size)
        marks = block_or(block_eq(block, c"$"), block_eq(block, c"\\"))
        marks = block_or(marks, block_between(block, c"-", c"/"))
        others = ~block_mask(block_or(word_lanes(block), marks)) & ((1U << size) - 1)
        if others:
            return p - size + 64 - leading_zeros(others)
        p -= size
    return p


cdef inline bint is_source_file(Text start, Text end) noexcept nogil:
    cdef Text ending = end
    while ending > start and is_letter(ending[-1]):
        ending -= 1
    if ending == start or ending[-1] != c".":
        return False
    return look_up_before(&SOURCE_ENDINGS.words, span_between(ending, end), end)


cdef inline void fill(Span* gap, Text start, Text end) noexcept nogil:
    if gap.size == 0:
        gap[0] = span_between(start, end)


cdef bint take_place(Line* line, Text start, Text end, bint is_logger) noexcept nogil:
    """`file.go:12`, `Class@12`, `Class:12` or `module:function:12`, at the end of a field."""
    end -= end > start and end[-1] == c")"
    cdef Text number = end, name, module
    while number > start and is_digit(number[-1]):
        number -= 1
    if not 0 < end - number <= 7 or number - start < 2 or number[-1] not in b":@":
        return False
    name = name_before(start, number - 1)
    if is_source_file(name, number - 1):
        fill(&line.file, name, number - 1)
    elif number[-1] == c"@":
        fill(&line.logger, name, number - 1)
    elif name > start and name[-1] == c":" and not is_digit(name[0]):
        module = name_before(start, name - 1)
        fill(&line.logger, module, name - 1)
        fill(&line.function, name, number - 1)
    elif is_logger:
        fill(&line.logger, name, number - 1)
    else:
        return False  # a thread's number, or a port
    heed(line.stencil, number, end - number)
    line.file_line = line.file_line or small_number(number, end - number)
    return True


cdef inline void find_place(Line* line) noexcept nogil:
    """Try each `:` or `@` in the header that stands between a letter and a digit."""
    cdef Text p = line.body, end = line.body + line.message, after
    cdef Block block, marks, around
    cdef uint32_t found
    while p < end:
        block = block_load(p)
        marks = block_or(block_eq(block, c":"), block_eq(block, c"@"))
        around = block_and(letter_lanes(block_load(p - 1)), digit_lanes(block_load(p + 1)))
        found = block_mask(block_and(marks, around))
        while found:
            after = p + lowest_bit(found) + 1
            after += count_digits(after)
            if after <= end and (is_blank(after[after[0] == c":"]) or after[0] in b")]}|"):
                if take_place(line, line.body, after, False):
                    return
            found &= found - 1
        p += 16


cdef inline void take_enclosed_name(Line* line, Text start, uint8_t closer) noexcept nogil:
    """A bracket as often holds a thread, so only a dotted name or a capitalised word counts."""
    cdef Text end = skip_name(start)
    if not is_letter(start[0]) or skip_blanks(end, line.body + line.size)[0] != closer:
        return
    if find_either(start, end, c".", c".") < end or (is_upper(start[0]) and is_lower(end[-1])):
        line.logger = span_between(start, end)


cdef inline void split_place(Line* line, Span* field, bint is_logger) noexcept nogil:
    cdef Span whole = field[0]
    if whole.size and (is_digit(whole.data[whole.size - 1]) or whole.data[whole.size - 1] == c")"):
        field.size = 0
        if not take_place(line, whole.data, span_end(whole), is_logger):
            field[0] = whole


cdef void read_evidence(Line* line) noexcept nogil:
    cdef Text end = line.body + line.size, name
    cdef uint32_t index
    split_place(line, &line.file, False)
    split_place(line, &line.logger, True)
    if line.file_line == 0:
        find_place(line)
    if line.logger.size:
        return
    for index in range(line.start_count):
        if line.body[line.starts[index]] == c"[" and line.starts[index] < line.message:
            take_enclosed_name(line, line.body + line.starts[index] + 1, c"]")
    if end[-1] == c")":  # Kafka names the logger last
        name = name_before(line.body, end - 1)
        if has_suffix(name, " (") and is_lower(name[0]):
            take_enclosed_name(line, name, c")")
