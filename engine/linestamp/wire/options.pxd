from libc.stdint cimport uint64_t

from linestamp.codec.buffer cimport Buffer, buffer_append, buffer_literal
from linestamp.codec.span cimport Span


cdef struct Options:
    Span chunk, metadata  # as encoded
    Span compression
    uint64_t signal


cdef int read_options(Span encoded, Options* options) except -1


cdef inline void write_ack(Buffer* acks, Span chunk) noexcept:
    if chunk.size:
        buffer_literal(acks, b"\x81\xa3\x61\x63\x6b")  # {"ack":
        buffer_append(acks, chunk)
