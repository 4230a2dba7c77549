"""Read and write msgpack in place. Readers return the position after what they read, or NULL."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from linestamp.codec.buffer cimport Buffer, buffer_advance, buffer_reserve
from linestamp.codec.simd cimport load32, load64, swap32, swap64
from linestamp.codec.span cimport Span, span


cdef enum Kind:
    KIND_NIL
    KIND_BOOL
    KIND_UINT
    KIND_NEGATIVE
    KIND_FLOAT
    KIND_STR
    KIND_BIN
    KIND_EXT
    KIND_ARRAY
    KIND_MAP
    KIND_TRUNCATED
    KIND_INVALID


cdef enum:
    HEAD_BYTES = 9  # the most that a `put_*` writes, a payload aside


cdef struct Head:
    Kind kind
    uint64_t value  # the bool, the integer (two's complement), the payload's size, or the item count
    double real
    const uint8_t* payload  # of a str, bin or ext
    int8_t ext_type


cdef inline uint64_t big_endian(const uint8_t* p, size_t width) noexcept nogil:
    if width == 1:
        return p[0]
    if width == 2:
        return p[0] << 8 | p[1]
    if width == 4:
        return swap32(load32(p))
    return swap64(load64(p))


cdef inline const uint8_t* truncated(Head* head) noexcept nogil:
    head.kind = KIND_TRUNCATED
    return NULL


cdef inline const uint8_t* read_payload(const uint8_t* p, const uint8_t* end, Head* head) noexcept nogil:
    if head.value > <uint64_t>(end - p):
        return truncated(head)
    head.payload = p
    return p + head.value


# Out of line, which leaves `read_head` small enough to be inlined everywhere.
cdef const uint8_t* read_rare_head(
    uint8_t code, const uint8_t* p, const uint8_t* end, Head* head
) noexcept nogil


cdef inline const uint8_t* read_head(const uint8_t* p, const uint8_t* end, Head* head) noexcept nogil:
    """Read a whole scalar, or the header of a container. After NULL, `head.kind` says why."""
    if p >= end:
        return truncated(head)
    cdef uint8_t code = p[0]
    if code & 0xE0 == 0xA0:
        head.kind, head.value = KIND_STR, code & 0x1F
        return read_payload(p + 1, end, head)
    if code == 0xD9 and end - p >= 2:
        head.kind, head.value = KIND_STR, p[1]
        return read_payload(p + 2, end, head)
    if code < 0x80:
        head.kind, head.value = KIND_UINT, code
    elif code < 0xA0:
        head.kind, head.value = KIND_ARRAY if code & 0x10 else KIND_MAP, code & 0x0F
    else:
        return read_rare_head(code, p + 1, end, head)
    return p + 1


cdef inline Span head_span(const Head* head) noexcept nogil:
    return span(head.payload, head.value)


cdef inline bint is_text(const Head* head) noexcept nogil:
    return head.kind == KIND_STR or head.kind == KIND_BIN


cdef inline uint64_t child_count(const Head* head) noexcept nogil:
    """How many values follow this head as its contents."""
    if head.kind == KIND_MAP:
        return head.value * 2
    return head.value if head.kind == KIND_ARRAY else 0


cdef inline const uint8_t* skip_values(const uint8_t* p, const uint8_t* end, uint64_t count) noexcept nogil:
    """Linear in the bytes, with no recursion, at any depth."""
    cdef Head head
    while count:
        p = read_head(p, end, &head)
        if p == NULL:
            return NULL
        count += child_count(&head) - 1
    return p


cdef inline uint8_t* put_field(uint8_t* out, uint8_t code, uint64_t value, size_t width) noexcept nogil:
    cdef uint64_t swapped = swap64(value << (64 - 8 * width))
    out[0] = code
    memcpy(out + 1, &swapped, width)
    return out + 1 + width


cdef inline uint8_t* put_byte(uint8_t* out, uint8_t byte) noexcept nogil:
    out[0] = byte
    return out + 1


cdef inline uint8_t* put_uint(uint8_t* out, uint64_t value) noexcept nogil:
    if value < 0x80:
        return put_byte(out, value)
    if value <= 0xFF:
        return put_field(out, 0xCC, value, 1)
    if value <= 0xFFFF:
        return put_field(out, 0xCD, value, 2)
    if value >> 32 == 0:
        return put_field(out, 0xCE, value, 4)
    return put_field(out, 0xCF, value, 8)


cdef inline uint8_t* put_int(uint8_t* out, int64_t value) noexcept nogil:
    if value >= 0:
        return put_uint(out, value)
    if value >= -32:
        return put_byte(out, <uint8_t>value)
    if value == <int32_t>value:
        return put_field(out, 0xD2, value, 4)
    return put_field(out, 0xD3, value, 8)


cdef inline uint8_t* put_float(uint8_t* out, double value) noexcept nogil:
    return put_field(out, 0xCB, load64(<const uint8_t*>&value), 8)


cdef inline uint8_t* put_size(uint8_t* out, uint8_t code8, size_t size) noexcept nogil:
    """A header from a family whose codes for 8, 16 and 32 bits follow one another."""
    if size <= 0xFF:
        return put_field(out, code8, size, 1)
    if size <= 0xFFFF:
        return put_field(out, code8 + 1, size, 2)
    return put_field(out, code8 + 2, size, 4)


cdef inline uint8_t* put_str_head(uint8_t* out, size_t size) noexcept nogil:
    return put_byte(out, 0xA0 | size) if size < 32 else put_size(out, 0xD9, size)


cdef inline uint8_t* put_bin_head(uint8_t* out, size_t size) noexcept nogil:
    return put_size(out, 0xC4, size)


cdef inline uint8_t* put_array_head(uint8_t* out, size_t count) noexcept nogil:
    if count < 16:
        return put_byte(out, 0x90 | count)
    return put_field(out, 0xDC, count, 2) if count <= 0xFFFF else put_field(out, 0xDD, count, 4)


cdef inline uint8_t* put_map_head(uint8_t* out, size_t count) noexcept nogil:
    if count < 16:
        return put_byte(out, 0x80 | count)
    return put_field(out, 0xDE, count, 2) if count <= 0xFFFF else put_field(out, 0xDF, count, 4)


cdef inline uint8_t* put_bytes(uint8_t* out, Span text) noexcept nogil:
    if text.size:
        memcpy(out, text.data, text.size)
    return out + text.size


cdef inline uint8_t* put_str(uint8_t* out, Span text) noexcept nogil:
    return put_bytes(put_str_head(out, text.size), text)


cdef inline void write_str(Buffer* buffer, Span text) noexcept nogil:
    cdef uint8_t* out = buffer_reserve(buffer, HEAD_BYTES + text.size)
    if out != NULL:
        buffer_advance(buffer, put_str(out, text))
