from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.msgpack cimport Head


cdef enum:
    DECIMAL_BYTES = 32  # the most that a `put_*` writes


cdef uint8_t* put_decimal(uint8_t* out, uint64_t value) noexcept nogil
cdef uint8_t* put_number(uint8_t* out, const Head* number) noexcept nogil
cdef const uint8_t* parse_number(const uint8_t* p, const uint8_t* end, Head* number) noexcept nogil
