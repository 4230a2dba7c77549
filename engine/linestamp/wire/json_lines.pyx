"""Forward entries in, JSON lines out."""

from libc.stdint cimport int64_t, uint8_t

from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_append, buffer_byte, buffer_bytes, buffer_free, buffer_init,
    buffer_literal, buffer_reserve, buffer_span,
)
from linestamp.codec.clock cimport NANOS, put_digits
from linestamp.codec.decimal cimport DECIMAL_BYTES, put_decimal
from linestamp.codec.entry cimport NO_MARKER, Entry, read_entry_head
from linestamp.codec.json_out cimport write_json, write_json_string
from linestamp.codec.msgpack cimport KIND_MAP, Head, put_byte, read_head, skip_values
from linestamp.codec.span cimport Span, span_end, span_of


cdef void write_date(Buffer* out, int64_t time_ns) noexcept nogil:
    buffer_literal(out, '"date":')
    if time_ns < 0:
        buffer_byte(out, c"-")
        time_ns = -time_ns
    cdef uint8_t* p = buffer_reserve(out, DECIMAL_BYTES)
    if p != NULL:
        p = put_digits(put_byte(put_decimal(p, time_ns // NANOS), c"."), time_ns % NANOS, 9)
        buffer_advance(out, put_byte(p, c","))


cdef const uint8_t* write_line(
    Buffer* out, const uint8_t* p, const uint8_t* end, Span tag_field, bint dated
) noexcept nogil:
    cdef Entry entry
    cdef Head record
    p = read_entry_head(p, end, &entry)
    if p == NULL or read_head(p, end, &record) == NULL:
        return NULL
    if entry.marker != NO_MARKER:
        return skip_values(p, end, 1)
    buffer_byte(out, c"{")
    if dated:
        write_date(out, entry.time_ns)
    buffer_append(out, tag_field)
    if record.kind != KIND_MAP:
        buffer_literal(out, '"record":')
        p = write_json(out, p, end)
        buffer_literal(out, "}\n")
        return p
    if out.failed:
        return NULL
    # The record's opening brace lands on the last byte so far, which is then put back.
    out.size -= 1
    cdef size_t seam = out.size
    cdef uint8_t last = out.data[seam]
    p = write_json(out, p, end)
    if p != NULL and record.value == 0 and last == c",":
        out.size = seam
        buffer_byte(out, c"}")
    else:
        out.data[seam] = last
    buffer_byte(out, c"\n")
    return p


def entries_to_json(tag, entries, *, bint dated=True):
    """A line for each record, with `date` (epoch seconds) and `tag` ahead of its fields, where asked for."""
    cdef Span source = span_of(entries)
    cdef const uint8_t* p = source.data
    cdef Buffer out, tag_field
    buffer_init(&out)
    buffer_init(&tag_field)
    try:
        if tag is not None:
            buffer_literal(&tag_field, '"tag":')
            write_json_string(&tag_field, span_of(tag), span_end(span_of(tag)))
            buffer_byte(&tag_field, c",")
        with nogil:
            buffer_reserve(&out, source.size + source.size // 2)
            while p != NULL and p < span_end(source):
                p = write_line(&out, p, span_end(source), buffer_span(&tag_field), dated)
        lines = buffer_bytes(&out)
        if p == NULL and source.size:
            raise ValueError("malformed Forward entry")
        return lines
    finally:
        buffer_free(&out)
        buffer_free(&tag_field)
