"""File each text under its rarest key, so that a line is compared with very few of them."""

from cpython.mem cimport PyMem_RawFree
from libc.stdint cimport UINT32_MAX, uint8_t, uint16_t, uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer, buffer_check, buffer_free, buffer_init, buffer_write
from linestamp.codec.simd cimport lowest_bit
from linestamp.match.keys cimport (
    DIGIT_BITS,
    OPENING_STEPS,
    four_at,
    long_gram,
    longer_opening,
    short_gram,
    short_opening,
    word_bit,
    word_starts,
)
from linestamp.match.line cimport PADDING
from linestamp.match.pages cimport zeroes
from linestamp.match.texts cimport (
    DISTINCTIVE,
    END,
    Fragment,
    Text,
    first_fragment,
    fragment_bytes,
    next_fragment,
    next_text,
)


cdef enum Kind:
    OPENING, LONG_GRAM, SHORT_GRAM, GRAM_IN_HEADER

cdef enum:
    FILTER_BITS_PER_KEY = 32
    TEXTS_PER_ROW = 2
    LAST_RESORT = 1 << 30


# One walk over a text's keys. With `tally` it counts them; otherwise it picks the cheapest by those counts.
cdef struct Survey:
    uint16_t* counts
    uint32_t shift
    bint tally
    uint32_t cost
    uint32_t key
    const Fragment* fragment
    uint32_t place
    uint64_t signature


cdef inline void offer(
    Survey* survey, uint32_t key, Kind kind, const Fragment* fragment, uint32_t place, bint usable
) noexcept:
    cdef uint16_t* count = survey.counts + (key >> survey.shift) if survey.counts else NULL
    cdef uint32_t cost = count[0] if count else 1
    if survey.tally:
        count[0] += cost < 0xFFFF and kind != GRAM_IN_HEADER
        return
    # A gram can turn up anywhere in a line, and a short one in many other words.
    if kind == LONG_GRAM:
        cost = 2 * cost + 4
    elif kind == SHORT_GRAM:
        cost = 8 * cost + 32
    elif kind == GRAM_IN_HEADER:  # headers are not probed, and the last word is the least likely to be in one
        cost = LAST_RESORT
    if usable and cost <= survey.cost:
        survey.cost, survey.key, survey.fragment, survey.place = cost, key, fragment, place


