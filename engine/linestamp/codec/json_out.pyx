"""msgpack to JSON, with nothing lost: see `markers.pxd`. The output is always valid UTF-8."""

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.codec.base64 cimport base64_size, put_base64
from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_byte, buffer_bytes, buffer_free, buffer_init, buffer_literal,
    buffer_reserve,
)
from linestamp.codec.decimal cimport DECIMAL_BYTES, put_number
from linestamp.codec.markers cimport (
    MARKER_BINARY, MARKER_PACKED, MARKER_TEXT, NOT_A_MARKER, JsonMarker, marker_key, marker_of,
)
from linestamp.codec.msgpack cimport (
    KIND_ARRAY, KIND_BIN, KIND_BOOL, KIND_EXT, KIND_FLOAT, KIND_MAP, KIND_NIL, KIND_STR, Head, child_count,
    head_span, put_byte, put_bytes, read_head, skip_values,
)
from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_load, block_mask, block_or, block_store, lowest_bit,
)
from linestamp.codec.span cimport Span, span_between, span_end, span_literal, span_of
from linestamp.codec.utf8 cimport is_utf8, utf8_width

cdef enum:
    DEEPEST = 100  # what nests deeper is kept as a `$msgpack` marker
    STEP = 32


cdef void write_marker(Buffer* out, JsonMarker marker, Span raw) noexcept nogil:
    cdef uint8_t* p = buffer_reserve(out, base64_size(raw.size) + 20)
    if p != NULL:
        p = put_bytes(put_bytes(p, span_literal('{"')), span_literal(marker_key(marker)))
        p = put_base64(put_bytes(p, span_literal('":"')), raw)
        buffer_advance(out, put_bytes(p, span_literal('"}')))


cdef inline uint8_t* put_escape(uint8_t* out, uint8_t byte) noexcept nogil:
    out = put_byte(out, c"\\")
    if byte >= 0x20:
        return put_byte(out, byte)
    if byte in b"\n\t\r":
        return put_byte(out, c"n" if byte == c"\n" else c"t" if byte == c"\t" else c"r")
    out = put_byte(put_bytes(out, span_literal("u00")), c"0" + (byte >> 4))
    return put_byte(out, (<const char*>"0123456789abcdef")[byte & 15])


cdef inline uint32_t special_lanes(Block block) noexcept nogil:
    """Quotes, backslashes, control bytes, and bytes beyond ASCII, which bring their top bit with them."""
    cdef Block marks = block_or(block_eq(block, c'"'), block_eq(block, c"\\"))
    return block_mask(block_or(block_or(marks, block_between(block, 0, 0x1F)), block))


cdef inline void copy_step(uint8_t* out, const uint8_t* p) noexcept nogil:
    block_store(out, block_load(p))
    block_store(out + 16, block_load(p + 16))


cdef inline bint write_quoted(Buffer* out, Span text, const uint8_t* readable_end) noexcept nogil:
    """False, with nothing written, if `text` is not UTF-8."""
    cdef const uint8_t* p = text.data
    cdef uint8_t* q = buffer_reserve(out, 6 * text.size + 3 * STEP)
    cdef uint8_t[4 * STEP] padded
    cdef uint64_t special
    cdef size_t left = text.size, step, at, width
    if q == NULL:
        return True
    q = put_byte(q, c'"')
    while left:
        if readable_end - p < 2 * STEP:
            memset(padded, 0, sizeof(padded))
            p, readable_end = <uint8_t*>memcpy(padded, p, left), padded + sizeof(padded)
        step = min(left, <size_t>STEP)
        special = special_lanes(block_load(p)) | special_lanes(block_load(p + 16)) << 16
        special &= (1ULL << step) - 1
        copy_step(q, p)
        # Each escape shifts `q`, so that `q[at]` stays the place of `p[at]`.
        while special:
            at = lowest_bit(special)
            if p[at] < 0x80:
                q = put_escape(q + at, p[at]) - (at + 1)
                copy_step(q + at + 1, p + at + 1)
                special &= special - 1
                continue
            width = utf8_width(p + at, p + left)
            if width == 0:
                return False
            if at + width > step:
                step = at + width
                memcpy(q + at, p + at, 4)
            special &= ~0ULL << (at + width)
        p += step
        q += step
        left -= step
    buffer_advance(out, put_byte(q, c'"'))
    return True


cdef void write_json_string(Buffer* out, Span text, const uint8_t* readable_end) noexcept nogil:
    if not write_quoted(out, text, readable_end):
        write_marker(out, MARKER_TEXT, text)


