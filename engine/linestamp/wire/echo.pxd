"""What `LineReader.echoed` holds: for each input line, an `Echo` and then the line's bytes."""

from libc.stdint cimport uint64_t


cdef packed struct Echo:
    uint64_t event  # the line's place among the entries that came with it
    uint64_t size
