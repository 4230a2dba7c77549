"""Give a buffer's memory to Python."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uint8_t
from libc.stdlib cimport realloc
from libc.string cimport memmove

from linestamp.codec.buffer cimport buffer_check, buffer_free, buffer_init, buffer_write
from linestamp.codec.span cimport span, span_bytes


cdef enum:
    SMALL_BYTES = 16384  # for less, a copy is cheaper than a new buffer


@cython.final
cdef class Owned:
    def __dealloc__(self):
        buffer_free(&self.buffer)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.buffer.size, True, flags)


cdef bytes copy_front(Buffer* buffer, size_t size):
    cdef bytes front = span_bytes(span(buffer.data, size))
    buffer.size -= size
    if size and buffer.size:
        memmove(buffer.data, buffer.data + size, buffer.size)
    return front


cdef object hand_over(Buffer* buffer, size_t size):
    buffer_check(buffer)
    if size < SMALL_BYTES:
        return copy_front(buffer, size)
    cdef Owned owned = Owned.__new__(Owned)
    owned.buffer = buffer[0]
    buffer_init(buffer)
    if size < owned.buffer.size:
        buffer_write(buffer, owned.buffer.data + size, owned.buffer.size - size)
    owned.buffer.size = size
    cdef void* fitted = realloc(owned.buffer.data, size)
    if fitted != NULL:
        owned.buffer.data = <uint8_t*>fitted
    return memoryview(owned)
