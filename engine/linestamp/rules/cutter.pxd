from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.codec.table cimport Table


cdef enum:  # what a template keeps
    EVERY_WORD  # with numbers and ids as packed values
    COMMON_WORDS  # the other words are text values
    COMMON_WORDS_ALONE  # numbers and ids are text values too, so that one value takes any run of them
    GRAINS


cdef struct Cut:
    # All three point into the scratch buffer.
    Span template
    Span packed
    Span texts


cdef int cut_message(Span message, int grain, const Table* common, Buffer* scratch, Cut* cut) except -1
cdef uint64_t word_key(const uint8_t* word, size_t size) noexcept nogil