cdef void offer_openings(Survey* survey, const Fragment* fragment) noexcept:
    cdef const uint8_t* data = fragment_bytes(fragment)
    cdef uint32_t key = 0, step, steps = min(fragment.size // 8, OPENING_STEPS)
    if fragment.size >= 4:
        offer(survey, short_opening(data), OPENING, fragment, 0, steps == 0)
    for step in range(steps):
        key = longer_opening(key, data + 8 * step)
        offer(survey, key, OPENING, fragment, 0, step + 1 == steps)


cdef void offer_grams(Survey* survey, const Text* text, const Fragment* fragment) noexcept:
    cdef const uint8_t* data = fragment_bytes(fragment)
    cdef bint distinctive = text.flags & DISTINCTIVE, is_prose, is_long
    cdef uint32_t base, at, key
    cdef uint64_t starts
    for base in range(0, fragment.size, 64):
        starts = word_starts(data + base) | (base == 0)
        while starts:
            at = base + lowest_bit(starts)
            starts &= starts - 1
            if at + 4 > fragment.size:
                break
            # What a line has before a fragment is unknown, so its first byte may not start a word there.
            is_prose = at and data + at >= <const uint8_t*>text + text.prose
            is_long = at + 8 <= fragment.size
            key = short_gram(data + at)
            survey.signature |= word_bit(key) if is_prose else 0
            offer(survey, key, SHORT_GRAM, fragment, at, is_prose and distinctive)
            if is_long:
                key = long_gram(data + at)
                offer(survey, key, LONG_GRAM, fragment, at, is_prose)
            offer(survey, key, GRAM_IN_HEADER, fragment, at, at and distinctive)


cdef void survey_text(Survey* survey, const Text* text) noexcept:
    cdef const Fragment* fragment = first_fragment(text)
    survey.cost, survey.signature = UINT32_MAX, 0
    offer_openings(survey, fragment)
    while True:
        offer_grams(survey, text, fragment)
        if fragment.hole == END:
            return
        fragment = next_fragment(fragment)


cdef bint needs_name(const Text* text) noexcept:
    """Whether a text has too little in it to be found by anything but the name of its class or file."""
    cdef Survey survey = Survey(NULL, 0, False, 0, 0, NULL, 0, 0)
    survey_text(&survey, text)
    return survey.cost == UINT32_MAX


cdef uint32_t shift_for(size_t slots) noexcept:
    """How far to shift a key for a table of at least this many slots."""
    cdef uint32_t bits = 6
    while bits < 31 and (<size_t>1 << bits) < slots:
        bits += 1
    return 32 - bits


cdef inline size_t slots_for(uint32_t shift) noexcept:
    return <size_t>1 << (32 - shift)


cdef void admit(Sieve sieve, const Survey* survey) noexcept:
    cdef const uint8_t* data = fragment_bytes(survey.fragment) + survey.place
    cdef bint is_short = survey.key == short_gram(data) or survey.key == short_opening(data)
    row_of(sieve, data)[0] |= UINT32_MAX if is_short else 1U << column_of(data)


cdef void take_sample(Entry* entry, const Survey* survey) noexcept:
    """From the end of the fragment that is farther from the key."""
    cdef int before = survey.place, after = survey.fragment.size - 4 - before
    cdef int farthest = PADDING - 8
    entry.sample_offset = min(after, farthest) if after - 4 >= before else -min(before, farthest)
    entry.sample = four_at(fragment_bytes(survey.fragment) + before + entry.sample_offset)


cdef Sieve new_sieve(size_t rows) except *:
    cdef uint32_t shift = shift_for(rows)
    return Sieve(<uint32_t*>zeroes(slots_for(shift), sizeof(uint32_t)), shift)


cdef int choose_keys(Index* index, const Buffer* records, list names, Buffer* entries) except -1:
    cdef uint32_t shift = shift_for(records.size // 4)
    cdef Survey survey = Survey(<uint16_t*>zeroes(slots_for(shift), 2), shift, True, 0, 0, NULL, 0, 0)
    cdef const Text* text = text_at(index, 0)
    cdef Entry entry
    cdef size_t number
    try:
        for number in range(len(names)):
            let_others_run(number)
            survey_text(&survey, text)
            text = next_text(text)
        survey.tally, text = False, text_at(index, 0)
        for number, name_keys in enumerate(names):
            let_others_run(number)
            survey_text(&survey, text)
            entry = Entry(survey.key, place_of(index, text), survey.signature, 0, 0)
            if name_keys is None:
                take_sample(&entry, &survey)
                buffer_write(entries, &entry, sizeof(Entry))
                (<Text*>text).key_fragment = <const uint8_t*>survey.fragment - <const uint8_t*>text
                (<Text*>text).key_place = survey.place
                admit(index.grams if survey.place else index.openings, &survey)
            else:
                for entry.key in name_keys:
                    buffer_write(entries, &entry, sizeof(Entry))
            text = next_text(text)
    finally:
        PyMem_RawFree(survey.counts)
    return buffer_check(entries)


cdef int fill_buckets(Index* index, const Entry* entries, size_t count) except -1:
    index.bucket_shift = shift_for(2 * count)
    cdef size_t at, buckets = slots_for(index.bucket_shift)
    index.buckets = <uint32_t*>zeroes(buckets + 1, sizeof(uint32_t))
    index.entries = <Entry*>zeroes(count + 1, sizeof(Entry))
    cdef uint32_t* place
    for at in range(count):
        remember(index, entries[at].key)
        index.buckets[entries[at].key >> index.bucket_shift] += 1
    for at in range(buckets):
        index.buckets[at + 1] += index.buckets[at]
    for at in range(count):
        place = index.buckets + (entries[at].key >> index.bucket_shift)
        place[0] -= 1
        index.entries[place[0]] = entries[at]
    return 0


cdef int build_index(Index* index, const Buffer* records, list names) except -1:
    """`names` has an item for each record: its name keys if it `needs_name`, else None."""
    cdef Buffer entries
    buffer_init(&entries)
    index.records, index.is_empty = records.data, not names
    index.filter_shift = max(shift_for(FILTER_BITS_PER_KEY * len(names)), <uint32_t>DIGIT_BITS)
    index.filter = <uint64_t*>zeroes(slots_for(index.filter_shift) // 64, sizeof(uint64_t))
    index.openings = new_sieve(len(names) // TEXTS_PER_ROW)
    index.grams = new_sieve(len(names) // TEXTS_PER_ROW)
    try:
        choose_keys(index, records, names, &entries)
        return fill_buckets(index, <Entry*>entries.data, entries.size // sizeof(Entry))
    finally:
        buffer_free(&entries)


cdef void free_index(Index* index) noexcept:
    PyMem_RawFree(index.openings.rows)
    PyMem_RawFree(index.grams.rows)
    PyMem_RawFree(index.filter)
    PyMem_RawFree(index.buckets)
    PyMem_RawFree(index.entries)
