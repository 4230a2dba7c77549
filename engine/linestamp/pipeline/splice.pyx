"""Write an event out. Whatever is not changed on purpose is copied as it came."""

from libc.stdint cimport uint64_t

from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.buffer cimport buffer_advance, buffer_append, buffer_reserve
from linestamp.codec.clock cimport NANOS
from linestamp.codec.entry cimport put_event_time
from linestamp.codec.msgpack cimport (
    HEAD_BYTES, KIND_MAP, Head, head_span, is_text, put_array_head, put_bin_head, put_byte, put_bytes,
    put_field, put_float, put_int, put_map_head, put_str, put_str_head, put_uint, read_head, skip_values,
)
from linestamp.codec.span cimport span, span_between, span_end, span_is, span_literal
from linestamp.pipeline.event cimport NOT_A_MAP, TIME_FILLED, fits_event_time, metadata_of
from linestamp.rules.packing cimport FORMAT_VERSION


cdef enum:
    SLACK = 128  # for the heads, keys and numbers that one write adds
    NIL = 0xC0
    FLOAT32 = 0xCA
    FLOAT64 = 0xCB
    EXT8 = 0xC7
    BIN8 = 0xC4
    BIN32 = 0xC6
    MAP16 = 0xDE
    MAP32 = 0xDF


