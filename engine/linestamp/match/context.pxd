from libc.stdint cimport uint32_t

from linestamp.codec.span cimport Span
from linestamp.match.line cimport Line


# Where the context that a logging layer appended starts, or `line.size`. It is `line.message` when the
# message is nothing but pairs.
cdef uint32_t context_start(const Line* line) noexcept nogil

# Does a logging layer add this key to any line? It must lie in padded text.
cdef bint is_context_key(Span key) noexcept nogil

cdef bint is_never_name(Span word) noexcept nogil
cdef bint introduces_value(Span word) noexcept nogil
