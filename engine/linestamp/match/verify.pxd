"""Compare a text with a line.

Fragments joined by number holes form a run, and a run goes at the leftmost place where it fits. That choice
never has to be undone, so there is no backtracking; a budget bounds the compares that fail.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t

from linestamp.codec.simd cimport (
    Block, block_and, block_eq, block_fill, block_load, block_mask, block_same, lowest_bit,
)
from linestamp.match.chars cimport (
    closing_quote, count_digits, digit_lanes, find_either, is_blank, is_digit, next_blank,
)
from linestamp.match.context cimport context_start
from linestamp.match.digits cimport heed
from linestamp.match.line cimport Line
from linestamp.match.texts cimport (
    BLANK_BEFORE_LAST_HOLE,
    END,
    MAX_FRAGMENTS,
    NUMBER,
    STARTS_WITH_NUMBER,
    Fragment,
    Text,
    first_fragment,
    fragment_bytes,
    next_fragment,
)


cdef enum:
    NOWHERE = 0x7FFFFFFF
    LONGEST_NUMBER = 64


cdef struct Place:
    uint32_t start
    uint32_t end


cdef struct Scan:
    const Line* line
    int64_t budget
    uint32_t context  # where trailing context starts; NOWHERE until that is needed
    uint32_t placed  # how many of `places` the last text that fitted has
    Place places[MAX_FRAGMENTS]


cdef inline uint32_t context_of(Scan* scan) noexcept nogil:
    if scan.context == NOWHERE:
        scan.context = context_start(scan.line)
    return scan.context


cdef inline bint may_end_at(Scan* scan, uint32_t at) noexcept nogil:
    """Whether nothing follows but what a logging layer appends."""
    cdef const Line* line = scan.line
    if line.body[at] in b"\r\n":
        return True
    at += line.body[at] == c","
    if not is_blank(line.body[at]):
        return False
    while at < line.size and is_blank(line.body[at]):
        at += 1
    scan.budget -= 4 * (line.size - at)
    if at < context_of(scan):
        return False
    # Quotes that do not pair up mean that `at` lies within a value.
    cdef const uint8_t* end = line.body + line.size
    cdef const uint8_t* quote = find_either(line.body + at, end, c'"', c'"')
    while quote < end:
        quote = closing_quote(quote, end)
        if quote == end:
            return False
        quote = find_either(quote + 1, end, c'"', c'"')
    return True


cdef inline bint stands_at(const Line* line, const Fragment* fragment, uint32_t at) noexcept nogil:
    cdef const uint8_t* wanted = fragment_bytes(fragment)
    cdef const uint8_t* found = line.body + at
    cdef uint32_t left = fragment.size, differing
    if at + left > line.size:
        return False
    while True:
        differing = ~(
            block_mask(block_same(block_load(wanted), block_load(found)))
            | block_mask(block_same(block_load(wanted + 16), block_load(found + 16))) << 16
        )
        if left <= 32:
            return differing & ((1ULL << left) - 1) == 0
        if differing:
            return False
        wanted, found, left = wanted + 32, found + 32, left - 32


cdef inline Block alike_lanes(const uint8_t* data, uint8_t byte) noexcept nogil:
    return digit_lanes(block_load(data)) if is_digit(byte) else block_eq(block_load(data), byte)


cdef inline bint has_digit(const uint8_t* data, uint32_t size) noexcept nogil:
    cdef uint32_t at, digits
    for at in range(0, size, 16):
        digits = block_mask(digit_lanes(block_load(data + at)))
        if digits:
            return at + lowest_bit(digits) < size
    return False


cdef inline void heed_digits_of(const Line* line, const Fragment* fragment) noexcept nogil:
    """Heed the line's digits wherever some choice of them would let the fragment stand."""
    cdef const uint8_t* wanted = fragment_bytes(fragment)
    cdef uint32_t start, hits, at, size = fragment.size
    if size > line.size or not has_digit(wanted, size):
        return
    for start in range(0, line.size - size + 1, 16):
        hits, at = 0xFFFF, 0
        while hits and at < size:
            hits &= block_mask(alike_lanes(line.body + start + at, wanted[at]))
            at += 1
        while hits:
            heed(line.stencil, line.body + start + lowest_bit(hits), size)
            hits &= hits - 1


cdef inline void heed_text(const Line* line, const Text* text) noexcept nogil:
    cdef const Fragment* fragment = first_fragment(text)
    heed_digits_of(line, fragment)
    while fragment.hole != END:
        fragment = next_fragment(fragment)
        heed_digits_of(line, fragment)


cdef inline uint32_t find(Scan* scan, const Fragment* fragment, uint32_t start) noexcept nogil:
    """The first place from `start` on where a fragment, which is not empty, stands."""
    cdef const Line* line = scan.line
    # The outermost bytes are mostly blanks, which tell little.
    cdef uint32_t near = fragment.size > 2, far = fragment.size - 1 - (fragment.size > 3), hits, at
    cdef const uint8_t* wanted = fragment_bytes(fragment)
    cdef Block near_byte = block_fill(wanted[near]), far_byte = block_fill(wanted[far])
    if line.stencil != NULL and (is_digit(wanted[near]) or is_digit(wanted[far])):
        heed(line.stencil, line.body, line.size)  # each false hit spends budget
    while start + fragment.size <= line.size and scan.budget > 0:
        hits = block_mask(
            block_and(
                block_same(block_load(line.body + start + near), near_byte),
                block_same(block_load(line.body + start + far), far_byte),
            )
        )
        while hits:
            at = start + lowest_bit(hits)
            if stands_at(line, fragment, at):
                return at
            scan.budget -= 32 + fragment.size
            hits &= hits - 1
        start += 16
        scan.budget -= 16
    return NOWHERE