cdef inline uint8_t* put_time(uint8_t* out, const Event* event) noexcept nogil:
    """Integers and fixext8 are the spellings that every receiver takes."""
    cdef uint8_t code = event.time.data[0]
    if not (event.flags & TIME_FILLED or code == FLOAT32 or code == FLOAT64 or code == EXT8):
        return put_bytes(out, event.time)
    if fits_event_time(event.time_ns):
        return put_event_time(out, event.time_ns)
    return put_int(out, event.time_ns // NANOS)


cdef void write_entry_head(Buffer* out, const Event* event, bint keep_metadata) noexcept nogil:
    cdef Span metadata = metadata_of(event)
    cdef uint8_t* p = buffer_reserve(out, SLACK + metadata.size)
    if p == NULL:
        return
    p = put_array_head(p, 2)
    if keep_metadata and metadata.size:
        buffer_advance(out, put_bytes(put_time(put_array_head(p, 2), event), metadata))
    else:
        buffer_advance(out, put_time(p, event))


cdef inline uint8_t* put_record_head(
    uint8_t* out, const Event* event, const Changes* changes, uint64_t count
) noexcept nogil:
    """No narrower than it came."""
    cdef uint8_t code = event.record.data[0]
    count += (event.stamp.size == 0) + (changes.sample_rate >= 0)
    if code == MAP32:
        return put_field(out, MAP32, count, 4)
    if code == MAP16 and count <= 0xFFFF:
        return put_field(out, MAP16, count, 2)
    return put_map_head(out, count)


cdef inline uint8_t* put_stamp(uint8_t* out, const Event* event, const Changes* changes) noexcept nogil:
    return write_hash(put_str_head(put_bytes(out, changes.stamp_key), HASH_CHARS), event.hash)


cdef uint8_t* put_message_head(uint8_t* out, const Event* event, const Changes* changes) noexcept nogil:
    cdef size_t size = changes.message_prefix.size + changes.message.size
    return put_bin_head(out, size) if BIN8 <= event.text_head[0] <= BIN32 else put_str_head(out, size)


cdef uint8_t* put_message(uint8_t* out, const Event* event, const Changes* changes) noexcept nogil:
    out = put_message_head(out, event, changes)
    return put_bytes(put_bytes(out, changes.message_prefix), changes.message)


cdef const char* sample_rate_key(Span fields) noexcept nogil:
    """A record's own `sample_rate` may mean anything, so it is left alone."""
    cdef const uint8_t* p = fields.data
    cdef Head key
    while p != NULL and p < span_end(fields):
        if read_head(p, span_end(fields), &key) and is_text(&key) and span_is(head_span(&key), "sample_rate"):
            return "linestamp_sample_rate"
        p = skip_values(p, span_end(fields), 2)
    return "sample_rate"


cdef size_t record_size(const Event* event, const Changes* changes) noexcept nogil:
    """What `write_record` would write."""
    cdef uint8_t[HEAD_BYTES] scratch
    cdef Head head
    if event.flags & NOT_A_MAP:
        return event.record.size
    cdef const uint8_t* end = span_end(event.record)
    cdef Span fields = span_between(read_head(event.record.data, end, &head), end)
    cdef size_t size = put_record_head(scratch, event, changes, head.value) - scratch + fields.size
    size += changes.stamp_key.size + 1 + HASH_CHARS - event.stamp.size
    if changes.message.data != NULL:
        size += put_message_head(scratch, event, changes) - scratch + changes.message_prefix.size
        size += changes.message.size - (span_end(event.text) - event.text_head)
    if changes.sample_rate >= 0:
        size += 1 + span_literal(sample_rate_key(fields)).size + put_float(scratch, 0) - scratch
    return size


cdef size_t write_record(Buffer* out, const Event* event, const Changes* changes) noexcept nogil:
    """Return the size of the record as written."""
    if event.flags & NOT_A_MAP:
        buffer_append(out, event.record)
        return event.record.size
    cdef uint8_t* start = buffer_reserve(out, SLACK + event.record.size + changes.stamp_key.size)
    if start == NULL:
        return 0
    cdef Head head
    cdef const uint8_t* end = span_end(event.record)
    cdef const uint8_t* fields = read_head(event.record.data, end, &head)
    cdef const uint8_t* copied = fields
    cdef bint restamp = event.stamp.size != 0, rewrite = changes.message.data != NULL
    cdef uint8_t* p = put_record_head(start, event, changes, head.value)
    cdef bint append_stamp = not restamp
    while restamp or rewrite:
        if restamp and not (rewrite and event.text_head < event.stamp.data):
            p = put_stamp(put_bytes(p, span_between(copied, event.stamp.data)), event, changes)
            copied, restamp = span_end(event.stamp), False
        else:
            p = put_message(put_bytes(p, span_between(copied, event.text_head)), event, changes)
            copied, rewrite = span_end(event.text), False
    p = put_bytes(p, span_between(copied, end))
    if append_stamp:
        p = put_stamp(p, event, changes)
    if changes.sample_rate >= 0:
        p = put_str(p, span_literal(sample_rate_key(span_between(fields, end))))
        p = put_float(p, changes.sample_rate)
    buffer_advance(out, p)
    return p - start


cdef size_t write_template(Buffer* out, const Event* event, Span template_id, Span text) noexcept nogil:
    """A whole entry, at the event's time. Return the size of its record."""
    cdef uint8_t* p = buffer_reserve(out, SLACK + text.size)
    if p == NULL:
        return 0
    cdef uint8_t* start = put_time(put_array_head(p, 2), event)
    p = put_map_head(start, 3)
    p = put_str(put_str(p, span_literal("linestamp_template")), template_id)
    p = put_uint(put_str(p, span_literal("version")), FORMAT_VERSION)
    p = put_str(put_str(p, span_literal("template")), text)
    buffer_advance(out, p)
    return p - start


cdef inline uint64_t metadata_pairs(const Event* event, Span* pairs) noexcept nogil:
    cdef Span metadata = metadata_of(event)
    cdef Head head
    cdef const uint8_t* first = read_head(metadata.data, span_end(metadata), &head)
    if first == NULL or head.kind != KIND_MAP:
        pairs[0] = span(NULL, 0)
        return 0
    pairs[0] = span_between(first, span_end(metadata))
    return head.value


cdef bint has_metadata(const Event* event) noexcept nogil:
    cdef Span pairs
    return metadata_pairs(event, &pairs) != 0


cdef void write_withheld(Buffer* out, const Event* event, Span tag, const Group* group) noexcept nogil:
    """The attributes of the event's group join its metadata, as the markers stay behind."""
    cdef Span pairs, attributes = group.attributes if group != NULL else span(NULL, 0)
    cdef uint64_t count = metadata_pairs(event, &pairs) + (attributes.size != 0)
    cdef uint8_t* p = buffer_reserve(
        out, SLACK + tag.size + event.service.size + pairs.size + attributes.size + event.record.size
    )
    if p == NULL:
        return
    p = put_str(put_int(put_array_head(p, 7), event.time_ns), tag)
    p = put_uint(put_str(put_uint(p, event.hash), event.service), event.severity)
    p = put_bytes(put_map_head(p, count), pairs) if count else put_byte(p, NIL)
    if attributes.size:
        p = put_bytes(put_str(p, span_literal("linestamp_group")), attributes)
    buffer_advance(out, put_bytes(p, event.record))
