"""The tokenizer, for the writer and for a query's needles alike.

Soundness rests on one property: each token depends only on a short run of bytes, and on whether a word
ends there. So a text has every token of any needle in it. At an end of a needle that may cut a word, only
the tokens that need no boundary are made.

Changing which tokens are made needs a new `TOKENIZER_VERSION`.
"""

from libc.stdint cimport UINT32_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.archive.words cimport MIX_A, MIX_B, MIX_C, PROBE_MASK, is_telling_tail, put_word, token_of
from linestamp.codec.buffer cimport buffer_advance, buffer_check, buffer_free, buffer_reserve, buffer_write
from linestamp.codec.msgpack cimport Head, head_span, is_text, read_head
from linestamp.codec.simd cimport (
    Block, block_between, block_eq, block_fill, block_load, block_mask, block_or, load64, lowest_bit,
    multiply_fold, prefetch,
)
from linestamp.codec.span cimport span, span_end, span_of
from linestamp.codec.xxh3 cimport xxh3
from linestamp.search.fields cimport SOURCE_SERVICE, visit_scalars

TOKENIZER_VERSION = 1

cdef enum:
    LABEL_PROBES = 10
    TAIL_PROBES = 5
    TAIL_WORD = 5
    # A word in this many frames, and a third of those so far, rules out too few to be worth its bits.
    COMMON_FRAMES = 12
    COMMON_VALUE_BYTES = 4096
    FRAME_TOKENS = 1 << 19

cdef enum Novelty:
    KNOWN
    NEW
    NEWLY_COMMON

cdef struct Word:
    uint64_t hash
    uint32_t start
    uint32_t end

cdef uint32_t COMMON = UINT32_MAX
cdef uint64_t[17] LOW_MASKS, HIGH_MASKS
for _size in range(17):
    HIGH_MASKS[_size], LOW_MASKS[_size] = divmod(int.from_bytes(b"\xff" * _size, "little"), 2**64)


cdef void tokenizer_free(Tokenizer* tokenizer) noexcept nogil:
    buffer_free(&tokenizer.tokens)
    buffer_free(&tokenizer.labels)
    buffer_free(&tokenizer.common)
    buffer_free(&tokenizer.padded)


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


cdef inline Buffer* tokens_for(Tokenizer* tokenizer, Novelty novelty) noexcept nogil:
    return &tokenizer.common if novelty == NEWLY_COMMON else &tokenizer.tokens


cdef inline bint ends_tail(const uint8_t* text, Word word) noexcept nogil:
    cdef uint8_t before = text[word.start - (word.start > 0)]
    cdef bint joined = (before == c".") | (before == c"-") | (before == c"=")
    cdef bint number = <uint8_t>(text[word.end - 1] - c"0") < 10
    return joined & number & (word.end - word.start <= TAIL_WORD) & (word.end >= 8)


cdef inline void add_tail(Tokenizer* tokenizer, const uint8_t* tail, size_t word_size) noexcept nogil:
    """The eight bytes that end in a short number, which means little alone: `10.0.0.5`, `atus=599`."""
    cdef uint64_t token
    if not is_telling_tail(tail, word_size):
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
    cdef Buffer* tokens
    cdef uint64_t* out
    cdef bint whole
    for place in range(count):
        unknown |= <uint64_t>(not (remembers and is_known(tokenizer, words[place].hash))) << place
        numbers |= <uint64_t>ends_tail(text.data, words[place]) << place
    while unknown:
        word = words[lowest_bit(unknown)]
        unknown &= unknown - 1
        novelty = note(tokenizer, word.hash, word.end - word.start <= COMMON_VALUE_BYTES)
        if novelty == KNOWN:
            continue
        tokens = tokens_for(tokenizer, novelty)
        whole = (starts or word.start > 0) and (ends or word.end < text.size)
        out = <uint64_t*>buffer_reserve(tokens, 8 * (word.end - word.start + 3))
        if out != NULL:
            out = put_word(out, text.data + word.start, word.end - word.start, word.hash, whole)
            buffer_advance(tokens, <uint8_t*>out)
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


cdef void add_field(Tokenizer* tokenizer, Span packed) noexcept nogil:
    cdef Head head
    cdef Novelty novelty
    read_head(packed.data, span_end(packed), &head)
    if is_text(&head):
        add_value(head_span(&head), tokenizer)
        return
    # Metadata repeats whole, so one look-up stands for all its words.
    novelty = note(tokenizer, xxh3(packed.data, packed.size) ^ MIX_C, packed.size <= COMMON_VALUE_BYTES)
    if novelty != KNOWN:
        tokenizer.sharing = novelty == NEWLY_COMMON
        visit_scalars(packed, add_value, tokenizer)
        tokenizer.sharing = False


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
