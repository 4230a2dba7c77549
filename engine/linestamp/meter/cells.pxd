cimport cython
from libc.stdint cimport int64_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.table cimport Table


@cython.final
cdef class Cells:
    cdef readonly int64_t step
    cdef Table places  # one more than an index into `rows`
    cdef Buffer rows
    cdef int64_t last_start

    cpdef int add(
        self, int64_t moment, uint64_t series, uint64_t events, uint64_t size, uint64_t emitted
    ) except -1
