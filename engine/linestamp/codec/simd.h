/* Sixteen bytes at a time. The compiler's vector types are portable; only the bit mask needs intrinsics. */
#ifndef LINESTAMP_SIMD_H
#define LINESTAMP_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

typedef uint8_t Block __attribute__((vector_size(16)));

static inline Block block_load(const uint8_t *data) {
    Block block;
    memcpy(&block, data, 16);
    return block;
}

static inline Block block_load_partial(const uint8_t *data, size_t size) {
    Block block = {0};
    memcpy(&block, data, size < 16 ? size : 16);
    return block;
}

static inline void block_store(uint8_t *out, Block block) { memcpy(out, &block, 16); }
static inline Block block_fill(uint8_t byte) { return (Block){0} + byte; }
static inline Block block_or(Block left, Block right) { return left | right; }
static inline Block block_and(Block left, Block right) { return left & right; }
static inline Block block_add(Block left, Block right) { return left + right; }
static inline Block block_same(Block left, Block right) { return (Block)(left == right); }
static inline Block block_eq(Block block, uint8_t byte) { return (Block)(block == byte); }

static inline Block block_between(Block block, uint8_t low, uint8_t high) {
    return (Block)((Block)(block - low) <= (uint8_t)(high - low));
}

static inline uint32_t block_mask(Block block) {
#if defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)block);
#elif defined(__aarch64__)
    const Block places = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
    uint8x16_t bits = (uint8x16_t)((block >> 7) << places);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    uint32_t mask = 0;
    for (int lane = 0; lane < 16; lane++) mask |= (uint32_t)(block[lane] >> 7) << lane;
    return mask;
#endif
}

static inline uint64_t load64(const uint8_t *data) {
    uint64_t value;
    memcpy(&value, data, 8);
    return value;
}

static inline uint32_t load32(const uint8_t *data) {
    uint32_t value;
    memcpy(&value, data, 4);
    return value;
}

static inline uint64_t multiply_fold(uint64_t left, uint64_t right) {
    __uint128_t product = (__uint128_t)left * right;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "linestamp needs a little-endian processor"
#endif

#endif
