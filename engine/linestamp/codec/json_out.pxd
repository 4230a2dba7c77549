from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span


# One msgpack value as JSON. Returns the position after it, or NULL if it is malformed.
cdef const uint8_t* write_json(Buffer* out, const uint8_t* p, const uint8_t* end) noexcept nogil

# A JSON string, or the marker for a str that is not UTF-8.
# It is quicker where the bytes after it, up to `readable_end`, may be read.
cdef void write_json_string(Buffer* out, Span text, const uint8_t* readable_end) noexcept nogil
