from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span


# One msgpack value as JSON. Returns the position after it, or NULL if it is malformed.
cdef const uint8_t* write_json(Buffer* out, const uint8_t* p, const uint8_t* end) noexcept nogil

# A JSON string, or the marker for a str that is not UTF-8.
# It is quicker where the bytes after it, up to `readable_end`, may be read.
cdef void write_json_string(Buffer* out, Span text, const uint8_t* readable_end) noexcept nogil

# One key and value of a top-level map, after a comma unless it is the first. NULL if it is malformed or has a
# key, at any depth, that needs a marker: then only `write_json` can write the map.
cdef const uint8_t* write_json_member(
    Buffer* out, const uint8_t* p, const uint8_t* end, bint is_first
) noexcept nogil
