from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.span cimport Span
from linestamp.match.wordtable cimport WordTable


cdef enum:  # what LEVELS holds for a word
    LEVEL_BITS = 7
    STANDS_ALONE = 8  # no sentence starts with it; the others need a mark after them
    IS_LETTER = 16

cdef WordTable LEVELS

cdef uint8_t level_of_text(Span text, const uint8_t* limit) noexcept nogil
cdef uint8_t level_of_number(uint64_t number) noexcept nogil
cdef uint8_t level_of_priority(uint64_t priority) noexcept nogil
