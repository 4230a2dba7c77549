"""The fields of an event, as a search sees them. Every value is text."""

from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.span cimport Span


cdef enum:  # tree.Source
    SOURCE_TEXT, SOURCE_SEVERITY, SOURCE_SERVICE, SOURCE_PATTERN, SOURCE_RECORD


cdef struct Subject:
    Span record  # starts with the record's msgpack map, and may run on
    uint64_t hash
    Span service
    int severity


cdef struct Field:
    int source
    Span path


cdef struct MessageKeys:
    Span* keys
    size_t count


cdef struct Pair:
    Span key
    Span value


# Called with each value until it returns true. The value lasts only for the call.
ctypedef bint (*Visitor)(Span value, void* context) noexcept nogil


cdef inline bint is_word_byte(uint8_t byte) noexcept nogil:
    return <uint8_t>((byte | 0x20) - c"a") < 26 or <uint8_t>(byte - c"0") < 10 or byte == c"_" or byte > 0x7F


cdef Span severity_name(int severity) noexcept nogil

# The message. Its `data` is NULL if the record has none.
cdef Span message_of(Span record, const MessageKeys* keys) noexcept nogil

# Take the next `key=value` or `"key": value` off the front of `text`.
cdef bint next_pair(Span* text, Pair* pair) noexcept nogil

# Each of these returns whether the visitor returned true.
cdef bint visit_scalars(Span value, Visitor visitor, void* context) noexcept nogil
cdef bint visit_text(Span record, const MessageKeys* keys, Visitor visitor, void* context) noexcept nogil
cdef bint visit_field(
    const Subject* subject, const Field* field, const MessageKeys* keys, Visitor visitor, void* context
) noexcept nogil