cdef bint has_plain_keys(const uint8_t* p, const uint8_t* end, uint64_t pairs) noexcept nogil:
    cdef Head key
    cdef uint64_t pair
    for pair in range(pairs):
        p = read_head(p, end, &key)
        if p == NULL or key.kind != KIND_STR or not is_utf8(head_span(&key)):
            return False
        if pair == 0 and marker_of(head_span(&key)) != NOT_A_MARKER:
            return False
        p = skip_values(p, end, 1)
        if p == NULL:
            return False
    return True


cdef const uint8_t* write_member(
    Buffer* out, const uint8_t* p, const uint8_t* end, bint is_first, int depth, bint careful
) noexcept nogil:
    cdef Head key
    p = read_head(p, end, &key)
    if p == NULL or key.kind != KIND_STR:
        return NULL
    if not is_first:
        buffer_byte(out, c",")
    elif marker_of(head_span(&key)) != NOT_A_MARKER:
        return NULL
    if not write_quoted(out, head_span(&key), end):
        return NULL
    buffer_byte(out, c":")
    return write_value(out, p, end, depth, careful)


cdef const uint8_t* write_object(
    Buffer* out, const uint8_t* p, const uint8_t* end, uint64_t pairs, int depth, bint careful
) noexcept nogil:
    cdef uint64_t pair
    buffer_byte(out, c"{")
    for pair in range(pairs):
        p = write_member(out, p, end, pair == 0, depth, careful)
        if p == NULL:
            return NULL
    buffer_byte(out, c"}")
    return p


cdef const uint8_t* write_array(
    Buffer* out, const uint8_t* p, const uint8_t* end, uint64_t count, int depth, bint careful
) noexcept nogil:
    cdef uint64_t item
    buffer_byte(out, c"[")
    for item in range(count):
        if item:
            buffer_byte(out, c",")
        p = write_value(out, p, end, depth, careful)
        if p == NULL:
            return NULL
    buffer_byte(out, c"]")
    return p


cdef const uint8_t* write_value(
    Buffer* out, const uint8_t* start, const uint8_t* end, int depth, bint careful
) noexcept nogil:
    cdef Head head
    cdef uint8_t* digits
    cdef const uint8_t* p = read_head(start, end, &head)
    if p == NULL:
        return NULL
    if head.kind == KIND_STR:
        if not write_quoted(out, head_span(&head), end):
            write_marker(out, MARKER_TEXT, head_span(&head))
    elif depth > DEEPEST or head.kind == KIND_EXT or (head.kind == KIND_FLOAT and not isfinite(head.real)):
        p = skip_values(start, end, 1)
        if p != NULL:
            write_marker(out, MARKER_PACKED, span_between(start, p))
    elif head.kind == KIND_MAP:
        if not careful or has_plain_keys(p, end, head.value):
            return write_object(out, p, end, head.value, depth + 1, careful)
        buffer_literal(out, '{"$map":')
        p = write_array(out, p, end, child_count(&head), depth + 2, careful)
        buffer_byte(out, c"}")
    elif head.kind == KIND_ARRAY:
        return write_array(out, p, end, head.value, depth + 1, careful)
    elif head.kind == KIND_BIN:
        write_marker(out, MARKER_BINARY, head_span(&head))
    elif head.kind == KIND_NIL:
        buffer_literal(out, "null")
    elif head.kind == KIND_BOOL:
        buffer_literal(out, <const char*>"true" if head.value else <const char*>"false")
    else:
        digits = buffer_reserve(out, DECIMAL_BYTES)
        if digits != NULL:
            buffer_advance(out, put_number(digits, &head))
    return p


cdef const uint8_t* write_json(Buffer* out, const uint8_t* p, const uint8_t* end) noexcept nogil:
    # Odd keys are rare, so only a second attempt pays to look for them ahead.
    cdef size_t before = out.size
    cdef const uint8_t* after = write_value(out, p, end, 0, False)
    if after == NULL:
        out.size = before
        after = write_value(out, p, end, 0, True)
    if after == NULL:
        out.size = before
    return after


cdef const uint8_t* write_json_member(
    Buffer* out, const uint8_t* p, const uint8_t* end, bint is_first
) noexcept nogil:
    return write_member(out, p, end, is_first, 1, False)


def to_json(packed, /):
    cdef Span value = span_of(packed)
    cdef Buffer out
    buffer_init(&out)
    try:
        if value.size == 0 or write_json(&out, value.data, span_end(value)) != span_end(value):
            raise ValueError("not one whole msgpack value")
        return buffer_bytes(&out)
    finally:
        buffer_free(&out)
