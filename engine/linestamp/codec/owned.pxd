cimport cython

from linestamp.codec.buffer cimport Buffer


@cython.final
cdef class Owned:
    cdef Buffer buffer


# The buffer's first `size` bytes as a memoryview with no copy, or as bytes if they are few.
# The buffer keeps the rest.
cdef object hand_over(Buffer* buffer, size_t size)
