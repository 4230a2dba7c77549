"""The map that may end a Forward frame."""

from libc.stdint cimport uint8_t

from linestamp.codec.msgpack cimport (
    KIND_MAP, KIND_NIL, KIND_UINT, Head, head_span, is_text, read_head, skip_values,
)
from linestamp.codec.span cimport span, span_between, span_is

from linestamp import limits
from linestamp.wire.errors import WireError

cdef size_t CHUNK_ID_BYTES = limits.CHUNK_ID_BYTES


cdef int read_options(Span encoded, Options* options) except -1:
    """`encoded` is empty, or one whole value."""
    cdef const uint8_t* end = encoded.data + encoded.size
    cdef const uint8_t* value
    cdef Head head, key
    options.chunk = options.metadata = options.compression = span(end, 0)
    options.signal = 0
    cdef const uint8_t* p = read_head(encoded.data, end, &head)
    if p == NULL or head.kind == KIND_NIL:
        return 0
    if head.kind != KIND_MAP:
        raise WireError("the frame's options are not a map")
    while p < end:
        read_head(p, end, &key)
        value = skip_values(p, end, 1)
        read_head(value, end, &head)
        p = skip_values(value, end, 1)
        if not is_text(&key) or head.kind == KIND_NIL:
            continue
        if span_is(head_span(&key), b"chunk"):
            if not is_text(&head) or head.value > CHUNK_ID_BYTES:
                raise WireError(f"the chunk id is not a string of at most {CHUNK_ID_BYTES} bytes")
            options.chunk = span_between(value, p)
        elif span_is(head_span(&key), b"compressed") and is_text(&head):
            options.compression = head_span(&head)
        elif span_is(head_span(&key), b"fluent_signal") and head.kind == KIND_UINT:
            options.signal = head.value
        elif span_is(head_span(&key), b"metadata") and head.kind == KIND_MAP:
            options.metadata = span_between(value, p)
    return 0
