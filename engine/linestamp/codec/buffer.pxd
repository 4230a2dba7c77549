"""A growable byte buffer. All zeroes is a valid empty one.

A failed allocation sets `failed` and loses that write, so writers check once, at the end.
"""

from cpython.exc cimport PyErr_NoMemory
from libc.stdint cimport uint8_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcpy, memset

from linestamp.codec.span cimport Span, span, span_bytes, span_literal


cdef struct Buffer:
    uint8_t* data
    size_t size
    size_t capacity
    bint failed


cdef inline void buffer_init(Buffer* buffer) noexcept nogil:
    memset(buffer, 0, sizeof(Buffer))


cdef inline void buffer_free(Buffer* buffer) noexcept nogil:
    free(buffer.data)
    buffer_init(buffer)


cdef inline void buffer_clear(Buffer* buffer) noexcept nogil:
    buffer.size = 0
    buffer.failed = False


cdef inline uint8_t* buffer_grow(Buffer* buffer, size_t extra) noexcept nogil:
    cdef size_t capacity = max(buffer.size + extra + 256, buffer.capacity * 2)
    cdef uint8_t* data = <uint8_t*>realloc(buffer.data, capacity)
    if data == NULL:
        buffer.failed = True
        return NULL
    buffer.data = data
    buffer.capacity = capacity
    return data + buffer.size


cdef inline uint8_t* buffer_reserve(Buffer* buffer, size_t extra) noexcept nogil:
    """Room for `extra` more bytes, or NULL. Write there, then call `buffer_advance`."""
    if extra < buffer.capacity - buffer.size:
        return buffer.data + buffer.size
    return buffer_grow(buffer, extra)


cdef inline void buffer_advance(Buffer* buffer, const uint8_t* end) noexcept nogil:
    buffer.size = end - buffer.data


cdef inline void buffer_write(Buffer* buffer, const void* data, size_t size) noexcept nogil:
    cdef uint8_t* out = buffer_reserve(buffer, size)
    if out != NULL and size:
        memcpy(out, data, size)
        buffer.size += size


cdef inline void buffer_append(Buffer* buffer, Span text) noexcept nogil:
    buffer_write(buffer, text.data, text.size)


cdef inline void buffer_literal(Buffer* buffer, const char* text) noexcept nogil:
    buffer_append(buffer, span_literal(text))


cdef inline void buffer_byte(Buffer* buffer, uint8_t byte) noexcept nogil:
    buffer_write(buffer, &byte, 1)


cdef inline Span buffer_span(const Buffer* buffer) noexcept nogil:
    return span(buffer.data, buffer.size)


cdef inline int buffer_check(const Buffer* buffer) except -1:
    if buffer.failed:
        PyErr_NoMemory()
    return 0


cdef inline bytes buffer_bytes(const Buffer* buffer):
    buffer_check(buffer)
    return span_bytes(buffer_span(buffer))
