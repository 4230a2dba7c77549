"""The tokens of one word: the word itself, and enough of its pieces to find a substring by."""

from libc.stdint cimport uint32_t

from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_fill, block_load, block_mask, block_or, load64, lowest_bit,
)

cdef enum:
    SHORT_WORD = 4
    SHORT_WORD_PROBES = 3
    SHORT_NUMBER_PROBES = 2  # most frames have most of them
    WORD_PROBES = 6
    NUMBER_PROBES = 9  # it has no pieces to add to its evidence
    GRAM_PROBES = 4
    GRAM_SAMPLE = 3 << 8  # one in four
    # Runs of hex digits have too many grams to keep. Any twelve in a row hold a kept one, of six.
    ANCHOR = 6
    ANCHOR_WINDOW = 12
    ANCHOR_PROBES = 5

cdef enum:  # kinds of byte
    HEX = 1
    LOWER = 2
    UPPER = 4

cdef uint8_t[256] KINDS
for _byte in range(256):
    _caseless = _byte == ord("_") or _byte > 0x7F
    KINDS[_byte] = (
        HEX * (chr(_byte) in "0123456789abcdefABCDEF")
        | LOWER * (_caseless or chr(_byte).islower())
        | UPPER * (_caseless or chr(_byte).isupper())
    )


cdef inline bint all_are(uint32_t kinds, int count, uint8_t kind) noexcept nogil:
    """Whether the last `count` bytes, whose kinds are packed with the latest lowest, are of a kind."""
    cdef uint32_t wanted = 0x01010101U * kind >> (32 - 8 * count)
    return kinds & wanted == wanted


cdef inline size_t hex_run(const uint8_t* p) noexcept nogil:
    cdef size_t size = 0, more = 16
    cdef Block block, letters
    while more == 16:
        block = block_load(p + size)
        letters = block_between(block_or(block, block_fill(0x20)), c"a", c"f")
        more = lowest_bit(~block_mask(block_or(letters, block_between(block, c"0", c"9"))))
        size += more
    return size


cdef inline uint64_t anchor_at(const uint8_t* p) noexcept nogil:
    return (load64(p) << (64 - 8 * ANCHOR) | ANCHOR) * MIX_A


cdef uint64_t* put_anchors(uint64_t* out, const uint8_t* digits, size_t size) noexcept nogil:
    """Of each window of digits, the gram with the least hash. Neighbouring windows mostly agree."""
    cdef uint64_t least, previous = 0
    cdef size_t start, place
    for start in range(size - ANCHOR_WINDOW + 1):
        least = anchor_at(digits + start)
        for place in range(1, <size_t>(ANCHOR_WINDOW - ANCHOR + 1)):
            least = min(least, anchor_at(digits + start + place))
        out[0] = token_of(least, ANCHOR_PROBES)
        out += least != previous
        previous = least
    return out


cdef inline uint64_t* put_grams(uint64_t* out, const uint8_t* word, size_t size) noexcept nogil:
    """Every 4-gram that reads like part of a word; of the endless others, a sample picked by content."""
    cdef uint64_t token
    cdef uint32_t kinds = 0, gram = 0
    cdef size_t place, digits = 0
    cdef bint wordlike
    for place in range(size):
        kinds = kinds << 8 | KINDS[word[place]]
        gram = gram << 8 | word[place]
        digits = (digits + 1) * (kinds & HEX)
        if digits == ANCHOR_WINDOW:
            out = put_anchors(out, word + place + 1 - digits, hex_run(word + place + 1 - digits))
        wordlike = all_are(kinds, 4, UPPER) | all_are(kinds, 3, LOWER) & (kinds >> 24 & (LOWER | UPPER) != 0)
        out[0] = token = token_of(gram ^ MIX_A, GRAM_PROBES)
        out += (place >= 3) & (digits < 4) & (wordlike | (token & GRAM_SAMPLE == 0))
    return out


cdef uint64_t* put_word(
    uint64_t* out, const uint8_t* word, size_t size, uint64_t hash, bint whole
) noexcept nogil:
    if hex_run(word) < size:
        out[0] = token_of(hash, SHORT_WORD_PROBES if size <= SHORT_WORD else WORD_PROBES)
        return put_grams(out + whole, word, size)
    if size >= ANCHOR_WINDOW:
        out[0] = token_of(hash, WORD_PROBES)
        return put_anchors(out + whole, word, size)
    out[0] = token_of(hash, SHORT_NUMBER_PROBES if size <= SHORT_WORD else NUMBER_PROBES)
    return out + whole


cdef bint is_telling_tail(const uint8_t* tail, size_t number_size) noexcept nogil:
    """Times of day are not worth their bits, and a UUID is told apart by its long words already."""
    cdef Block block = block_load(tail)
    cdef Block clock = block_or(block_eq(block, c":"), block_eq(block, c","))
    if block_mask(block_or(clock, block_between(block, 0, c" "))) & 0xFF:
        return False
    return number_size != 4 or hex_run(tail) < 3
