# cython: wraparound=True
"""Where does the header end?

A header is a run of fields, each of which proves itself by its form: a time, a level, a bracket, a caller, a
separator, a logger. A field that could as well be part of a message (a number, a host, a word in capitals)
is held back, and joins the header only if a later field proves that the header goes on.

After the logger the rest is read as if it were a whole line. So a message loses the same words bare as it
does behind a header, and has one hash.
"""

from libc.stdint cimport uint32_t

from linestamp.match.chars cimport (
    Text, count_digits, count_letters, has_prefix, is_blank, is_digit, is_letter, is_upper, is_word,
    next_blank, skip_blanks,
)
from linestamp.match.headerfield cimport Field, is_pair, is_separator, read_field
from linestamp.match.headerlevel cimport take_level, take_bracket
from linestamp.match.headername cimport take_name, take_separator
from linestamp.match.headerscan cimport Header, Scan, accept, begin_scan, end_prefix, level_at, start_over
from linestamp.match.headertime cimport take_time, take_priority
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport MAX_STARTS

cdef enum:
    MOST_TAGS = 3  # fields after the header behind which a statement may still start


cdef inline bint is_prose(const Scan* scan, Text p, Text after) noexcept nogil:
    """A word that is no level, with another after it: how most messages start, and no header goes on."""
    if after[0] != c" " or not is_word(after[1]) or is_upper(after[-1]):
        return False
    return scan.level or not scan.time_size


cdef inline Text take_field(Scan* scan, Text p) noexcept nogil:
    """Past the field at `p`, or NULL if the header cannot go on."""
    cdef Text after = NULL, word_end
    cdef uint32_t level
    if is_letter(p[0]):
        word_end = p + count_letters(p)
        level = level_at(p)
        if level:
            after = take_level(scan, p, word_end, level)
        elif has_prefix(p, "PHP ") and level_at(p + 4):
            after = take_level(scan, p + 4, p + 4 + count_letters(p + 4), level_at(p + 4))
        elif is_upper(p[0]) and not scan.level and (word_end - p == 3 or not scan.time_size):
            after = take_time(scan, p)
        if after == NULL and is_prose(scan, p, word_end):
            scan.at_prose = True
            return NULL
    elif is_digit(p[0]):
        word_end = p + count_digits(p)
        if word_end[0] == c" " and scan.time_size:  # a process or a thread
            scan.values += 1
            return word_end
        after = take_time(scan, p)
    elif p[0] in b"[(":
        return take_bracket(scan, p)
    elif p[0] == c"<":
        if level_at(p + 1):
            return take_level(scan, p + 1, p + 1 + count_letters(p + 1), level_at(p + 1))
        return take_priority(scan, p)
    elif p[0] == c'"' or (p[0] == c"{" and not is_letter(p[1])):
        return NULL
    elif p[0] == c"*" and is_digit(p[1]) and scan.level:  # nginx's connection
        return start_over(scan, next_blank(p))
    elif is_separator(p):
        return take_separator(scan, p, next_blank(p))
    if after != NULL:
        return after
    scan.field = read_field(p)
    return take_name(scan, &scan.field)


cdef inline Text skip_gap(Scan* scan, Text p) noexcept nogil:
    while p < scan.end and (is_blank(p[0]) or p[0] == c"|"):
        if p[0] != c" ":
            scan.column = p
        if p[0] == c"|" and not scan.words:
            if not scan.time_size and not scan.level and scan.values:  # Compose's `web-1  | `
                end_prefix(scan, p + 1)
            accept(scan, p)
        p += 1
    return p


cdef inline void add_starts_after_tags(Scan* scan, Line* line, Text p) noexcept nogil:
    """A wrapper may put `function:` or `Class.method` before a statement's text."""
    cdef Field field = scan.field
    cdef Text end = scan.end
    for _ in range(MOST_TAGS):
        if field.start != p:
            field = read_field(p)
        if field.has_equals:
            scan.header.ends_in_pair = p == line.body + line.message and is_pair(p)
            return
        if not (field.end[-1] == c":" or field.has_dot) or not is_word(p[0]):
            return
        p = skip_blanks(field.end, end)
        if p == end:
            return
        line.starts[line.start_count] = p - line.body
        line.start_count += 1


cdef Header read_header(Line* line, uint32_t offset) noexcept nogil:
    cdef Scan scan
    begin_scan(&scan, line)
    cdef Text body = line.body, p = body + offset, message = p
    line.starts[0] = 0
    cdef uint32_t count = line.size != 0 and (offset != 0 or is_blank(p[0]) or p[0] == c"|"), before_prose = 0
    while p != NULL:
        p += p[0] == c" "
        if is_blank(p[0]) or p[0] == c"|":
            p = skip_gap(&scan, p)
        line.starts[count] = p - body
        count += 1
        before_prose = before_prose if scan.words else count
        message = message if scan.words | scan.values else p
        if p == scan.end or count == MAX_STARTS - MOST_TAGS:
            break
        p = take_field(&scan, p)
    line.start_count, line.message = before_prose, message - body
    if not scan.at_prose or before_prose < count:
        add_starts_after_tags(&scan, line, body + line.starts[before_prose - 1])
    return scan.header
