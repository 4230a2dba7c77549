from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span


# Append one JSON value as msgpack and return the position after it and any white space.
# If it is malformed or nests too deep: NULL, with nothing appended.
# `markers` undoes those of `json_out`: set it for our own output, never for a user's JSON.
cdef const uint8_t* read_json(Buffer* out, const uint8_t* p, const uint8_t* end, bint markers) noexcept nogil

# The same for text that must be one object and nothing else.
cdef bint read_json_object(Buffer* out, Span text, bint markers) noexcept nogil
