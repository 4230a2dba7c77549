from libc.stdint cimport uint32_t

from linestamp.match.headerscan cimport Header
from linestamp.match.line cimport Line


# Sets the line's `starts` and `message`, and whatever the header says that is not yet known.
cdef Header read_header(Line* line, uint32_t offset) noexcept nogil
