"""JSON to msgpack. Strings keep their bytes, UTF-8 or not, and repeated keys are all kept."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memmove

from linestamp.codec.base64 cimport put_unbase64
from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_bytes, buffer_check, buffer_free, buffer_init, buffer_reserve,
)
from linestamp.codec.decimal cimport parse_number
from linestamp.codec.markers cimport (
    MARKER_BINARY, MARKER_MAP, MARKER_PACKED, NOT_A_MARKER, JsonMarker, marker_of,
)
from linestamp.codec.msgpack cimport (
    HEAD_BYTES, KIND_ARRAY, KIND_FLOAT, KIND_STR, KIND_UINT, Head, head_span, put_array_head, put_bin_head,
    put_byte, put_float, put_int, put_map_head, put_str, put_str_head, put_uint, read_head, skip_values,
)
from linestamp.codec.simd cimport (
    Block, block_eq, block_load, block_load_partial, block_mask, block_or, block_store, lowest_bit,
)
from linestamp.codec.span cimport Span, span_between, span_end, span_literal, span_of, span_starts
from linestamp.codec.utf8 cimport put_utf8

cdef enum:
    DEEPEST_FOREIGN = 24  # with a frame around it, still within what Fluent Bit unpacks
    DEEPEST_OWN = 128


# Passed and returned by value, which keeps it in registers. `out` has room for the worst case, so nothing
# below checks for that. `p` is NULL after a fault.
cdef struct Cursor:
    const uint8_t* p
    uint8_t* out


cdef struct Source:
    const uint8_t* end
    int depth_left
    bint markers


cdef inline int peek(const uint8_t** p, const uint8_t* end) noexcept nogil:
    """Move to the next byte that is not white space, and return it or -1."""
    while p[0] < end:
        if p[0][0] > 0x20 or p[0][0] not in b" \t\r\n":
            return p[0][0]
        p[0] += 1
    return -1


cdef inline bint take(const uint8_t** p, const uint8_t* end, uint8_t byte) noexcept nogil:
    if (p[0] == end or p[0][0] != byte) and peek(p, end) != byte:
        return False
    p[0] += 1
    return True


cdef inline uint8_t* rehead(uint8_t* start, Span body, const uint8_t* head, size_t head_size) noexcept nogil:
    """Lay `head` and then `body` at `start`."""
    cdef size_t place
    if start + head_size != body.data:
        memmove(start + head_size, body.data, body.size)
    for place in range(head_size):
        start[place] = head[place]
    return start + head_size + body.size


cdef inline int read_unit(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """The value of a `u` escape, or -1."""
    cdef int unit = 0, place
    if end - p < 6 or p[0] != c"\\" or p[1] != c"u":
        return -1
    for place in range(2, 6):
        if c"0" <= p[place] <= c"9":
            unit = unit * 16 + p[place] - c"0"
        elif c"a" <= p[place] | 0x20 <= c"f":
            unit = unit * 16 + (p[place] | 0x20) - c"a" + 10
        else:
            return -1
    return unit


cdef inline int read_escape(const uint8_t** at, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* p = at[0]
    cdef int high, low
    if end - p < 2:
        return -1
    at[0] = p + 2
    if p[1] in b'"\\/':
        return p[1]
    if p[1] in b"ntr":
        return c"\n" if p[1] == c"n" else c"\t" if p[1] == c"t" else c"\r"
    if p[1] in b"bf":
        return c"\b" if p[1] == c"b" else c"\f"
    high = read_unit(p, end)
    if high < 0:
        return -1
    low = read_unit(p + 6, end) if 0xD800 <= high < 0xDC00 else -1
    if 0xDC00 <= low < 0xE000:
        at[0] = p + 12
        return 0x10000 + ((high - 0xD800) << 10) + low - 0xDC00
    at[0] = p + 6
    return high


cdef inline uint32_t copy_block(uint8_t* out, Block block) noexcept nogil:
    """Return a bit for each quote or backslash."""
    block_store(out, block)
    return block_mask(block_or(block_eq(block, c'"'), block_eq(block, c"\\")))


cdef Cursor read_any_string(const uint8_t* p, const uint8_t* end, uint8_t* out) noexcept nogil:
    cdef uint8_t* body = out + 2  # most that come here have a head of that size
    cdef uint8_t* q = body
    cdef const uint8_t* plain_from = p
    cdef uint8_t[HEAD_BYTES] head
    cdef uint32_t stops
    cdef int code
    while True:
        stops = 0
        while end - p >= 16:
            stops = copy_block(q, block_load(p))
            if stops:
                break
            p += 16
            q += 16
        if not stops and end - plain_from >= 16:  # step back, so that the last block is a whole one
            p, q = end - 16, q + (end - p) - 16
            stops = copy_block(q, block_load(p))
        elif not stops:
            stops = copy_block(q, block_load_partial(p, end - p))
        if not stops:
            return Cursor(NULL, NULL)
        p += lowest_bit(stops)
        q += lowest_bit(stops)
        if p[0] == c'"':
            out = rehead(out, span_between(body, q), head, put_str_head(head, q - body) - head)
            return Cursor(p + 1, out)
        plain_from = p
        code = read_escape(&plain_from, end)
        if code < 0:
            return Cursor(NULL, NULL)
        p, q = plain_from, put_utf8(q, code)


cdef inline Cursor read_string(const uint8_t* p, const uint8_t* end, uint8_t* out) noexcept nogil:
    """After the opening quote."""
    cdef uint64_t stops
    cdef size_t size
    if end - p >= 32:
        stops = copy_block(out + 1, block_load(p))
        size = lowest_bit(stops or copy_block(out + 17, block_load(p + 16)) << 16 | 1ULL << 32)
        if size < 32 and p[size] == c'"':
            return Cursor(p + size + 1, put_str_head(out, size) + size)
    return read_any_string(p, end, out)


cdef uint8_t* undo_marker(uint8_t* start, uint8_t* end) noexcept nogil:
    """Turn a one-pair map into the value that it stands for, if it is a marker. Return its end, or NULL."""
    cdef Head key, value
    cdef uint8_t[HEAD_BYTES] head
    cdef uint8_t* head_end = head
    cdef const uint8_t* p = read_head(start + 1, end, &key)
    cdef JsonMarker marker = marker_of(head_span(&key))
    cdef Span body
    if marker == NOT_A_MARKER:
        return end
    p = read_head(p, end, &value)
    if marker == MARKER_MAP:
        if value.kind != KIND_ARRAY or value.value % 2:
            return NULL
        body = span_between(p, end)
        head_end = put_map_head(head, value.value // 2)
    else:
        p = put_unbase64(<uint8_t*>value.payload, head_span(&value)) if value.kind == KIND_STR else NULL
        if p == NULL or (marker == MARKER_PACKED and skip_values(value.payload, p, 1) != p):
            return NULL
        body = span_between(value.payload, p)
        if marker == MARKER_BINARY:
            head_end = put_bin_head(head, body.size)
        elif marker != MARKER_PACKED:
            head_end = put_str_head(head, body.size)
    return rehead(start, body, head, head_end - head)


cdef Cursor read_container(Source* source, const uint8_t* p, uint8_t* start, bint is_map) noexcept nogil:
    """After the opening bracket."""
    cdef const uint8_t* end = source.end
    cdef uint8_t closer = c"}" if is_map else c"]"
    cdef Cursor at = Cursor(p, start + 1)
    cdef uint8_t[HEAD_BYTES] head
    cdef size_t count = 0
    if source.depth_left == 0:
        return Cursor(NULL, NULL)
    source.depth_left -= 1
    while take(&at.p, end, c",") if count else peek(&at.p, end) != closer:
        if is_map:
            at = read_string(at.p, end, at.out) if take(&at.p, end, c'"') else Cursor(NULL, NULL)
            if at.p == NULL or not take(&at.p, end, c":"):
                return Cursor(NULL, NULL)
        at = read_value(source, at.p, end, at.out)
        if at.p == NULL:
            return at
        count += 1
    if not take(&at.p, end, closer):
        return Cursor(NULL, NULL)
    source.depth_left += 1
    cdef uint8_t* head_end = put_map_head(head, count) if is_map else put_array_head(head, count)
    at.out = rehead(start, span_between(start + 1, at.out), head, head_end - head)
    if source.markers and is_map and count == 1:
        at.out = undo_marker(start, at.out)
    return at if at.out != NULL else Cursor(NULL, NULL)


cdef inline Cursor read_word(Span text, uint8_t* out, const char* word, uint8_t code) noexcept nogil:
    if not span_starts(text, span_literal(word)):
        return Cursor(NULL, NULL)
    return Cursor(text.data + span_literal(word).size, put_byte(out, code))


cdef Cursor read_scalar(Span text, uint8_t* out, int first) noexcept nogil:
    cdef Head number
    if first == c"n":
        return read_word(text, out, "null", 0xC0)
    if first == c"t":
        return read_word(text, out, "true", 0xC3)
    if first == c"f":
        return read_word(text, out, "false", 0xC2)
    cdef const uint8_t* after = parse_number(text.data, span_end(text), &number)
    if after == NULL:
        return Cursor(NULL, NULL)
    if number.kind == KIND_UINT:
        return Cursor(after, put_uint(out, number.value))
    if number.kind == KIND_FLOAT:
        return Cursor(after, put_float(out, number.real))
    if number.kind == KIND_STR:
        return Cursor(after, put_str(out, head_span(&number)))
    return Cursor(after, put_int(out, number.value))


cdef inline Cursor read_value(
    Source* source, const uint8_t* p, const uint8_t* end, uint8_t* out
) noexcept nogil:
    cdef int first = peek(&p, end)
    if first == c'"':
        return read_string(p + 1, end, out)
    if first == c"{" or first == c"[":
        return read_container(source, p + 1, out, first == c"{")
    return read_scalar(span_between(p, end), out, first)


cdef const uint8_t* read_json(Buffer* out, const uint8_t* p, const uint8_t* end, bint markers) noexcept nogil:
    cdef Source source = Source(end, DEEPEST_OWN if markers else DEEPEST_FOREIGN, markers)
    # The worst growth is a three-byte float, which takes nine.
    cdef Cursor at = Cursor(p, buffer_reserve(out, 3 * (end - p) + 32))
    if at.out == NULL:
        return NULL
    at = read_value(&source, p, end, at.out)
    if at.p != NULL:
        buffer_advance(out, at.out)
        peek(&at.p, end)
    return at.p


cdef bint read_json_object(Buffer* out, Span text, bint markers) noexcept nogil:
    cdef size_t before = out.size
    cdef const uint8_t* p = text.data
    if peek(&p, span_end(text)) == c"{" and read_json(out, p, span_end(text), markers) == span_end(text):
        return True
    out.size = before
    return False


def from_json(text, /, *, bint markers=False):
    cdef Span source = span_of(text)
    cdef Buffer out
    buffer_init(&out)
    try:
        if read_json(&out, source.data, span_end(source), markers) != span_end(source):
            buffer_check(&out)
            raise ValueError("not one whole JSON value")
        return buffer_bytes(&out)
    finally:
        buffer_free(&out)
