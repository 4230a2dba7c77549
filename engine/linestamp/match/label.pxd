from libc.stdint cimport uint8_t

from linestamp.match.line cimport Line


cdef enum:
    MAX_LABEL = 64


# Writes at most MAX_LABEL bytes of `a-z` and `_`, and returns how many.
cdef size_t shape_label(const Line* line, uint8_t* out) noexcept nogil
