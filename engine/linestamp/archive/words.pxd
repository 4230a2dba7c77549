"""Tokens: what a Bloom filter holds. A token is a hash whose low bits say how many probes it gets."""

from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.simd cimport multiply_fold


cdef enum:
    PROBE_MASK = 15

cdef extern from * nogil:  # an enum would cut these to 32 bits
    const uint64_t MIX_A "0x9E3779B1050BCA87ULL"
    const uint64_t MIX_B "0xC2B2AE3D270DEB4FULL"
    const uint64_t MIX_C "0x165667B19E3779F9ULL"


cdef inline uint64_t token_of(uint64_t hash, uint64_t probes) noexcept nogil:
    """A probe halves the frames read in vain, and costs about 1.44 bits."""
    return multiply_fold(hash, MIX_C) & ~<uint64_t>PROBE_MASK | probes


# Writes up to `size + 3` tokens. A byte of no word follows `word`, and 16 more are readable.
# Unless it is `whole`, the word may be part of a longer one, and gets only the tokens that one would have.
cdef uint64_t* put_word(
    uint64_t* out, const uint8_t* word, size_t size, uint64_t hash, bint whole
) noexcept nogil

# Whether the eight bytes that end in a short number earn a token. Eight more are readable.
cdef bint is_telling_tail(const uint8_t* tail, size_t number_size) noexcept nogil
