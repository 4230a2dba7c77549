"""Find every text that fits a line: probe the index, sift by signature, then compare."""

from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.simd cimport lowest_bit
from linestamp.match.chars cimport is_blank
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
from linestamp.match.verify cimport NOWHERE, Scan, fits, fits_from

from linestamp import limits_statements as limits


cdef enum:
    MAX_HITS = 4096
    MANY_WORDS = 99
    COST_OF_A_TRY = 128

cdef uint32_t HEAD = limits.KEY_SCAN_HEAD_BYTES, TAIL = limits.KEY_SCAN_TAIL_BYTES
cdef int64_t BUDGET_BASE = limits.SEARCH_BUDGET_BASE, BUDGET_PER_BYTE = limits.SEARCH_BUDGET_PER_BYTE


cdef uint32_t count_lead(const Line* line, uint32_t end) noexcept nogil:
    """The words from the first one of prose up to `end`. Many, if `end` lies in a field's quoted value."""
    cdef uint32_t at, words = 0
    cdef uint8_t quote = 0
    cdef const uint8_t* body = line.body
    cdef uint32_t start = line.starts[line.start_count - 1]
    if end > start + HEAD:
        return MANY_WORDS
    for at in range(start, end):
        words += not is_blank(body[at]) and (at == start or is_blank(body[at - 1]))
        if body[at] == quote:
            quote = 0
        elif not quote and body[at] in b"\"'" and (body - 1)[at] == c"=":
            quote = body[at]
    return MANY_WORDS if quote else words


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
    if search.scan.budget <= 0:
        return
    if fits(&search.scan, text) if start == NOWHERE else fits_from(&search.scan, text, start):
        keep(search, text)


cdef inline void try_key(const Index* index, Search* search, uint32_t key, uint32_t start) noexcept nogil:
    cdef const uint32_t* bucket = index.buckets + (key >> index.bucket_shift)
    cdef const Entry* entry = index.entries + bucket[0]
    cdef const Entry* end = index.entries + bucket[1]
    cdef uint64_t absent = ~search.signature
    while entry != end:
        if (entry.key ^ key) | (entry.signature & absent) == 0:
            try_text(search, text_at(index, entry.text), start)
        entry += 1


cdef inline uint32_t probe_grams(
    const Index* shared, const uint8_t* data, uint32_t size, uint32_t* hits, uint32_t count, uint64_t* signature
) noexcept nogil:
    """Append the grams that the index may hold. No branch depends on a probe, so their loads overlap."""
    cdef Index index = shared[0]
    cdef const uint8_t* end = data + size
    cdef const uint8_t* word
    cdef uint64_t starts, bits = 0
    cdef uint32_t key
    while data < end and count <= MAX_HITS - 128:
        starts = word_starts(data)
        while starts:
            word = data + lowest_bit(starts)
            starts &= starts - 1
            hits[count] = key = short_gram(word)
            count += may_hold(&index, key)
            bits |= word_bit(key)
            hits[count] = key = long_gram(word)
            count += may_hold(&index, key)
        data += 64
    signature[0] |= bits if data >= end else UINT64_MAX
    return count


cdef inline void try_openings(const Index* index, const Line* line, Search* search) noexcept nogil:
    cdef uint32_t starts[MAX_STARTS + 1]
    cdef uint32_t hits[OPENING_STEPS + 2]
    cdef uint32_t at, step, count, key, start_count = 0
    cdef const uint8_t* data
    for at in range(line.start_count):
        starts[start_count] = line.starts[at]
        start_count += may_hold(index, opening_gate(line.body + line.starts[at]))
    for at in range(start_count):
        data = line.body + starts[at]
        hits[0] = short_opening(data)
        count, key = may_hold(index, hits[0]), 0
        for step in range(OPENING_STEPS):
            hits[count] = key = longer_opening(key, data + 8 * step)
            count += may_hold(index, key)
        for step in range(count):
            try_key(index, search, hits[step], starts[at])


cdef void find_fits(const Index* index, const Line* line, Search* search) noexcept nogil:
    cdef uint32_t hits[MAX_HITS]
    cdef uint32_t at, count
    cdef bint is_long = line.size - line.message > HEAD + TAIL
    search.scan.line, search.scan.context = line, NOWHERE
    search.scan.budget = BUDGET_BASE + BUDGET_PER_BYTE * line.size
    search.count, search.signature = 0, UINT64_MAX if is_long else 0
    cdef uint32_t size = HEAD if is_long else line.size - line.message
    count = probe_grams(index, line.body + line.message, size, hits, 0, &search.signature)
    if is_long:
        count = probe_grams(index, line.body + line.size - TAIL, TAIL, hits, count, &search.signature)
    try_openings(index, line, search)
    for at in range(count):
        try_key(index, search, hits[at], NOWHERE)


cdef void find_fits_by_name(const Index* index, const Clues* clues, Search* search) noexcept nogil:
    cdef uint32_t key
    if clues.logger_part.size:
        key = name_key(clues.logger_part)
        if may_hold(index, key):
            try_key(index, search, key, NOWHERE)
    if clues.file_name.size:
        try_key(index, search, name_key(stem(clues.file_name)), NOWHERE)
