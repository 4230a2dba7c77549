from libc.stdint cimport uint64_t

from linestamp.match.kept cimport Shape
from linestamp.match.line cimport Line


cdef uint64_t shape_hash(const Line* line) noexcept nogil

# The words behind that hash. False for a message that is all pairs: its words are then its keys.
cdef bint read_shape(const Line* line, Shape* shape) noexcept nogil
