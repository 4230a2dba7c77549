"""The keys that texts are filed under and that lines are probed for. Both sides use these.

- An *opening* is the first 4, 8, 16 or 24 bytes of a text. It is probed where a message may start.
- A *gram* is the 4 or 8 bytes from the start of a word. It is probed at every word.
- A *name* is the last part of a class, module or file name. It is probed for the line's logger and caller.

Openings and grams take all digits for the same, so lines that differ only in those find the same texts.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport Block, block_add, block_and, block_load, block_mask, load32, load64
from linestamp.codec.span cimport Span
from linestamp.match.digits cimport without_digits


cdef extern from * nogil:
    """
    typedef int8_t SignedBlock __attribute__((vector_size(16)));
    #define block_signed_below(block, limit) ((Block)((SignedBlock)(block) < (int8_t)(limit)))
    """
    Block block_signed_below(Block block, uint8_t limit)

cdef enum:
    OPENING_STEPS = 3  # of eight bytes
    DIGIT_BITS = 8


cdef inline uint64_t eight_at(const uint8_t* data) noexcept nogil:
    return without_digits(load64(data))


cdef inline uint32_t four_at(const uint8_t* data) noexcept nogil:
    return eight_at(data)


cdef inline uint32_t short_gram(const uint8_t* data) noexcept nogil:
    return four_at(data) * 0x9E3779B1U


cdef inline uint32_t long_gram(const uint8_t* data) noexcept nogil:
    return (eight_at(data) * 0xD6E8FEB86659FD93ULL) >> 32


cdef inline uint32_t short_opening(const uint8_t* data) noexcept nogil:
    return (four_at(data) * 0xA0761D6478BD642FULL) >> 32


cdef inline uint32_t longer_opening(uint32_t so_far, const uint8_t* data) noexcept nogil:
    """Extend an opening, 0 at first, by eight bytes."""
    return ((eight_at(data) + so_far) * 0xE7037ED1A0B428DBULL) >> 32


cdef inline uint32_t name_key(Span name) noexcept nogil:
    """Digits count only in the last DIGIT_BITS, which the index's filter does not look at."""
    cdef uint64_t head = 0, tail = 0
    cdef size_t at
    if name.size >= 8:
        head, tail = load64(name.data), load64(name.data + name.size - 8)
    elif name.size >= 4:
        head, tail = load32(name.data), <uint64_t>load32(name.data + name.size - 4) << 24
    else:
        for at in range(name.size):
            head = head << 8 | name.data[at]
    cdef uint64_t form = name.size + without_digits(head) * 31 + without_digits(tail)
    cdef uint64_t whole = head * 31 + tail
    form, whole = form * 0x8EBC6AF09C88C6E3ULL, whole * 0x8EBC6AF09C88C6E3ULL
    return form >> (32 + DIGIT_BITS) << DIGIT_BITS | whole >> (64 - DIGIT_BITS)


cdef inline uint64_t word_bit(uint32_t gram) noexcept nogil:
    """A short gram's bit in a signature: a text can match only a line that has all of its bits."""
    return 1ULL << (gram >> 26)


cdef inline uint64_t word_starts_16(const uint8_t* data) noexcept nogil:
    cdef Block here = block_load(data)
    return block_mask(block_and(block_add(here, here), block_signed_below(block_load(data - 1), c"-")))


cdef inline uint64_t word_starts(const uint8_t* data) noexcept nogil:
    """A bit for each of 64 bytes that starts a word. Reads the byte before them too.

    That is a byte with bit 6, such as a letter, after a blank, a quote, a comma or the like. So the parts of
    a path, a host name or an id are not words, which saves most probes. Each character outside ASCII starts
    or precedes one, which suits scripts that have no blanks.
    """
    return (
        word_starts_16(data)
        | word_starts_16(data + 16) << 16
        | word_starts_16(data + 32) << 32
        | word_starts_16(data + 48) << 48
    )
