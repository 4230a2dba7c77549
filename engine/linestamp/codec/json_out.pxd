from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span


# One msgpack value as JSON. Returns the position after it, or NULL if it is malformed.
cdef const uint8_t* write_json(Buffer* out, const uint8_t* p, const uint8_t* end) noexcept nogil

# A JSON string, or the marker for a str that is not UTF-8.
cdef void write_json_string(Buffer* out, Span text) noexcept nogil
