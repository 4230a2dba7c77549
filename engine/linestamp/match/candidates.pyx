"""Find every text that fits a line: probe the index, sift by signature, then compare."""

from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport lowest_bit
from linestamp.codec.span cimport Span
from linestamp.match.chars cimport closing_quote, find_either, skip_blanks
from linestamp.match.index cimport Entry, Index, may_hold, text_at
from linestamp.match.keys cimport (
    OPENING_STEPS,
    long_gram,
    longer_opening,
    name_key,
    opening_gate,
    short_gram,
    short_opening,
    word_bit,
    word_starts,
)
from linestamp.match.line cimport MAX_STARTS, UNKNOWN, Line
from linestamp.match.names cimport stem
from linestamp.match.texts cimport (
    END,
    LEADS_WITH_HOLE,
    SAYS_LEVEL,
    STARTS_WITH_NUMBER,
    Fragment,
    Text,
    first_fragment,
    next_fragment,
)
from linestamp.match.twins cimport Clues
from linestamp.match.verify cimport NOWHERE, Scan, fits, fits_from, stands_at

from linestamp import limits_statements as limits


cdef enum:
    MAX_GRAM_HITS = 1024
    COST_OF_A_TRY = 128

cdef uint32_t HEAD = limits.KEY_SCAN_HEAD_BYTES, TAIL = limits.KEY_SCAN_TAIL_BYTES
cdef int64_t BUDGET_BASE = limits.SEARCH_BUDGET_BASE, BUDGET_PER_BYTE = limits.SEARCH_BUDGET_PER_BYTE


cdef struct Hit:
    uint32_t key
    uint32_t place


cdef uint32_t count_lead(const Line* line, uint32_t end) noexcept nogil:
    """The words from the first one of prose up to `end`. Too many, if `end` lies in a field's quoted value."""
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


cdef void describe_fit(const Scan* scan, const Text* text, Fit* fit) noexcept nogil:
    cdef const Fragment* fragment = first_fragment(text)
    cdef const Line* line = scan.line
    cdef uint32_t number
    fit.text, fit.holes, fit.has_empty_hole, fit.tail = text, scan.placed - 1, False, NOWHERE
    fit.start = fit.end = scan.places[0]
    for number in range(scan.placed):
        if number == text.first_worded:
            fit.first = scan.places[number]
            fit.first_end = fit.first + fragment.size
        fit.has_empty_hole |= scan.places[number] == fit.tail
        if fragment.size:
            fit.end = scan.places[number] + fragment.size
        if fragment.hole != END:
            fit.tail = scan.places[number] + fragment.size
        elif fragment.size:
            fit.tail = NOWHERE
        fragment = next_fragment(fragment)
    fit.lead = count_lead(line, fit.first) if text.flags & LEADS_WITH_HOLE else 0
    fit.level = 1 << (UNKNOWN if text.flags & SAYS_LEVEL and fit.first < line.message else line.severity)


cdef inline void keep(Search* search, const Text* text) noexcept nogil:
    cdef Fit fit
    cdef uint32_t at, weakest = 0
    describe_fit(&search.scan, text, &fit)
    if not text.levels & fit.level or fit.first > search.first_line_size:
        return
    if text.flags & STARTS_WITH_NUMBER and fit.lead > text.first_worded:
        return
    if search.count < MAX_FITS:
        search.fits[search.count] = fit
        search.count += 1
        return
    for at in range(MAX_FITS):
        if search.fits[at].text.score < search.fits[weakest].text.score:
            weakest = at
    if text.score > search.fits[weakest].text.score:
        search.fits[weakest] = fit


cdef void try_text(Search* search, const Text* text, uint32_t start) noexcept nogil:
    cdef uint32_t at
    search.scan.budget -= COST_OF_A_TRY
    for at in range(search.count):
        if search.fits[at].text == text:
            return
    if fits(&search.scan, text) if start == NOWHERE else fits_from(&search.scan, text, start):
        keep(search, text)


