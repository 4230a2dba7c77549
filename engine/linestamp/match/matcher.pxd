from libc.stdint cimport uint8_t

from linestamp.codec.span cimport Span
from linestamp.match.identity cimport Identity
from linestamp.match.line cimport Line
from linestamp.match.table cimport Table


cdef class Matcher:
    cdef readonly str version
    cdef Table table
    cdef size_t count
    cdef object packed, offsets
    cdef str hashes  # a line for each statement
    cdef dict numbers

    cdef void identify(self, Line* line, Identity* identity) noexcept nogil
    cdef size_t variables(
        self, const Line* line, const Identity* identity, Span* out, size_t capacity
    ) noexcept nogil
    cdef Span label(self, const Line* line, const Identity* identity, uint8_t* room) noexcept nogil
