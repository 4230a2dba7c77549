"""Find every text that fits a line: probe the index, sift by signature, then compare."""

from libc.stdint cimport UINT32_MAX, UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport lowest_bit, prefetch
from linestamp.codec.span cimport Span
from linestamp.match.chars cimport closing_quote, find_either, skip_blanks
from linestamp.match.digits cimport heed
from linestamp.match.index cimport Entry, Index, Sieve, may_hold, passes, row_of, text_at
from linestamp.match.keys cimport (
    OPENING_STEPS,
    four_at,
    long_gram,
    longer_opening,
    name_key,
    short_gram,
    short_opening,
    word_bit,
    word_starts,
)
from linestamp.match.line cimport UNKNOWN, Line
from linestamp.match.names cimport stem
from linestamp.match.remembered cimport MAX_STARTS
from linestamp.match.texts cimport LEADS_WITH_HOLE, SAYS_LEVEL, STARTS_WITH_NUMBER, Fragment, Text
from linestamp.match.twins cimport Clues
from linestamp.match.verify cimport (
    NOWHERE, Place, Scan, fits, fits_from, heed_digits_of, heed_text, stands_at,
)

from linestamp import limits


cdef enum:
    MAX_WORDS = 1024
    MAX_PROBES = 2 * MAX_WORDS + (OPENING_STEPS + 1) * MAX_STARTS
    HITS_AT_ONCE = 32
    COST_OF_A_TRY = 128

cdef struct Probe:
    uint32_t key
    uint32_t place
    uint32_t first  # the entries of its bucket
    uint32_t end

cdef struct Hit:
    const Text* text
    uint32_t place

cdef uint32_t HEAD = limits.KEY_SCAN_HEAD_BYTES, TAIL = limits.KEY_SCAN_TAIL_BYTES
cdef int64_t BUDGET_BASE = limits.SEARCH_BUDGET_BASE, BUDGET_PER_BYTE = limits.SEARCH_BUDGET_PER_BYTE


cdef uint32_t count_lead(const Line* line, uint32_t end) noexcept nogil:
    """The words from the first one of prose up to `end`. Too many, if `end` lies in a quoted value."""
    cdef const uint8_t* word = line.body + line.starts[line.start_count - 1]
    cdef const uint8_t* limit = line.body + end
    cdef const uint8_t* sign
    cdef uint32_t words = 0
    while word < limit and words <= MAX_LEAD:
        words += 1
        sign = find_either(word, limit, c"=", c" ")
        if sign < limit and sign[0] == c"=" and sign[1] in b"\"'" and sign + 1 < limit:
            sign = closing_quote(sign + 1, limit)
            if sign == limit:
                return MAX_LEAD + 1
        word = skip_blanks(find_either(sign, limit, c" ", c"\t"), limit)
    return words


cdef inline void describe_fit(const Scan* scan, const Text* text, Fit* fit) noexcept nogil:
    cdef const Line* line = scan.line
    cdef const Place* last = scan.places + scan.placed - 1
    fit.text, fit.holes, fit.start = text, scan.placed - 1, scan.places[0].start
    fit.first, fit.first_end = scan.places[text.first_worded].start, scan.places[text.first_worded].end
    fit.has_empty_hole = False
    cdef const Place* place = last
    while place != scan.places:
        fit.has_empty_hole |= place.start == (place - 1).end
        place -= 1
    fit.tail = (last - 1).end if last.start == last.end else NOWHERE
    while last.start == last.end and last != scan.places:
        last -= 1
    fit.end = last.end
    fit.lead = count_lead(line, fit.first) if text.flags & LEADS_WITH_HOLE else 0
    fit.level = 1 << (UNKNOWN if text.flags & SAYS_LEVEL and fit.first < line.message else line.severity)


cdef inline void keep(Search* search, const Text* text) noexcept nogil:
    cdef Fit* fit = search.fits + search.count
    cdef Fit* weakest = search.fits
    cdef uint32_t at
    describe_fit(&search.scan, text, fit)
    if not text.levels & fit.level or fit.first > search.first_line_size:
        return
    if text.flags & STARTS_WITH_NUMBER and fit.lead > text.first_worded:
        return
    if search.count < MAX_FITS:
        search.count += 1
        return
    for at in range(search.count):
        if search.fits[at].text.score < weakest.text.score:
            weakest = search.fits + at
    if text.score > weakest.text.score:
        weakest[0] = fit[0]


cdef void try_text(Search* search, const Text* text, uint32_t start) noexcept nogil:
    cdef uint32_t at
    search.scan.budget -= COST_OF_A_TRY
    if search.scan.budget <= 0:
        return
    for at in range(search.count):
        if search.fits[at].text == text:
            return
    if search.scan.line.stencil != NULL:
        heed_text(search.scan.line, text)
    if fits(&search.scan, text) if start == NOWHERE else fits_from(&search.scan, text, start):
        keep(search, text)


cdef inline void try_hit(Search* search, const Text* text, uint32_t place) noexcept nogil:
    """The line has the text's key at `place`. Mostly it does not have the rest of that fragment."""
    cdef const Fragment* fragment = <const Fragment*>(<const uint8_t*>text + text.key_fragment)
    if search.scan.line.stencil != NULL:
        heed_digits_of(search.scan.line, fragment)
    if place >= text.key_place and stands_at(search.scan.line, fragment, place - text.key_place):
        try_text(search, text, NOWHERE if text.key_place else place)


cdef inline void try_hits(Search* search, const Hit* hits, size_t count) noexcept nogil:
    cdef size_t at
    for at in range(count):
        try_hit(search, hits[at].text, hits[at].place)


