"""XXH3-64 with seed 0, callable without the GIL. The `xxhash` wheel ships no C header."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport load32, load64, multiply_fold, swap64
from linestamp.codec.span cimport Span, span_of

cdef uint64_t P32_1 = 0x9E3779B1U, P32_2 = 0x85EBCA77U, P32_3 = 0xC2B2AE3DU
cdef uint64_t P64_1 = 0x9E3779B185EBCA87ULL, P64_2 = 0xC2B2AE3D27D4EB4FULL, P64_3 = 0x165667B19E3779F9ULL
cdef uint64_t P64_4 = 0x85EBCA77C2B2AE63ULL, P64_5 = 0x27D4EB2F165667C5ULL

cdef bytes SECRET_BYTES = bytes.fromhex(
    "b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f"
    "cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c"
    "3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8"
    "a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364"
    "eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e"
    "2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e"
)
cdef const uint8_t* SECRET = SECRET_BYTES


cdef inline uint64_t rotate(uint64_t value, int bits) noexcept nogil:
    return value << bits | value >> (64 - bits)


cdef inline uint64_t secret_pair(size_t offset) noexcept nogil:
    return load64(SECRET + offset) ^ load64(SECRET + offset + 8)


cdef inline uint64_t avalanche(uint64_t value) noexcept nogil:
    value = (value ^ value >> 37) * 0x165667919E3779F9ULL
    return value ^ value >> 32


cdef inline uint64_t avalanche_tiny(uint64_t value) noexcept nogil:
    value = (value ^ value >> 33) * P64_2
    value = (value ^ value >> 29) * P64_3
    return value ^ value >> 32


cdef inline uint64_t mix(const uint8_t* data, size_t offset) noexcept nogil:
    cdef const uint8_t* key = SECRET + offset
    return multiply_fold(load64(data) ^ load64(key), load64(data + 8) ^ load64(key + 8))


cdef inline uint64_t hash_to_16(const uint8_t* data, size_t size) noexcept nogil:
    cdef uint64_t low, high
    if size > 8:
        low = load64(data) ^ secret_pair(24)
        high = load64(data + size - 8) ^ secret_pair(40)
        return avalanche(size + swap64(low) + high + multiply_fold(low, high))
    if size >= 4:
        low = (load32(data + size - 4) | <uint64_t>load32(data) << 32) ^ secret_pair(8)
        low = (low ^ rotate(low, 49) ^ rotate(low, 24)) * 0x9FB21C651E98DF25ULL
        low = (low ^ ((low >> 35) + size)) * 0x9FB21C651E98DF25ULL
        return low ^ low >> 28
    if size:
        low = data[size - 1] | size << 8 | <uint64_t>data[0] << 16 | <uint64_t>data[size >> 1] << 24
        return avalanche_tiny(low ^ (load32(SECRET) ^ load32(SECRET + 4)))
    return avalanche_tiny(secret_pair(56))


cdef inline uint64_t hash_to_240(const uint8_t* data, size_t size) noexcept nogil:
    cdef uint64_t total = size * P64_1
    cdef size_t step
    if size <= 128:
        for step in range((size + 31) // 32):
            total += mix(data + 16 * step, 32 * step) + mix(data + size - 16 * (step + 1), 32 * step + 16)
        return avalanche(total)
    for step in range(8):
        total += mix(data + 16 * step, 16 * step)
    total = avalanche(total)
    for step in range(8, size // 16):
        total += mix(data + 16 * step, 16 * (step - 8) + 3)
    return avalanche(total + mix(data + size - 16, 119))


cdef inline void add_stripe(uint64_t* lanes, const uint8_t* data, size_t offset) noexcept nogil:
    cdef uint64_t keyed
    cdef int lane
    for lane in range(8):
        keyed = load64(data + 8 * lane) ^ load64(SECRET + offset + 8 * lane)
        lanes[lane] += load64(data + 8 * (lane ^ 1)) + <uint32_t>keyed * (keyed >> 32)


cdef uint64_t hash_long(const uint8_t* data, size_t size) noexcept nogil:
    cdef uint64_t[8] lanes = [P32_3, P64_1, P64_2, P64_3, P64_4, P32_2, P64_5, P32_1]
    cdef uint64_t total = size * P64_1
    cdef size_t stripe, lane
    for stripe in range((size - 1) // 64):
        add_stripe(lanes, data + 64 * stripe, 8 * (stripe % 16))
        if stripe % 16 == 15:
            for lane in range(8):
                lanes[lane] = (lanes[lane] ^ lanes[lane] >> 47 ^ load64(SECRET + 128 + 8 * lane)) * P32_1
    add_stripe(lanes, data + size - 64, 121)
    for lane in range(4):
        total += mix(<const uint8_t*>&lanes[2 * lane], 11 + 16 * lane)
    return avalanche(total)


cdef uint64_t xxh3(const uint8_t* data, size_t size) noexcept nogil:
    if size <= 16:
        return hash_to_16(data, size)
    return hash_to_240(data, size) if size <= 240 else hash_long(data, size)


def digest(data, /):
    cdef Span text = span_of(data)
    return xxh3(text.data, text.size)