cdef inline void try_hit(Search* search, const Text* text, uint32_t place) noexcept nogil:
    """The line has the text's key at `place`. Mostly it does not have the rest of that fragment."""
    cdef const Fragment* fragment = <const Fragment*>(<const uint8_t*>text + text.key_fragment)
    if place >= text.key_place and stands_at(search.scan.line, fragment, place - text.key_place):
        try_text(search, text, NOWHERE if text.key_place else place)


cdef inline bint is_wanted(const Entry* entry, uint32_t key, uint64_t signature) noexcept nogil:
    return (entry.key ^ key) | (entry.signature & ~signature) == 0


# In the next two, no branch depends on a probe, so their loads overlap. Each gives the end of the hits.

cdef inline Hit* probe_grams(
    const Index* shared, const Line* line, uint32_t start, uint32_t end, Hit* hit, uint64_t* signature
) noexcept nogil:
    cdef Index index = shared[0]
    cdef const uint8_t* body = line.body
    cdef const Hit* limit = hit + MAX_GRAM_HITS - 128
    cdef uint64_t starts, bits = 0
    cdef uint32_t key, place
    while start < end and hit <= limit:
        starts = word_starts(body + start)
        while starts:
            place = start + lowest_bit(starts)
            starts &= starts - 1
            key = short_gram(body + place)
            bits |= word_bit(key)
            hit[0] = Hit(key, place)
            hit += may_hold(&index, key)
            key = long_gram(body + place)
            hit[0] = Hit(key, place)
            hit += may_hold(&index, key)
        start += 64
    signature[0] |= bits if start >= end else UINT64_MAX
    return hit


cdef inline Hit* probe_openings(const Index* shared, const Line* line, Hit* hit) noexcept nogil:
    cdef Index index = shared[0]
    cdef uint32_t starts[MAX_STARTS + 1]
    cdef uint32_t at, step, key, start, count = 0
    for at in range(line.start_count):
        starts[count] = start = line.starts[at]
        count += may_hold(&index, opening_gate(line.body + start))
    for at in range(count):
        start = starts[at]
        hit[0] = Hit(short_opening(line.body + start), start)
        hit += may_hold(&index, hit.key)
        key = 0
        for step in range(<uint32_t>OPENING_STEPS):
            key = longer_opening(key, line.body + start + 8 * step)
            hit[0] = Hit(key, start)
            hit += may_hold(&index, key)
    return hit


cdef void find_fits(const Index* index, const Line* line, Search* search) noexcept nogil:
    cdef Hit hits[MAX_STARTS * (OPENING_STEPS + 1) + 2 * MAX_GRAM_HITS]
    cdef bint is_long = line.size - line.message > HEAD + TAIL
    cdef uint64_t signature = UINT64_MAX if is_long else 0
    cdef Hit* hit = hits
    cdef Hit* end = probe_openings(index, line, hits)
    end = probe_grams(index, line, line.message, line.message + HEAD if is_long else line.size, end, &signature)
    if is_long:
        end = probe_grams(index, line, line.size - TAIL, line.size, end, &signature)
    search.scan.line, search.scan.context = line, NOWHERE
    search.scan.budget = BUDGET_BASE + BUDGET_PER_BYTE * line.size
    search.count, search.signature = 0, signature
    cdef const uint32_t* bucket
    cdef uint32_t at
    while hit != end and search.scan.budget > 0:
        bucket = index.buckets + (hit.key >> index.bucket_shift)
        for at in range(bucket[0], bucket[1]):
            if is_wanted(index.entries + at, hit.key, signature):
                try_hit(search, text_at(index, index.entries[at].text), hit.place)
        hit += 1


cdef void try_name(const Index* index, Search* search, Span name) noexcept nogil:
    cdef uint32_t at, key = name_key(name)
    cdef const uint32_t* bucket = index.buckets + (key >> index.bucket_shift)
    if may_hold(index, key):
        for at in range(bucket[0], bucket[1]):
            if is_wanted(index.entries + at, key, search.signature) and search.scan.budget > 0:
                try_text(search, text_at(index, index.entries[at].text), NOWHERE)


cdef void find_fits_by_name(const Index* index, const Clues* clues, Search* search) noexcept nogil:
    if clues.logger_part.size:
        try_name(index, search, clues.logger_part)
    if clues.file_name.size:
        try_name(index, search, stem(clues.file_name))
