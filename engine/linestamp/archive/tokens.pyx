"""The tokenizer, for the writer and for a query's needles alike.

Soundness rests on one property: each token depends only on a short run of bytes, and on whether a word
ends there. So a text has every token of any needle in it. At an end of a needle that may cut a word, only
the tokens that need no boundary are made.

Changing which tokens are made needs a new `TOKENIZER_VERSION`.
"""

from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.codec.buffer cimport buffer_advance, buffer_check, buffer_free, buffer_reserve, buffer_write
from linestamp.codec.msgpack cimport KIND_MAP, Head, child_count, head_span, is_text, read_head, skip_values
from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_fill, block_load, block_mask, block_or, load64, lowest_bit,
    multiply_fold, prefetch,
)
from linestamp.codec.span cimport span, span_between, span_end, span_of
from linestamp.codec.xxh3 cimport xxh3
from linestamp.search.fields cimport SOURCE_SERVICE, visit_scalars

TOKENIZER_VERSION = 1

cdef enum:
    # A probe halves the frames read in vain, and costs about 1.44 bits.
    LABEL_PROBES = 10
    WORD_PROBES = 8
    SHORT_WORD_PROBES = 3
    TAIL_PROBES = 6
    GRAM_PROBES = 4
    ANCHOR_PROBES = 5
    GRAM_SAMPLE = 3 << 8  # one in four
    # Runs of hex digits have too many grams to keep. Any twelve in a row hold a kept one, of six.
    ANCHOR = 6
    ANCHOR_WINDOW = 12
    SHORT_WORD = 4
    TAIL_WORD = 5

    # A word in this many frames, and a third of those so far, rules out too few to be worth its bits.
    COMMON_FRAMES = 12
    COMMON_VALUE_BYTES = 4096
    FRAME_TOKENS = 1 << 19

cdef enum:  # kinds of byte
    HEX = 1
    LOWER = 2
    UPPER = 4
    JOINER = 8

cdef enum Novelty:
    KNOWN
    NEW
    NEWLY_COMMON

cdef struct Word:
    uint64_t hash
    uint32_t start
    uint32_t end

cdef extern from * nogil:  # an enum would cut these to 32 bits
    const uint32_t COMMON "UINT32_MAX"
    const uint64_t EACH_BYTE "0x0101010101010101ULL"
    const uint64_t MIX_A "0x9E3779B1050BCA87ULL"
    const uint64_t MIX_B "0xC2B2AE3D270DEB4FULL"
    const uint64_t MIX_C "0x165667B19E3779F9ULL"

cdef uint8_t[256] KINDS
cdef uint64_t[17] LOW_MASKS, HIGH_MASKS

for _byte in range(256):
    _caseless = _byte == ord("_") or _byte > 0x7F
    KINDS[_byte] = (
        HEX * (chr(_byte) in "0123456789abcdefABCDEF")
        | LOWER * (_caseless or chr(_byte).islower())
        | UPPER * (_caseless or chr(_byte).isupper())
        | JOINER * (chr(_byte) in ".-=")
    )
for _size in range(17):
    HIGH_MASKS[_size], LOW_MASKS[_size] = divmod(int.from_bytes(b"\xff" * _size, "little"), 2**64)


cdef void tokenizer_free(Tokenizer* tokenizer) noexcept nogil:
    buffer_free(&tokenizer.tokens)
    buffer_free(&tokenizer.labels)
    buffer_free(&tokenizer.common)
    buffer_free(&tokenizer.padded)


cdef inline uint64_t token_of(uint64_t hash, uint64_t probes) noexcept nogil:
    return multiply_fold(hash, MIX_C) & ~<uint64_t>PROBE_MASK | probes


cdef inline uint64_t word_hash(const uint8_t* word, size_t size) noexcept nogil:
    if size > 16:
        return xxh3(word, size)
    # Each constant holds a byte that no word has, so neither factor is ever zero.
    return multiply_fold(load64(word) & LOW_MASKS[size] ^ MIX_A, load64(word + 8) & HIGH_MASKS[size] ^ MIX_B)


