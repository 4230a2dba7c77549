from libc.stdint cimport uint64_t

from linestamp.codec.table cimport Table
from linestamp.match.identity cimport Identity
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport Memo


cdef int open_memo(Memo* memo) except -1
cdef void close_memo(Memo* memo) noexcept

cdef bint recall_header(Memo* memo, Line* line) noexcept nogil
cdef void draft_header(const Line* line) noexcept nogil
cdef bint recall_identity(
    Line* line, uint64_t matcher, const Table* services, Identity* identity
) noexcept nogil
cdef void remember(
    Line* line, uint64_t matcher, const Table* services, const Identity* identity
) noexcept nogil
