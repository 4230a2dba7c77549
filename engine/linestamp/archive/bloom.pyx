"""Bloom filters cut into slices.

All the probes of a token fall in one slice. An index keeps the same slice of every frame together, so one
small read tests a token against the whole object.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.archive.words cimport PROBE_MASK
from linestamp.codec.simd cimport load64
from linestamp.codec.span cimport Span, span_of

cdef uint64_t STEP = 0xD1342543DE82EF95ULL


cdef inline size_t slice_number(uint64_t token, size_t slices) noexcept nogil:
    return (token >> 32) * slices >> 32


cdef inline size_t next_probe(uint64_t* state, size_t width) noexcept nogil:
    state[0] *= STEP
    return (state[0] >> 32) * (8 * width) >> 32


cdef bytes zeroes(size_t size):
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    memset(PyBytes_AS_STRING(result), 0, size)
    return result


def slice_of(uint64_t token, size_t slices):
    return slice_number(token, slices)


def count_probes(tokens):
    cdef Span packed = span_of(tokens)
    cdef size_t place, total = 0
    for place in range(packed.size // 8):
        total += load64(packed.data + 8 * place) & PROBE_MASK
    return total


def build_filter(tokens, size_t slices, size_t width):
    cdef Span packed = span_of(tokens)
    cdef bytes result = zeroes(slices * width)
    cdef uint8_t* bits = <uint8_t*>PyBytes_AS_STRING(result)
    cdef uint8_t* part
    cdef uint64_t token
    cdef size_t place, bit, _
    with nogil:
        for place in range(packed.size // 8 if width else 0):
            token = load64(packed.data + 8 * place)
            part = bits + slice_number(token, slices) * width
            for _ in range(token & PROBE_MASK):
                bit = next_probe(&token, width)
                part[bit >> 3] |= 1 << (bit & 7)
    return result


def gather_slice(list filters, size_t slices, size_t number):
    cdef size_t width, size = 0
    cdef bytes bits
    for bits in filters:
        size += len(bits) // slices
    cdef bytes result = zeroes(size)
    cdef char* out = PyBytes_AS_STRING(result)
    for bits in filters:
        width = len(bits) // slices
        memcpy(out, PyBytes_AS_STRING(bits) + number * width, width)
        out += width
    return result


def filters_holding(gathered, list widths, uint64_t token):
    cdef Span rest = span_of(gathered)
    cdef bytes found = zeroes(len(widths) // 8 + 1)
    cdef size_t width, bit, missing, place = 0
    cdef uint64_t state
    for width in widths:
        if width > rest.size:
            raise ValueError("the slice is shorter than its filters")
        state = token
        missing = token & PROBE_MASK if width else 0
        while missing:
            bit = next_probe(&state, width)
            if not rest.data[bit >> 3] >> (bit & 7) & 1:
                break
            missing -= 1
        (<uint8_t*>PyBytes_AS_STRING(found))[place >> 3] |= (missing == 0) << (place & 7)
        rest.data += width
        rest.size -= width
        place += 1
    return int.from_bytes(found, "little")
