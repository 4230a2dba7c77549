# cython: wraparound=True
# The time in a header, and what syslog puts around it.

from linestamp.match.chars cimport (
    Text, closing_bracket, count_digits, has_prefix, is_digit, is_letter, is_word, next_blank, skip_blanks,
    small_number,
)
from linestamp.match.headerfield cimport Field, read_field
from linestamp.match.headerscan cimport Scan, accept, end_prefix, note_time, level_at, take_tag
from linestamp.match.severity cimport STANDS_ALONE, level_of_priority
from linestamp.match.timestamp cimport skip_time

cdef enum:
    RSYSLOG_TIME = 32  # bytes in 2025-03-04T10:00:00.123456+00:00


cdef inline Text take_priority(Scan* scan, Text p) noexcept nogil:
    cdef int size = count_digits(p + 1)
    cdef Text after = p + size + 2
    if not 1 <= size <= 3 or after[-1] != c">":
        return NULL
    if not scan.line.severity_is_firm:
        scan.line.severity = level_of_priority(small_number(p + 1, size))
    scan.priority = True
    if not has_prefix(after, "1 "):
        return after
    p = after = after + 2  # RFC 5424: time, host, program, process, message id, structured data
    for place in range(5):
        after = next_blank(skip_blanks(after, scan.end))
        if place == 0 and is_digit(p[0]):
            note_time(scan, p, after)
    after += has_prefix(after, " -") * 2 + has_prefix(after, " [")
    while after[0] == c"[":
        after = min(closing_bracket(after, scan.end) + 1, scan.end)
    return take_tag(scan, after + has_prefix(after, " \xef\xbb\xbf") * 4)


cdef inline Text take_host_and_tag(Scan* scan, Text p, bint is_syslog_time) noexcept nogil:
    cdef Field host = read_field(p + 1)
    cdef Field tag = host
    if p[0] != c" " or not is_word(p[1]) or host.end[-1] == c":" or level_at(p + 1) & STANDS_ALONE:
        return p
    for place in range(3):  # a program's name may have blanks or a version in it
        if tag.end[0] != c" ":
            break
        tag = read_field(tag.end + 1)
        if tag.end[-1] == c":":
            if place and not (is_syslog_time and (tag.has_digit or tag.end[-2] == c")")):
                break
            if is_syslog_time or has_prefix(tag.start, "kernel:"):
                return take_tag(scan, tag.end)
            break
        if not is_syslog_time:
            break
    return p


cdef inline Text take_time(Scan* scan, Text p) noexcept nogil:
    cdef Text after = skip_time(p)
    if after == NULL:
        return NULL
    note_time(scan, p, after)
    if scan.words and not is_letter(p[0]):
        scan.values += 1
        return after
    accept(scan, after)
    if scan.level:
        return after
    end_prefix(scan, after)
    cdef bint is_syslog_time = scan.priority or (
        after - p <= 22 and after - p != 20 and p[3] == c" " and p[9] == c":" if is_letter(p[0])
        else after - p == RSYSLOG_TIME
    )
    return take_host_and_tag(scan, after, is_syslog_time) if is_syslog_time or p[10] == c"T" else after
