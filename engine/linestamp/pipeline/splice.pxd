from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.pipeline.event cimport Event, Group


cdef struct Changes:
    Span stamp_key  # with its msgpack head
    Span message_prefix
    Span message  # these two replace the message, unless this one's data is NULL
    double sample_rate  # negative for none


cdef size_t write_record(Buffer* out, const Event* event, const Changes* changes) noexcept nogil
cdef size_t record_size(const Event* event, const Changes* changes) noexcept nogil
cdef void write_entry_head(Buffer* out, const Event* event, bint keep_metadata) noexcept nogil
cdef size_t write_template(Buffer* out, const Event* event, Span template_id, Span text) noexcept nogil
cdef void write_withheld(Buffer* out, const Event* event, Span tag, const Group* group) noexcept nogil
cdef bint has_metadata(const Event* event) noexcept nogil