cdef inline bint is_wanted(const Entry* entry, uint32_t key, uint64_t signature) noexcept nogil:
    return (entry.key ^ key) | (entry.signature & ~signature) == 0


cdef inline Probe* add_probe(
    const Index* index, Probe* probe, uint32_t key, uint32_t place, bint is_needed
) noexcept nogil:
    probe.key, probe.place = key, place
    prefetch(index.buckets + (key >> index.bucket_shift) * is_needed)
    return probe + is_needed


cdef inline Probe* add_openings(
    const Index* index, Probe* probe, const uint8_t* body, uint32_t start
) noexcept nogil:
    cdef const uint8_t* data = body + start
    cdef uint32_t key = short_opening(data), step
    if row_of(index.openings, data)[0] == UINT32_MAX:
        probe = add_probe(index, probe, key, start, may_hold(index, key))
    key = 0
    for step in range(<uint32_t>OPENING_STEPS):
        key = longer_opening(key, data + 8 * step)
        probe = add_probe(index, probe, key, start, may_hold(index, key))
    return probe


cdef inline Probe* add_grams(
    const Index* index, Probe* probe, const uint8_t* body, const uint8_t* word
) noexcept nogil:
    probe = add_probe(index, probe, short_gram(word), word - body, row_of(index.grams, word)[0] == UINT32_MAX)
    return add_probe(index, probe, long_gram(word), word - body, True)


cdef inline void try_probes(const Index* index, Search* search, Probe* probes, size_t count) noexcept nogil:
    """In a large library each step misses the cache, so it is taken for all the probes before the next."""
    cdef Hit hits[HITS_AT_ONCE]
    cdef const Entry* entry
    cdef const uint8_t* body = search.scan.line.body
    cdef uint64_t signature = search.signature
    cdef Probe* probe
    cdef size_t at, found = 0
    for at in range(count):
        probe = probes + at
        probe.first = index.buckets[probe.key >> index.bucket_shift]
        probe.end = index.buckets[(probe.key >> index.bucket_shift) + 1]
        prefetch(index.entries + probe.first)
    for probe in probes[:count]:
        for entry in index.entries[probe.first:probe.end]:
            if not is_wanted(entry, probe.key, signature):
                continue
            if four_at(body + probe.place + entry.sample_offset) == entry.sample:
                hits[found] = Hit(text_at(index, entry.text), probe.place)
                prefetch(hits[found].text)
                prefetch(<const uint8_t*>hits[found].text + 64)
                found += 1
                if found == HITS_AT_ONCE:
                    try_hits(search, hits, found)
                    found = 0
    try_hits(search, hits, found)


cdef inline size_t sift_words(
    Sieve sieve, const uint8_t* data, const uint8_t* end, const uint8_t** words, size_t count,
    uint64_t* signature,
) noexcept nogil:
    """Append the words that pass. No branch depends on a probe, so their loads overlap."""
    cdef const uint8_t* word
    cdef uint64_t starts, bits = 0
    while data < end and count <= MAX_WORDS - 64:
        starts = word_starts(data)
        while starts:
            word = data + <uint32_t>lowest_bit(starts)
            starts &= starts - 1
            bits |= word_bit(short_gram(word))
            words[count], count = word, count + passes(sieve, word)
        data += 64
    signature[0] |= bits if data >= end else UINT64_MAX
    return count


cdef void find_fits(const Index* index, const Line* line, Search* search) noexcept nogil:
    cdef const uint8_t* words[MAX_WORDS]
    cdef uint32_t starts[MAX_STARTS + 1]
    cdef Probe probes[MAX_PROBES + 1]
    cdef Probe* probe = probes
    cdef const uint8_t* body = line.body
    cdef const uint8_t* message = body + line.message
    cdef const uint8_t* end = body + line.size
    cdef size_t at, word_count = 0, start_count = 0
    cdef Sieve openings = index.openings
    cdef uint32_t start
    for start in line.starts[:line.start_count]:
        starts[start_count], start_count = start, start_count + passes(openings, body + start)
    search.scan.line, search.scan.context = line, NOWHERE
    search.scan.budget = BUDGET_BASE + BUDGET_PER_BYTE * line.size
    search.count, search.signature = 0, 0
    if end - message > HEAD + TAIL:
        search.signature = UINT64_MAX
        word_count = sift_words(index.grams, end - TAIL, end, words, 0, &search.signature)
        end = message + HEAD
    word_count = sift_words(index.grams, message, end, words, word_count, &search.signature)
    for at in range(start_count):
        probe = add_openings(index, probe, body, starts[at])
    for at in range(word_count):
        probe = add_grams(index, probe, body, words[at])
    try_probes(index, search, probes, probe - probes)


cdef void try_name(const Index* index, Search* search, Span name) noexcept nogil:
    cdef uint32_t at, key = name_key(name)
    cdef const uint32_t* bucket = index.buckets + (key >> index.bucket_shift)
    if may_hold(index, key):
        heed(search.scan.line.stencil, name.data, name.size)
        for at in range(bucket[0], bucket[1]):
            if is_wanted(index.entries + at, key, search.signature):
                try_text(search, text_at(index, index.entries[at].text), NOWHERE)


cdef void find_fits_by_name(const Index* index, const Clues* clues, Search* search) noexcept nogil:
    if clues.logger_part.size:
        try_name(index, search, clues.logger_part)
    if clues.file_name.size:
        try_name(index, search, stem(clues.file_name))
