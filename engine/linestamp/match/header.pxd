from libc.stdint cimport uint32_t

from linestamp.match.line cimport Line


cdef struct Header:
    bint has_level  # as a logger writes one, which `Error:` and `panic:` are not
    bint has_time
    bint ends_in_pair  # the message starts with `key=`
    uint32_t prefix  # where the program's own output starts, after what a collector put before it


# Sets the line's `starts` and `message`, and whatever the header says that is not yet known.
cdef Header read_header(Line* line, uint32_t offset) noexcept nogil
