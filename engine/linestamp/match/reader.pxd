cimport cython

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.match.fields cimport Walker
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport Memo
from linestamp.match.wordtable cimport WordTable


cdef enum:
    MOST_LAYERS = 8  # of envelopes in envelopes; what lies deeper is read as plain text


cdef struct Memory:
    Walker walker
    Memo memo
    # One of each for every layer, because the evidence in an outer one stays in use.
    Buffer bodies[MOST_LAYERS + 1]
    Buffer decoded[MOST_LAYERS + 1]


@cython.final
cdef class Reader:
    cdef WordTable keys
    cdef Memory memory

    # `data` starts with the record and may go on after it. False if that is malformed, or no map.
    cdef bint read_record(self, Span data, Line* line) noexcept nogil
    cdef void read_text(self, Span text, Line* line) noexcept nogil
