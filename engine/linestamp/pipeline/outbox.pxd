from linestamp.codec.buffer cimport Buffer
from linestamp.pipeline.event cimport Group


cdef class Outbox:
    cdef Buffer entries
    cdef size_t count
    cdef size_t frame_bytes
    cdef size_t expected
    cdef const Group* group  # whose opening marker is in `entries`
    cdef bytes tag
    cdef list frames

    cdef void begin(self, bytes tag, list frames, size_t expected) noexcept
    cdef int make_way(self, size_t size, const Group* group) except -1
    cdef int flush(self) except -1
    cdef void close_group(self) noexcept
