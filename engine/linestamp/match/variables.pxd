from linestamp.codec.span cimport Span
from linestamp.match.line cimport Line


# What the shape hash leaves out of the message, in order, as spans of the body. Returns how many.
cdef size_t shape_variables(const Line* line, Span* out, size_t capacity) noexcept nogil
