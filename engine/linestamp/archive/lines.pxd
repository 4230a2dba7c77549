"""Reading an archive line, while putting off the work on its record."""

from libc.stdint cimport int64_t, uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.search.fields cimport Subject


cdef enum:
    SECOND_CHARS = 19


cdef struct LineReader:
    int64_t time_ns
    Subject subject  # its record is empty until `unpack_record`
    Span record_json

    Buffer service
    Buffer packed
    uint8_t[SECOND_CHARS] second_text  # of the last line, which the next often shares
    int64_t second


cdef void line_reader_free(LineReader* reader) noexcept nogil
cdef bint read_line(LineReader* reader, Span line) noexcept nogil
cdef bint unpack_record(LineReader* reader) noexcept nogil
