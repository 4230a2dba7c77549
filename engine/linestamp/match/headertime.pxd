# cython: wraparound=True
# The time in a header, and what syslog puts around it.

from linestamp.match.chars cimport (
    Text, closing_bracket, count_digits, has_prefix, is_blank, is_digit, is_letter, next_blank, skip_blanks,
    small_number,
)
from linestamp.match.digits cimport heed
from linestamp.match.headerfield cimport Field, ends_in_id, read_field
from linestamp.match.headerscan cimport Scan, accept, end_prefix, level_at, note_time, take_tag
from linestamp.match.severity cimport STANDS_ALONE, level_of_priority
from linestamp.match.timestamp cimport skip_time

cdef enum:
    BSD_TIME = 15  # bytes in Mar  4 10:00:00
    RSYSLOG_TIME = 32  # bytes in 2025-03-04T10:00:00.123456+00:00


cdef inline Text take_priority(Scan* scan, Text p) noexcept nogil:
    cdef int size = count_digits(p + 1)
    cdef Text after = p + size + 2
    if not 1 <= size <= 3 or after[-1] != c">":
        return NULL
    heed(scan.line.stencil, p, size + 3)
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


cdef inline Text skip_host_and_tag(Text p, bint from_syslog) noexcept nogil:
    """After other times, `connection failed:` would pass for these, so only the kernel's tag counts."""
    if p[0] != c" " or is_blank(p[1]) or p[1] in b"[({\"":
        return NULL
    cdef Text host_end = next_blank(p + 1)
    if not from_syslog:
        return host_end + 8 if has_prefix(host_end, " kernel:") else NULL
    if host_end[-1] == c":" or level_at(p + 1) & STANDS_ALONE:
        return NULL
    cdef Field tag
    p = host_end
    for place in range(3):  # a program's name may have blanks or a version in it
        if p[0] != c" ":
            break
        tag = read_field(p + 1)
        p = tag.end
        if ends_in_id(p) and not has_prefix(p, " ("):
            return p
        if p[-1] == c":":
            return p if place == 0 or tag.has_digit or p[-2] == c")" else NULL
    return NULL


cdef inline bint is_syslog_time(Text p, Text after) noexcept nogil:
    if is_digit(p[0]):
        return after - p == RSYSLOG_TIME
    return p[3] == c" " and not is_letter(p[4]) and (after - p <= BSD_TIME or p[BSD_TIME] == c".")


cdef inline Text take_time(Scan* scan, Text p) noexcept nogil:
    cdef Text after = skip_time(p, scan.line.stencil), tag_end
    if after == NULL:
        return NULL
    note_time(scan, p, after)
    cdef bint from_syslog = scan.priority or is_syslog_time(p, after)
    if not scan.level and (from_syslog or (p[10] == c"T" and not scan.words)):
        tag_end = skip_host_and_tag(after, from_syslog)
        if tag_end != NULL:
            return take_tag(scan, tag_end)
    if scan.words:
        scan.values += 1
        return after
    if not scan.level:
        end_prefix(scan, after)
    return accept(scan, after)
