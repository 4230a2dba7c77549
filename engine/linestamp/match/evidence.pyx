# cython: wraparound=True
"""What a header says about where a line was printed."""

from libc.stdint cimport uint32_t

from linestamp.codec.span cimport Span, span_between, span_end
from linestamp.match.chars cimport Text, is_blank, is_digit, is_letter, is_lower, is_upper, is_word, small_number
from linestamp.match.line cimport Line
from linestamp.match.wordtable cimport WordTable, look_up_before

from linestamp.match import vocabulary

cdef WordTable SOURCE_ENDINGS = WordTable(vocabulary.numbered(vocabulary.SOURCE_ENDINGS))


cdef inline Text name_before(Text start, Text p) noexcept nogil:
    while p > start and (is_word(p[-1]) or p[-1] in b".$/\\-<>"):
        p -= 1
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
    line.file_line = line.file_line or small_number(number, end - number)
    return True


cdef inline bint is_logger_name(Text start, Text end) noexcept nogil:
    """For a bracket, which as often holds a thread: a dotted name, or one word with a capital."""
    cdef Text p = start
    cdef bint dotted = False
    while p < end and (is_word(p[0]) or p[0] in b".$"):
        dotted |= p[0] == c"."
        p += 1
    return p == end and is_letter(start[0]) and (dotted or (is_upper(start[0]) and not is_upper(end[-1])))


cdef void read_evidence(Line* line) noexcept nogil:
    cdef Span whole = line.file
    cdef Text start, end
    cdef uint32_t index
    if whole.size and line.file_line == 0:
        line.file.size = 0
        if not take_place(line, whole.data, span_end(whole), False):
            line.file = whole
    whole = line.logger
    if whole.size:
        line.logger.size = 0
        if not take_place(line, whole.data, span_end(whole), True):
            line.logger = whole
    whole.size = 0
    for index in range(line.start_count - 1):
        if line.starts[index] >= line.message:
            break
        start, end = line.body + line.starts[index], line.body + line.starts[index + 1]
        if is_digit(start[0]):
            continue
        while end > start and (is_blank(end[-1]) or end[-1] in b":]}|"):
            end -= 1
        if not take_place(line, start, end, False) and start[0] == c"[" and is_logger_name(start + 1, end):
            whole = span_between(start + 1, end)
    end = line.body + line.size - 1
    if end[0] == c")":  # Kafka names the logger last
        start = name_before(line.body, end)
        if start[-1] == c"(" and start[-2] == c" " and is_lower(start[0]) and is_logger_name(start, end):
            whole = span_between(start, end)
    if whole.size and line.logger.size == 0:
        line.logger = whole
