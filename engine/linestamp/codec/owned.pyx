"""Give a buffer's memory to Python."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo

from linestamp.codec.buffer cimport buffer_check, buffer_free, buffer_init, buffer_write


@cython.final
cdef class Owned:
    cdef Buffer buffer

    def __dealloc__(self):
        buffer_free(&self.buffer)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.buffer.size, True, flags)


cdef object hand_over(Buffer* buffer, size_t size):
    buffer_check(buffer)
    if size == 0:
        return memoryview(b"")
    cdef Owned owned = Owned.__new__(Owned)
    owned.buffer = buffer[0]
    buffer_init(buffer)
    if size < owned.buffer.size:
        buffer_write(buffer, owned.buffer.data + size, owned.buffer.size - size)
    owned.buffer.size = size
    return memoryview(owned)
