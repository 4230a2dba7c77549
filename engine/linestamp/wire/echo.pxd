"""What `LineReader.echoed` holds: for each input line, an `Echo` and then the line's bytes."""

from libc.stdint cimport uint64_t


cdef packed struct Echo:
    uint64_t event  # the line's event, counted from the start of the input
    uint64_t size
