"""Vector compares and bit tricks. A compare gives 0xFF in each lane where it holds."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t


cdef extern from "linestamp/codec/simd.h" nogil:
    ctypedef struct Block:
        pass

    Block block_load(const uint8_t* data)
    Block block_load_partial(const uint8_t* data, size_t size)  # pads with zeroes
    void block_store(uint8_t* out, Block block)
    Block block_fill(uint8_t byte)
    Block block_or(Block left, Block right)
    Block block_and(Block left, Block right)
    Block block_add(Block left, Block right)  # each lane wraps around
    Block block_same(Block left, Block right)
    Block block_eq(Block block, uint8_t byte)
    Block block_between(Block block, uint8_t low, uint8_t high)  # both included
    uint32_t block_mask(Block block)  # the top bit of each lane; lane 0 is bit 0

    uint64_t load64(const uint8_t* data)  # little-endian, unaligned
    uint32_t load32(const uint8_t* data)
    uint64_t multiply_fold(uint64_t left, uint64_t right)  # the two halves of the product, xored

    int lowest_bit "__builtin_ctzll"(uint64_t bits)  # `bits` is not 0
    int leading_zeros "__builtin_clzll"(uint64_t bits)  # `bits` is not 0
    int count_bits "__builtin_popcountll"(uint64_t bits)
    uint64_t swap64 "__builtin_bswap64"(uint64_t value)
    uint32_t swap32 "__builtin_bswap32"(uint32_t value)
    void prefetch "__builtin_prefetch"(const void* address)
