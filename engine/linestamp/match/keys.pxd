"""The keys that texts are filed under and that lines are probed for. Both sides use these.

- An *opening* is the first 4, 8, 16 or 24 bytes of a text. It is probed where a message may start.
- A *gram* is the 4 or 8 bytes from the start of a word. It is probed at every word.
- A *name* is the last part of a class, module or file name. It is probed for the line's logger and caller.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport Block, block_and, block_load, block_mask, load32, load64
from linestamp.codec.span cimport Span


cdef extern from * nogil:
    """
    typedef int8_t SignedBlock __attribute__((vector_size(16)));
    #define block_doubled(block) ((block) + (block))
    #define block_signed_below(block, limit) ((Block)((SignedBlock)(block) < (int8_t)(limit)))
    """
    Block block_doubled(Block block)
    Block block_signed_below(Block block, uint8_t limit)

cdef enum:
    OPENING_STEPS = 3  # of eight bytes


cdef inline uint32_t short_gram(const uint8_t* data) noexcept nogil:
    return load32(data) * 0x9E3779B1U


cdef inline uint32_t long_gram(const uint8_t* data) noexcept nogil:
    return (load64(data) * 0xD6E8FEB86659FD93ULL) >> 32


cdef inline uint32_t short_opening(const uint8_t* data) noexcept nogil:
    return (load32(data) * 0xA0761D6478BD642FULL) >> 32


cdef inline uint32_t longer_opening(uint32_t so_far, const uint8_t* data) noexcept nogil:
    """Extend an opening, 0 at first, by eight bytes."""
    return ((load64(data) + so_far) * 0xE7037ED1A0B428DBULL) >> 32


cdef inline uint32_t name_key(Span name) noexcept nogil:
    cdef uint64_t key = name.size
    cdef size_t at
    if name.size >= 8:
        key += load64(name.data) * 31 + load64(name.data + name.size - 8)
    elif name.size >= 4:
        key += load32(name.data) * 31ULL + (<uint64_t>load32(name.data + name.size - 4) << 24)
    else:
        for at in range(name.size):
            key = key << 8 | name.data[at]
    return (key * 0x8EBC6AF09C88C6E3ULL) >> 32


cdef inline uint64_t word_bit(uint32_t gram) noexcept nogil:
    """A short gram's bit in a signature: a text can match only a line that has all of its bits."""
    return 1ULL << (gram >> 26)


cdef inline uint64_t word_starts_16(const uint8_t* data) noexcept nogil:
    cdef Block here = block_load(data)
    return block_mask(block_and(block_doubled(here), block_signed_below(block_load(data - 1), c"-")))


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
