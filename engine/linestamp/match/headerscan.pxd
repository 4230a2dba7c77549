# cython: wraparound=True
# What has been seen while reading a header. Each `take_*` returns where to go on, or NULL to refuse a field.

from libc.stdint cimport uint8_t, uint32_t

from linestamp.codec.span cimport span_between
from linestamp.match.chars cimport Text, count_letters, is_letter
from linestamp.match.headerfield cimport Field
from linestamp.match.line cimport Line
from linestamp.match.severity cimport LEVEL_BITS, LEVELS
from linestamp.match.wordtable cimport look_up, may_begin


cdef struct Header:
    bint has_level  # as a logger writes one, which `Error:` and `panic:` are not
    bint has_time
    bint ends_in_pair  # the message starts with `key=`
    uint32_t prefix  # where the program's own output starts, after what a collector put before it


cdef struct Scan:
    Line* line
    Text end
    Header header
    # Seen since the start, or since the logger.
    uint32_t time_size
    uint8_t level
    uint8_t any_name  # logcat and Rust's tracing always print a `name:` after the level
    uint8_t never_class  # Go's log and Serilog print no bare `ClassName:` there
    uint8_t bracket
    uint8_t logger
    uint8_t priority
    uint8_t comma_time  # Python's and log4j's, where a bare name often precedes the level
    # Held back.
    uint8_t values
    uint8_t words
    uint8_t lower_words
    # Where the scan stands.
    Text column  # the last tab or bar
    Field field  # the last one that was read whole
    uint8_t at_prose


cdef inline void begin_scan(Scan* scan, Line* line) noexcept nogil:
    scan.line, scan.end = line, line.body + line.size
    scan.header = Header(False, False, False, 0)
    scan.column = scan.field.start = NULL
    scan.priority = scan.at_prose = False
    start_over(scan, NULL)


cdef inline Text accept(Scan* scan, Text after) noexcept nogil:
    scan.values = scan.words = scan.lower_words = 0
    return after


cdef inline Text start_over(Scan* scan, Text after) noexcept nogil:
    scan.time_size = 0
    scan.level = scan.any_name = scan.never_class = scan.bracket = scan.logger = scan.comma_time = False
    return accept(scan, after)


cdef inline void end_prefix(Scan* scan, Text after) noexcept nogil:
    scan.header.prefix = after + (after[0] == c" ") - scan.line.body


cdef inline void note_time(Scan* scan, Text start, Text after) noexcept nogil:
    scan.time_size = after - start
    scan.comma_time = after[-4] == c","
    scan.never_class = start[4] == c"/"
    scan.header.has_time = True
    if scan.line.time.size == 0:
        scan.line.time = span_between(start, after)


cdef inline void note_level(Scan* scan, uint32_t word, bint from_logger) noexcept nogil:
    scan.level = True
    scan.header.has_level |= from_logger
    if not scan.line.severity_is_firm:
        scan.line.severity = word & LEVEL_BITS
        scan.line.severity_is_firm = True


cdef inline uint32_t level_at(Text p) noexcept nogil:
    if may_begin(&LEVELS.words, p):
        return look_up(&LEVELS.words, p, count_letters(p))
    return 0 if is_letter(p[1]) else look_up(&LEVELS.words, p, 1)


cdef inline Text take_logger(Scan* scan, Text start, Text end, Text after) noexcept nogil:
    if start < end and scan.line.logger.size == 0:
        scan.line.logger = span_between(start, end)
    scan.logger = True
    return accept(scan, after) if not scan.level else start_over(scan, after)


cdef inline Text take_tag(Scan* scan, Text after) noexcept nogil:
    """Syslog's `host program[pid]:` ends here."""
    end_prefix(scan, after)
    return start_over(scan, after)