cdef inline uint32_t after_number(const Line* line, const Fragment* following, uint32_t at) noexcept nogil:
    """Where `following` stands, if only a number lies between `at` and it."""
    cdef const uint8_t* body = line.body
    cdef uint32_t start = at + (body[at] == c"-" or body[at] == c"+"), end = start
    # In `{}.{}` the point is the text's own.
    cdef uint8_t joint = fragment_bytes(following)[0] if following.size == 1 and following.hole != END else 0
    while is_digit(body[end]) and end < start + LONGEST_NUMBER:
        end += count_digits(body + end)
        if body[end] in b".," and body[end] != joint and is_digit(body[end + 1]):
            end += 1
    if end == start:
        end += spelt_number_size(body + start)
    for at in range(end, start, -1):
        if stands_at(line, following, at):
            return at
    return NOWHERE


cdef inline uint32_t spelt_number_size(const uint8_t* data) noexcept nogil:
    if starts_with(data, "infinity"):
        return 8
    return 4 if starts_with(data, "null") else 3 * (starts_with(data, "nan") or starts_with(data, "inf"))


cdef inline bint starts_with(const uint8_t* data, const char* lower_case) noexcept nogil:
    while lower_case[0] and data[0] | 32 == lower_case[0]:
        data, lower_case = data + 1, lower_case + 1
    return lower_case[0] == 0


cdef inline bint ends_run(Scan* scan, const Text* text, const Fragment* fragment, uint32_t at) noexcept nogil:
    """Whether a run may end with this fragment just before `at`."""
    if at == scan.line.size:
        return True
    if fragment.hole == END:
        return may_end_at(scan, at)
    if text.flags & BLANK_BEFORE_LAST_HOLE and next_fragment(fragment).hole == END:
        return is_blank(scan.line.body[at])
    return True


cdef inline uint32_t locate(Scan* scan, const Fragment* fragment, uint32_t start) noexcept nogil:
    """Where to try a fragment that follows a hole."""
    cdef const Line* line = scan.line
    cdef uint32_t at_end = line.size - fragment.size
    if start + fragment.size > line.size:
        return NOWHERE
    if fragment.hole == END and (fragment.size == 0 or stands_at(line, fragment, at_end)):
        return at_end
    if fragment.size == 0:  # only the blank before the last hole
        return min(<uint32_t>(next_blank(line.body + start) - line.body), line.size)
    return find(scan, fragment, start)


cdef inline bint fits_from(Scan* scan, const Text* text, uint32_t start) noexcept nogil:
    """Whether the line, from `start` on, is the text. If so `scan.places` says where each fragment is."""
    cdef const Line* line = scan.line
    cdef const Fragment* run = first_fragment(text)
    cdef const Fragment* fragment
    cdef Place* run_place = scan.places
    cdef Place* place
    cdef uint32_t at = start
    if run.size == 0:
        run_place.start = run_place.end = start
        run, run_place = next_fragment(run), run_place + 1
    elif not stands_at(line, run, start):
        return False
    while True:
        if run_place != scan.places:
            at = locate(scan, run, start)
            if at == NOWHERE:
                return False
        fragment, place, start = run, run_place, at + 1
        if text.flags & STARTS_WITH_NUMBER and place == scan.places + 1 and not is_digit((line.body - 1)[at]):
            at = NOWHERE
        while at != NOWHERE:
            place.start, place.end = at, at + fragment.size
            if fragment.hole != NUMBER:
                break
            fragment = next_fragment(fragment)
            at, place = after_number(line, fragment, place.end), place + 1
        if at == NOWHERE or not ends_run(scan, text, fragment, place.end):
            scan.budget -= 32 + run.size
            if run_place == scan.places or run.size == 0:
                return False
        elif fragment.hole == END:
            scan.placed = place - scan.places + 1
            return True
        else:
            run, run_place, start = next_fragment(fragment), place + 1, place.end


cdef inline bint fits(Scan* scan, const Text* text) noexcept nogil:
    """Try the starts, the likeliest first: from the end of the header on, then back into it."""
    cdef const Line* line = scan.line
    cdef const Fragment* first = first_fragment(text)
    cdef uint32_t turn, start, in_header = 0
    if first.size == 0:
        # What looks like the end of the header may be the value of the leading hole.
        return fits_from(scan, text, line.message) or (
            line.message > 0 and text.words > 0 and fits_from(scan, text, 0)
        )
    while line.starts[in_header] < line.message:
        in_header += 1
    for turn in range(in_header, line.start_count + in_header * (text.words > 0)):
        start = line.starts[turn if turn < line.start_count else line.start_count + in_header - 1 - turn]
        if line.body[start] == fragment_bytes(first)[0] and fits_from(scan, text, start):
            return True
    return False
