"""Small looks into msgpack whose strings need not be UTF-8: tags, handshake messages, acks, entries."""

from libc.stdint cimport SIZE_MAX, uint8_t, uint64_t

from linestamp.codec.clock cimport NANOS
from linestamp.codec.entry cimport NO_MARKER, Entry, read_entry_head
from linestamp.codec.msgpack cimport (
    HEAD_BYTES, KIND_ARRAY, KIND_BOOL, KIND_INVALID, KIND_MAP, Head, head_span, is_text, put_str_head,
    read_head, skip_values,
)
from linestamp.codec.span cimport Span, span_between, span_bytes, span_of
from linestamp.codec.xxh3 cimport xxh3
from linestamp.wire.walk cimport DONE, NEEDS_MORE, Outcome, Repeats, Walk, repeats_begin, walk_begin, walk_on

from linestamp import limits
from linestamp.wire.errors import WireError

cdef size_t CONTROL_BYTES = limits.CONTROL_BYTES
cdef size_t CONTROL_DEPTH = 4


def encode_str(bytes text):
    cdef uint8_t[HEAD_BYTES] head
    return span_bytes(span_between(head, put_str_head(head, len(text)))) + text


def read_control(view):
    """The first value, with strings as bytes, and its size; or None until it is whole."""
    cdef Span data = span_of(view)
    cdef const uint8_t* end = data.data
    cdef Walk walk
    cdef Repeats repeats
    walk_begin(&walk, CONTROL_DEPTH)
    repeats_begin(&repeats, 1)
    cdef Outcome outcome = walk_on(&walk, &end, data.data + min(data.size, CONTROL_BYTES), &repeats)
    if outcome == NEEDS_MORE and data.size < CONTROL_BYTES:
        return None
    if outcome != DONE:
        raise WireError("expected a short handshake message or an ack")
    cdef const uint8_t* p = data.data
    return decode(&p, end), end - data.data


cdef object decode(const uint8_t** p, const uint8_t* end):
    cdef Head head
    head.kind, head.value = KIND_INVALID, 0
    p[0] = read_head(p[0], end, &head)
    if is_text(&head):
        return span_bytes(head_span(&head))
    if head.kind == KIND_ARRAY:
        return [decode(p, end) for _ in range(head.value)]
    if head.kind == KIND_MAP:
        pairs = [(decode(p, end), decode(p, end)) for _ in range(head.value)]
        return {key: value for key, value in pairs if isinstance(key, bytes)}
    return bool(head.value) if head.kind == KIND_BOOL else None


def first_event_print(entries):
    """A hash of the first entry's time and record, whichever way the entry spells them. 0 if none."""
    cdef Span data = span_of(entries)
    cdef const uint8_t* p = data.data
    cdef const uint8_t* end = p + data.size
    cdef const uint8_t* record
    cdef Entry entry
    cdef Head head
    while p < end:
        record = read_entry_head(p, end, &entry)
        p = skip_values(record, end, 1) if record != NULL else NULL
        if p == NULL:
            break
        if entry.marker == NO_MARKER:
            # Forwarders write the map's own head again, at another width.
            record = read_head(record, end, &head)
            return xxh3(record, p - record) ^ <uint64_t>(entry.time_ns // NANOS)
    return 0


def whole_arrays(view, size_t most=SIZE_MAX):
    """The size and the number of the whole arrays that `view` starts with."""
    cdef Span data = span_of(view)
    cdef const uint8_t* p = data.data
    cdef const uint8_t* end = p + data.size
    cdef const uint8_t* after
    cdef size_t count = 0
    cdef Head head
    while count < most and read_head(p, end, &head) != NULL and head.kind == KIND_ARRAY:
        after = skip_values(p, end, 1)
        if after == NULL:
            break
        p = after
        count += 1
    return p - data.data, count
