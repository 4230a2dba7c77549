"""A borrowed run of bytes."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t
from libc.string cimport memchr, memcmp, strlen


cdef extern from "<string.h>" nogil:
    void* memmem(const void* haystack, size_t haystack_size, const void* needle, size_t needle_size)


cdef struct Span:
    const uint8_t* data
    size_t size


cdef inline Span span(const uint8_t* data, size_t size) noexcept nogil:
    cdef Span result
    result.data = data
    result.size = size
    return result


cdef inline Span span_between(const uint8_t* start, const uint8_t* end) noexcept nogil:
    return span(start, end - start)


cdef inline Span span_literal(const char* text) noexcept nogil:
    return span(<const uint8_t*>text, strlen(text))


cdef inline Span span_of(object source) except *:
    """The bytes of any contiguous buffer, which the caller keeps alive and does not resize."""
    cdef Py_buffer view
    PyObject_GetBuffer(source, &view, PyBUF_SIMPLE)
    cdef Span result = span(<const uint8_t*>view.buf, view.len)
    PyBuffer_Release(&view)
    return result


cdef inline bytes span_bytes(Span text):
    return PyBytes_FromStringAndSize(<const char*>text.data, text.size)


cdef inline const uint8_t* span_end(Span text) noexcept nogil:
    return text.data + text.size


cdef inline bint span_equal(Span left, Span right) noexcept nogil:
    return left.size == right.size and span_starts(left, right)


cdef inline bint span_is(Span text, const char* literal) noexcept nogil:
    return span_equal(text, span_literal(literal))


cdef inline bint span_starts(Span text, Span prefix) noexcept nogil:
    if prefix.size == 0:
        return True
    return text.size >= prefix.size and memcmp(text.data, prefix.data, prefix.size) == 0


cdef inline const uint8_t* span_find(Span text, Span needle) noexcept nogil:
    """Where `needle` first occurs, or NULL."""
    if needle.size == 0:
        return text.data
    if needle.size > text.size:
        return NULL
    return <const uint8_t*>memmem(text.data, text.size, needle.data, needle.size)


cdef inline const uint8_t* span_find_byte(Span text, uint8_t byte) noexcept nogil:
    return <const uint8_t*>memchr(text.data, byte, text.size) if text.size else NULL
