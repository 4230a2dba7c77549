"""The rarer msgpack heads. See msgpack.pxd."""

from libc.stdint cimport int16_t, uint32_t


cdef inline const uint8_t* read_field(
    const uint8_t* p, const uint8_t* end, Head* head, Kind kind, size_t width
) noexcept nogil:
    if width > <size_t>(end - p):
        return truncated(head)
    head.kind = kind
    head.value = big_endian(p, width)
    return p + width


cdef inline const uint8_t* read_number(
    uint8_t code, const uint8_t* p, const uint8_t* end, Head* head
) noexcept nogil:
    cdef float single
    cdef uint32_t bits
    p = read_field(p, end, head, KIND_UINT, 1 << (code & 3))
    if p == NULL:
        return NULL
    if code == 0xCA:
        bits = <uint32_t>head.value
        memcpy(&single, &bits, 4)
        head.kind, head.real = KIND_FLOAT, single
    elif code == 0xCB:
        memcpy(&head.real, &head.value, 8)
        head.kind = KIND_FLOAT
    elif code >= 0xD0:
        if code == 0xD0:
            head.value = <int8_t>head.value
        elif code == 0xD1:
            head.value = <int16_t>head.value
        elif code == 0xD2:
            head.value = <int32_t>head.value
        if <int64_t>head.value < 0:
            head.kind = KIND_NEGATIVE
    return p


cdef const uint8_t* read_rare_head(
    uint8_t code, const uint8_t* p, const uint8_t* end, Head* head
) noexcept nogil:
    if 0xCA <= code <= 0xD3:
        return read_number(code, p, end, head)
    if 0xDC <= code <= 0xDF:
        return read_field(p, end, head, KIND_MAP if code & 2 else KIND_ARRAY, 4 if code & 1 else 2)
    if code >= 0xE0:
        head.kind, head.value = KIND_NEGATIVE, <int8_t>code
        return p
    if code == 0xC1:
        head.kind = KIND_INVALID
        return NULL
    if code <= 0xC3:
        head.kind, head.value = KIND_NIL if code == 0xC0 else KIND_BOOL, code & 1
        return p
    if code >= 0xD9:
        p = read_field(p, end, head, KIND_STR, 1 << (code - 0xD9))
    elif code <= 0xC6:
        p = read_field(p, end, head, KIND_BIN, 1 << (code - 0xC4))
    else:
        if code >= 0xD4:
            head.kind, head.value = KIND_EXT, 1 << (code - 0xD4)
        else:
            p = read_field(p, end, head, KIND_EXT, 1 << (code - 0xC7))
        if p == NULL or p == end:
            return truncated(head)
        head.ext_type = <int8_t>p[0]
        p += 1
    return read_payload(p, end, head) if p != NULL else NULL
