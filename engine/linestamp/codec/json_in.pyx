"""JSON to msgpack. Strings keep their bytes, UTF-8 or not, and repeated keys are all kept."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memmove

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


# `out` has room for the worst case, so nothing below checks for it.
cdef struct Parser:
    const uint8_t* p
    const uint8_t* end
    uint8_t* out
    int depth_left
    bint markers


cdef inline int peek(Parser* parser) noexcept nogil:
    """The next byte that is not white space, or -1."""
    while parser.p < parser.end:
        if parser.p[0] > 0x20 or parser.p[0] not in b" \t\r\n":
            return parser.p[0]
        parser.p += 1
    return -1


cdef inline bint take(Parser* parser, uint8_t byte) noexcept nogil:
    if peek(parser) != byte:
        return False
    parser.p += 1
    return True


cdef inline uint8_t* rehead(uint8_t* start, Span body, const uint8_t* head, size_t head_size) noexcept nogil:
    """Lay `head` and then `body` at `start`."""
    if start + head_size != body.data:
        memmove(start + head_size, body.data, body.size)
    memcpy(start, head, head_size)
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


cdef inline bint read_string(Parser* parser) noexcept nogil:
    """After the opening quote."""
    cdef const uint8_t* p = parser.p
    cdef const uint8_t* end = parser.end
    cdef uint8_t* body = parser.out + 1
    cdef uint8_t* q = body
    cdef uint8_t[HEAD_BYTES] head
    cdef Block block
    cdef uint32_t stops
    cdef int code
    while True:
        block = block_load(p) if end - p >= 16 else block_load_partial(p, end - p)
        block_store(q, block)
        stops = block_mask(block_or(block_eq(block, c'"'), block_eq(block, c"\\")))
        if stops == 0:
            if end - p <= 16:
                return False
            p += 16
            q += 16
            continue
        p += lowest_bit(stops)
        q += lowest_bit(stops)
        if p[0] == c'"':
            break
        code = read_escape(&p, end)
        if code < 0:
            return False
        q = put_utf8(q, code)
    parser.p = p + 1
    if q - body < 32:
        put_str_head(parser.out, q - body)
        parser.out = q
    else:
        parser.out = rehead(parser.out, span_between(body, q), head, put_str_head(head, q - body) - head)
    return True


cdef bint undo_marker(Parser* parser, uint8_t* start) noexcept nogil:
    """Turn the one-pair map at `start` into the value that it stands for, if it is a marker."""
    cdef Head key, value
    cdef uint8_t[HEAD_BYTES] head
    cdef uint8_t* head_end = head
    cdef const uint8_t* p = read_head(start + 1, parser.out, &key)
    cdef JsonMarker marker = marker_of(head_span(&key))
    cdef Span body
    if marker == NOT_A_MARKER:
        return True
    p = read_head(p, parser.out, &value)
    if marker == MARKER_MAP:
        if value.kind != KIND_ARRAY or value.value % 2:
            return False
        body = span_between(p, parser.out)
        head_end = put_map_head(head, value.value // 2)
    else:
        p = put_unbase64(<uint8_t*>value.payload, head_span(&value)) if value.kind == KIND_STR else NULL
        if p == NULL or (marker == MARKER_PACKED and skip_values(value.payload, p, 1) != p):
            return False
        body = span_between(value.payload, p)
        if marker == MARKER_BINARY:
            head_end = put_bin_head(head, body.size)
        elif marker != MARKER_PACKED:
            head_end = put_str_head(head, body.size)
    parser.out = rehead(start, body, head, head_end - head)
    return True


cdef bint read_container(Parser* parser, bint is_map) noexcept nogil:
    """After the opening bracket."""
    cdef uint8_t closer = c"}" if is_map else c"]"
    cdef uint8_t* start = parser.out
    cdef uint8_t[HEAD_BYTES] head
    cdef size_t count = 0
    if parser.depth_left == 0:
        return False
    parser.depth_left -= 1
    parser.out += 1
    while not take(parser, closer):
        if count and not take(parser, c","):
            return False
        if is_map and not (take(parser, c'"') and read_string(parser) and take(parser, c":")):
            return False
        if not read_value(parser):
            return False
        count += 1
    parser.depth_left += 1
    cdef uint8_t* head_end = put_map_head(head, count) if is_map else put_array_head(head, count)
    parser.out = rehead(start, span_between(start + 1, parser.out), head, head_end - head)
    return undo_marker(parser, start) if parser.markers and is_map and count == 1 else True


cdef inline bint read_word(Parser* parser, const char* word, uint8_t code) noexcept nogil:
    if not span_starts(span_between(parser.p, parser.end), span_literal(word)):
        return False
    parser.p += span_literal(word).size
    parser.out = put_byte(parser.out, code)
    return True


cdef bint read_scalar(Parser* parser) noexcept nogil:
    cdef Head number
    cdef const uint8_t* after = parse_number(parser.p, parser.end, &number)
    if after == NULL:
        return read_word(parser, "null", 0xC0) or read_word(parser, "true", 0xC3) or read_word(
            parser, "false", 0xC2
        )
    parser.p = after
    if number.kind == KIND_UINT:
        parser.out = put_uint(parser.out, number.value)
    elif number.kind == KIND_FLOAT:
        parser.out = put_float(parser.out, number.real)
    elif number.kind == KIND_STR:
        parser.out = put_str(parser.out, head_span(&number))
    else:
        parser.out = put_int(parser.out, number.value)
    return True


cdef inline bint read_value(Parser* parser) noexcept nogil:
    cdef int first = peek(parser)
    if first == c'"':
        parser.p += 1
        return read_string(parser)
    if first == c"{" or first == c"[":
        parser.p += 1
        return read_container(parser, first == c"{")
    return read_scalar(parser)


cdef const uint8_t* read_json(Buffer* out, const uint8_t* p, const uint8_t* end, bint markers) noexcept nogil:
    # The worst growth is a three-byte float, which takes nine.
    cdef Parser parser = Parser(p, end, buffer_reserve(out, 3 * (end - p) + 32), DEEPEST_FOREIGN, markers)
    if markers:
        parser.depth_left = DEEPEST_OWN
    if parser.out == NULL or not read_value(&parser):
        return NULL
    buffer_advance(out, parser.out)
    peek(&parser)
    return parser.p


cdef bint read_json_object(Buffer* out, Span text, bint markers) noexcept nogil:
    cdef size_t before = out.size
    cdef Parser start = Parser(text.data, span_end(text), NULL, 0, markers)
    if peek(&start) == c"{" and read_json(out, start.p, start.end, markers) == start.end:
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
