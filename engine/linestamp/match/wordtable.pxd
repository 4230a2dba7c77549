# A fixed set of words with a number for each. The hash is perfect, so a look-up is one probe.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from linestamp.codec.simd cimport load32, load64
from linestamp.codec.span cimport Span


cdef struct Known:
    uint64_t head
    uint64_t tail
    uint32_t size
    uint32_t value
    const uint8_t* text


cdef struct Words:
    uint16_t* slots  # indexes into `known`, whose first entry matches nothing
    Known* known
    uint64_t masks[9]  # keep the first so many bytes
    uint8_t beginnings[2048]  # by `beginning_slot`
    uint64_t multiplier
    int shift


cdef class WordTable:
    cdef Words words
    cdef list texts

    cdef bint place_all(self) noexcept


cdef inline Known ends_of(const Words* words, const uint8_t* p, size_t size) noexcept nogil:
    cdef Known word
    cdef size_t in_head = min(size, <size_t>8)
    cdef uint64_t mask = words.masks[in_head]
    word.head = load64(p) & mask
    word.tail = load64(p + size - in_head) & mask
    word.size = size
    return word


cdef inline size_t slot_of(const Words* words, const Known* word) noexcept nogil:
    return (word.head + (word.tail >> 7) + word.size) * words.multiplier >> words.shift


cdef inline size_t beginning_slot(const uint8_t* p) noexcept nogil:
    return <uint32_t>((load32(p) << 8) * 0x9E3779B1U) >> 21


cdef inline bint may_begin(const Words* words, const uint8_t* p) noexcept nogil:
    """False if no word of three bytes or more starts like `p`. It answers well before a look-up could."""
    return words.beginnings[beginning_slot(p)]


cdef inline uint32_t look_up(const Words* words, const uint8_t* p, size_t size) noexcept nogil:
    """The word's number, or 0. Eight bytes at `p` must be readable."""
    cdef Known word = ends_of(words, p, size)
    cdef const Known* known = &words.known[words.slots[slot_of(words, &word)]]
    if (known.head ^ word.head) | (known.tail ^ word.tail) | (known.size ^ size):
        return 0
    return known.value if size <= 16 or memcmp(known.text, p, size) == 0 else 0


cdef inline uint32_t look_up_before(const Words* words, Span word, const uint8_t* limit) noexcept nogil:
    """For text with no padding: reads nothing from `limit` on."""
    cdef uint64_t copy = 0
    if limit - word.data >= 8:
        return look_up(words, word.data, word.size)
    memcpy(&copy, word.data, word.size)
    return look_up(words, <const uint8_t*>&copy, word.size)
