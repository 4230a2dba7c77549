from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span, span
from linestamp.codec.table cimport Table
from linestamp.match.line cimport Line
from linestamp.match.texts cimport Member


# Evidence that a statement printed a line. As a number, more is better.
cdef enum:
    SAME_SERVICE = 1
    SAME_LEVEL = 2
    SAME_FUNCTION = 4
    SAME_PACKAGE = 8
    SAME_INNER_CLASS = 16
    SAME_LOGGER = 32
    SAME_FOLDER = 64
    SAME_FILE = 128
    SAME_LINE = 256

cdef enum:  # Origin.flags
    RETIRED = 1
    MAY_BE_MAIN = 2  # a Python module whose logger is `__main__` when it is run as a program
    ALONE_AT_LEVEL = 4  # its class has no other statement of this level
    BORROWS_LOGGER = 8  # inherits one, or is handed one
    KNOWS_LOGGER = 16  # the source says which it is, or the language has none


# Where a statement stands in the source. Names are offsets for `name_at`.
cdef struct Origin:
    uint32_t scope
    uint32_t logger
    uint32_t function
    uint32_t file
    uint32_t service
    uint32_t label
    uint32_t line
    uint32_t end_line
    uint32_t born
    uint32_t flags


cdef struct Sources:
    const Origin* origins  # by statement
    const uint8_t* names
    uint64_t serial  # tells a memo whose results it holds


# What a line says about its origin, taken apart once for all twins.
cdef struct Clues:
    const Line* line
    Span logger  # the outer class
    Span logger_part
    Span file_name
    Span function


cdef inline Span name_at(const Sources* sources, uint32_t offset) noexcept nogil:
    return span(sources.names + offset + 1, sources.names[offset])


cdef void gather_clues(Clues* clues, Line* line) noexcept nogil
cdef uint32_t weigh(const Sources* sources, const Member* member, const Clues* clues) noexcept nogil
cdef bint precedes(const Sources* sources, const Member* left, const Member* right) noexcept nogil
cdef int add_services(Table* services, const Sources* sources, const Origin* origin) except -1
cdef set name_keys(const Sources* sources, const Origin* origin)