cdef inline Seen* seen_pair(const Tokenizer* tokenizer, uint64_t hash) noexcept nogil:
    return tokenizer.seen + (hash >> 20) % (SEEN_SLOTS // 2) * 2


cdef inline Novelty note(Tokenizer* tokenizer, uint64_t hash, bint may_share) noexcept nogil:
    if tokenizer.seen == NULL or tokenizer.sharing:
        return NEWLY_COMMON if tokenizer.sharing else NEW
    cdef Seen* pair = seen_pair(tokenizer, hash)
    cdef Seen* seen = pair + (pair[1].hash == hash)
    if seen.hash != hash:
        # Fresh ids evict one another, and leave the words that recur.
        pair[pair[1].frames <= pair[0].frames] = Seen(hash, tokenizer.frame, 1)
        return NEW
    if seen.frame >= tokenizer.frame:
        return KNOWN
    seen.frame = tokenizer.frame
    seen.frames += 1
    if may_share and seen.frames >= COMMON_FRAMES and seen.frames * 3 >= tokenizer.frame:
        if tokenizer.common.size < tokenizer.common_room:
            seen.frame, seen.frames = COMMON, UINT32_MAX
            return NEWLY_COMMON
    return NEW


cdef inline bint all_are(uint64_t kinds, int count, uint8_t kind) noexcept nogil:
    """Whether the last `count` bytes, whose kinds are packed with the latest lowest, are of a kind."""
    cdef uint64_t wanted = EACH_BYTE * kind >> (64 - 8 * count)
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
    cdef uint64_t kinds = 0, token
    cdef uint32_t gram = 0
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


cdef void add_word(Buffer* tokens, const uint8_t* word, size_t size, uint64_t hash, bint whole) noexcept nogil:
    cdef uint64_t* out = <uint64_t*>buffer_reserve(tokens, 8 * size + 24)
    if out == NULL:
        return
    out[0] = token_of(hash, SHORT_WORD_PROBES if size <= SHORT_WORD else WORD_PROBES)
    out += whole
    if hex_run(word) < size:
        out = put_grams(out, word, size)
    elif size >= ANCHOR_WINDOW:
        out = put_anchors(out, word, size)
    buffer_advance(tokens, <uint8_t*>out)


cdef inline Buffer* tokens_for(Tokenizer* tokenizer, Novelty novelty) noexcept nogil:
    return &tokenizer.common if novelty == NEWLY_COMMON else &tokenizer.tokens


cdef inline bint ends_tail(const uint8_t* text, Word word) noexcept nogil:
    cdef bint joined = KINDS[text[word.start - (word.start > 0)]] & JOINER != 0
    cdef bint number = <uint8_t>(text[word.end - 1] - c"0") < 10
    return joined & number & (word.end - word.start <= TAIL_WORD) & (word.end >= 8)


cdef inline void add_tail(Tokenizer* tokenizer, const uint8_t* tail, size_t word_size) noexcept nogil:
    """The eight bytes that end in a short number, which means little alone: `10.0.0.5`, `atus=599`."""
    cdef uint64_t token
    cdef Block block = block_load(tail)
    cdef Block clock = block_or(block_between(block, 0, c" "), block_or(block_eq(block, c":"), block_eq(block, c",")))
    # Times of day are not worth their bits, and a UUID is told apart by its long words already.
    if block_mask(clock) & 0xFF or (word_size == 4 and KINDS[tail[0]] & KINDS[tail[1]] & KINDS[tail[2]] & HEX):
        return
    cdef uint64_t hash = multiply_fold(load64(tail) ^ MIX_B, MIX_A)
    cdef Novelty novelty = note(tokenizer, hash, True)
    if novelty != KNOWN:
        token = token_of(hash, TAIL_PROBES)
        buffer_write(tokens_for(tokenizer, novelty), &token, 8)


cdef inline uint64_t word_bits(const uint8_t* p) noexcept nogil:
    """The same bytes as `is_word_byte`, 64 at a time."""
    cdef uint64_t bits = 0
    cdef Block block, letters, others
    cdef int place
    for place in range(0, 64, 16):
        block = block_load(p + place)
        letters = block_between(block_or(block, block_fill(0x20)), c"a", c"z")
        others = block_or(block_between(block, c"0", c"9"), block_eq(block, c"_"))
        bits |= <uint64_t>block_mask(block_or(block, block_or(letters, others))) << place
    return bits


cdef inline bint is_known(const Tokenizer* tokenizer, uint64_t hash) noexcept nogil:
    """`note` says the same, but this has no branch to mispredict."""
    cdef const Seen* seen = seen_pair(tokenizer, hash)
    seen += seen[1].hash == hash
    return (seen.hash == hash) & (seen.frame >= tokenizer.frame)


cdef inline void add_words(
    Tokenizer* tokenizer, Span text, const Word* words, size_t count, bint starts, bint ends
) noexcept nogil:
    cdef uint64_t unknown = 0, numbers = 0
    cdef bint remembers = tokenizer.seen != NULL and not tokenizer.sharing
    cdef size_t place
    cdef Word word
    cdef Novelty novelty
    for place in range(count):
        unknown |= <uint64_t>(not (remembers and is_known(tokenizer, words[place].hash))) << place
        numbers |= <uint64_t>ends_tail(text.data, words[place]) << place
    while unknown:
        word = words[lowest_bit(unknown)]
        unknown &= unknown - 1
        novelty = note(tokenizer, word.hash, word.end - word.start <= COMMON_VALUE_BYTES)
        if novelty != KNOWN:
            add_word(
                tokens_for(tokenizer, novelty), text.data + word.start, word.end - word.start, word.hash,
                (starts or word.start > 0) and (ends or word.end < text.size),
            )
    while numbers:
        word = words[lowest_bit(numbers)]
        numbers &= numbers - 1
        if ends or word.end < text.size:
            add_tail(tokenizer, text.data + word.end - 8, word.end - word.start)


cdef inline void add_text(Tokenizer* tokenizer, Span text, bint starts, bint ends) noexcept nogil:
    """`starts` and `ends` say that no word runs on past that end of the text."""
    cdef uint8_t* padded = NULL
    if tokenizer.sharing or tokenizer.tokens.size // 8 + text.size <= FRAME_TOKENS:
        padded = buffer_reserve(&tokenizer.padded, text.size + 80)
    if padded == NULL:
        tokenizer.overflowed = True
        return
    memcpy(padded, text.data, text.size)
    memset(padded + text.size, 0, 80)
    cdef Word[64] words
    cdef size_t start = 0, end, base = 0, count = 0
    cdef uint64_t bits, word_starts, word_ends, inside = 0
    while base <= text.size:
        bits = word_bits(padded + base)
        word_starts, word_ends = bits & ~(bits << 1 | inside), ~bits & (bits << 1 | inside)
        while word_ends:
            if not inside:
                start = base + lowest_bit(word_starts)
                word_starts &= word_starts - 1
            inside = 0
            end = base + lowest_bit(word_ends)
            word_ends &= word_ends - 1
            words[count] = Word(word_hash(padded + start, end - start), start, end)
            if tokenizer.seen != NULL:
                prefetch(seen_pair(tokenizer, words[count].hash))
            count += 1
        if word_starts:
            start = base + lowest_bit(word_starts)
        inside = bits >> 63
        base += 64
        # The next 64 bytes can end 32 words.
        if count > 32 or base > text.size:
            add_words(tokenizer, span(padded, text.size), words, count, starts, ends)
            count = 0


cdef bint add_value(Span value, void* tokenizer) noexcept nogil:
    add_text(<Tokenizer*>tokenizer, value, True, True)
    return False


cdef void add_record(Tokenizer* tokenizer, Span record) noexcept nogil:
    """`record` is well formed. Its values count; its keys do not."""
    cdef Head head, value
    cdef const uint8_t* end = span_end(record)
    cdef const uint8_t* p = read_head(record.data, end, &head)
    cdef const uint8_t* after
    cdef Novelty novelty
    cdef uint64_t _
    if head.kind != KIND_MAP:
        visit_scalars(record, add_value, tokenizer)
        return
    for _ in range(head.value):
        p = skip_values(p, end, 1)
        after = read_head(p, end, &value)
        if is_text(&value):
            add_value(head_span(&value), tokenizer)
        else:
            # Metadata repeats whole, so one look-up stands for all its words.
            after = skip_values(after, end, child_count(&value))
            novelty = note(tokenizer, xxh3(p, after - p) ^ MIX_C, after - p <= COMMON_VALUE_BYTES)
            if novelty != KNOWN:
                tokenizer.sharing = novelty == NEWLY_COMMON
                visit_scalars(span_between(p, after), add_value, tokenizer)
                tokenizer.sharing = False
        p = after


cdef inline uint64_t label_hash(int source, Span label) noexcept nogil:
    return xxh3(label.data, label.size) + source * MIX_B


cdef void add_label(Tokenizer* tokenizer, int source, Span label) noexcept nogil:
    cdef uint64_t token, hash = label_hash(source, label)
    if note(tokenizer, hash, False) != KNOWN:
        token = token_of(hash, LABEL_PROBES)
        buffer_write(&tokenizer.labels, &token, 8)
        if source == SOURCE_SERVICE:
            add_value(label, tokenizer)


def needle_tokens(bytes needle, *, bint starts, bint ends):
    cdef Tokenizer tokenizer
    memset(&tokenizer, 0, sizeof(tokenizer))
    try:
        add_text(&tokenizer, span_of(needle), starts, ends)
        buffer_check(&tokenizer.tokens)
        return [(<uint64_t*>tokenizer.tokens.data)[place] for place in range(tokenizer.tokens.size // 8)]
    finally:
        tokenizer_free(&tokenizer)


def label_token(int source, bytes label):
    return token_of(label_hash(source, span_of(label)), LABEL_PROBES)


def probes_of(uint64_t token):
    return token & PROBE_MASK
