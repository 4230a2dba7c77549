from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.span cimport Span
from linestamp.match.chars cimport Text


cdef enum:
    REMEMBERED_BYTES = 4096


# What a record's `kubernetes` map says. The next record nearly always repeats it, so its bytes are kept.
cdef struct Pod:
    Span service  # in the record
    uint64_t container  # a hash of the namespace, pod and container
    size_t service_offset
    size_t size
    uint8_t packed[REMEMBERED_BYTES]


# Past the map at `p`, or NULL if it is malformed.
cdef Text read_pod(Pod* pod, Text p, Text end) noexcept nogil
