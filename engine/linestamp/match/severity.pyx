"""The spellings of a level."""

from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.span cimport Span, span
from linestamp.match.chars cimport is_blank, is_letter
from linestamp.match.line cimport DEBUG, ERROR, FATAL, INFO, UNKNOWN, WARN
from linestamp.match.wordtable cimport WordTable, look_up_before

from linestamp.match import vocabulary


def _spellings():
    spellings = dict(vocabulary.MARKED_LEVELS)
    for level, names in vocabulary.LEVEL_NAMES.items():
        for name in names.split():
            spellings |= {name: level, name.title(): level, name.upper(): level | STANDS_ALONE}
    for name in ("info", "warn"):
        spellings[name] |= STANDS_ALONE
    return spellings | {letter: level | IS_LETTER for letter, level in vocabulary.LEVEL_LETTERS.items()}


LEVELS = WordTable(_spellings())

cdef uint8_t[8] PRIORITIES = [FATAL, FATAL, FATAL, ERROR, WARN, INFO, INFO, DEBUG]


cdef uint8_t level_of_text(Span text, const uint8_t* limit) noexcept nogil:
    """For a field's value. What follows the name is ignored, as in slog's `INFO+2`."""
    cdef size_t size = 0
    while text.size and is_blank(text.data[0]):
        text = span(text.data + 1, text.size - 1)
    while size < text.size and is_letter(text.data[size]):
        size += 1
    return look_up_before(&LEVELS.words, span(text.data, size), limit) & LEVEL_BITS


cdef uint8_t level_of_number(uint64_t number) noexcept nogil:
    """Syslog's 0 to 7, pino's and bunyan's 10 to 60, or the hundreds of Monolog and Google Cloud."""
    if number < 8:
        return PRIORITIES[number]
    if number < 70:
        return number // 10
    if 100 <= number <= 800:
        return min(number // 100 + 1, <uint64_t>FATAL)
    return UNKNOWN


cdef uint8_t level_of_priority(uint64_t priority) noexcept nogil:
    return PRIORITIES[priority & 7]
