# cython: wraparound=True
"""Where does the header end?

A header is a run of fields, each of which proves itself by its form: a time, a level, a bracket, a caller, a
separator, a logger. A field that could as well be part of a message (a number, a host, a word in capitals)
is held back, and joins the header only if a later field proves that the header goes on.

After the logger the rest is read as if it were a whole line. So a message loses the same words bare as it
does behind a header, and has one hash.
"""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from linestamp.codec.span cimport span_between
from linestamp.match.chars cimport (
    Text, closing_bracket, count_digits, count_letters, digits_before, has_prefix, is_blank, is_digit, is_letter, is_upper,
    is_word, next_blank, skip_blanks, skip_name, small_number,
)
from linestamp.match.context cimport is_never_name
from linestamp.match.headerfield cimport (
    Field, ends_in_id, is_caller, is_capitals, is_class_name, is_pair, is_qualified, is_separator, is_value,
    read_field,
)
from linestamp.match.line cimport FATAL, MAX_STARTS, Line
from linestamp.match.severity cimport IS_LETTER, LEVEL_BITS, LEVELS, STANDS_ALONE, level_of_priority
from linestamp.match.timestamp cimport skip_time
from linestamp.match.wordtable cimport look_up

cdef enum:
    MOST_TAGS = 3  # fields after the header behind which a statement may still start
    RSYSLOG_TIME = 32  # bytes in 2025-03-04T10:00:00.123456+00:00
    TRACING_TIME = 27  # and in 2025-03-04T10:00:00.123456Z


cdef struct Scan:
    Line* line
    Text end
    Header header
    # Seen since the start, or since the logger.
    uint32_t time_size
    bint level
    bint any_name  # logcat and Rust's tracing always print a `name:` after the level
    bint bracket
    bint logger
    bint priority
    bint comma_time  # Python's and log4j's, where a bare name often precedes the level
    # Held back.
    int values
    int words
    int lower_words
    Text column  # the last tab or bar
    bint at_prose


cdef inline Text accept(Scan* scan, Text after) noexcept nogil:
    scan.values = scan.words = scan.lower_words = 0
    return after


cdef inline Text start_over(Scan* scan, Text after) noexcept nogil:
    scan.time_size = scan.level = scan.any_name = scan.bracket = scan.logger = scan.comma_time = 0
    return accept(scan, after)


cdef inline void end_prefix(Scan* scan, Text after) noexcept nogil:
    scan.header.prefix = after + (after[0] == c" ") - scan.line.body


cdef inline void note_time(Scan* scan, Text start, Text after) noexcept nogil:
    scan.time_size = after - start
    scan.comma_time = after[-4] == c","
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
    return look_up(&LEVELS.words, p, count_letters(p))


cdef inline Text take_logger(Scan* scan, Text start, Text end, Text after) noexcept nogil:
    if start < end and scan.line.logger.size == 0:
        scan.line.logger = span_between(start, end)
    scan.logger = True
    return accept(scan, after) if not scan.level else start_over(scan, after)


cdef inline Text take_tag(Scan* scan, Text after) noexcept nogil:
    """Syslog's `host program[pid]:` ends here."""
    end_prefix(scan, after)
    return start_over(scan, after)


cdef Text take_priority(Scan* scan, Text p) noexcept nogil:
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


cdef Text take_host_and_tag(Scan* scan, Text p, bint is_syslog_time) noexcept nogil:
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


cdef uint32_t level_in_bracket(Scan* scan, Text p, Text closer, bint after_time) noexcept nogil:
    """`[INFO ]`, `[10:00:00 INF]`, `[I 250304 10:00:00 web:12]`, `[core:error]`, `[main/INFO]`."""
    p = skip_blanks(p, closer)
    cdef uint32_t word = level_at(p)
    cdef Text after = p + count_letters(p)
    if word and (skip_blanks(after, closer) == closer or (after_time and word & STANDS_ALONE)):
        p = skip_blanks(after, closer)
        if p < closer and after[0] == c" " and scan.line.logger.size == 0:
            scan.line.logger = span_between(p, closer)
        return word
    if word & (IS_LETTER | STANDS_ALONE) and after[0] == c" " and skip_time(after + 1) != NULL:
        note_time(scan, after + 1, skip_time(after + 1))
        return word
    after = closer
    while is_letter(after[-1]):
        after -= 1
    word = level_at(after) if scan.time_size and after[-1] in b":/" else 0
    return 0 if word & IS_LETTER else word


cdef inline Text take_bracket(Scan* scan, Text p) noexcept nogil:
    cdef Text closer = closing_bracket(p, scan.end), time_end = NULL
    cdef Text after = closer + 1 + (closer[1] == c":")
    cdef uint32_t word = 0
    if closer == scan.end or (p[0] == c"(" and not is_blank(after[0])):
        return NULL
    if p[0] == c"[" and not scan.level:
        time_end = skip_time(p + 1)
        if time_end != NULL:
            note_time(scan, p + 1, time_end)
        word = level_in_bracket(scan, time_end if time_end != NULL else p + 1, closer, time_end != NULL)
    if word and (scan.words == 0 or scan.time_size):
        note_level(scan, word, True)
    elif time_end == NULL and (scan.words or after >= scan.end):
        return NULL
    elif time_end != NULL and scan.words and p[3] != c"/":  # only an access log names a user before it
        return NULL
    elif time_end != NULL or has_prefix(p, "[pod/"):
        end_prefix(scan, after)
    else:
        scan.bracket = True
    return accept(scan, after)


cdef inline Text take_letter_level(Scan* scan, Text p, uint32_t word) noexcept nogil:
    cdef Text after = p + 1
    if count_digits(after) in (4, 8) and is_digit(next_blank(p)[1]) and next_blank(p)[3] == c":":  # glog
        after = next_blank(next_blank(p) + 1)
        note_time(scan, p + 1, after)
    elif has_prefix(after, ", ["):  # Ruby, which goes on to spell the level out
        return accept(scan, after + 1)
    elif after[0] == c"/" and is_letter(after[1]) and skip_name(after + 1)[0] in b"(:":  # logcat
        after += 1
        note_level(scan, word, True)
        p = skip_name(after)
        p = min(closing_bracket(p, scan.end) + 1, scan.end) if p[0] == c"(" else p
        return take_logger(scan, after, skip_name(after), p + (p[0] == c":"))
    elif not (scan.time_size and is_blank(after[0]) and (scan.values or is_blank(after[1]))):
        return NULL
    else:
        scan.any_name = True
    note_level(scan, word, True)
    return accept(scan, after)


cdef inline bint opens_crash(Text word, Text after) noexcept nogil:
    """`Error:`, `panic:` and `fatal error:` come from a runtime, not from a logger."""
    return after[0] == c":" and (has_prefix(word, "Error") or has_prefix(word, "panic") or after - word == 11)


cdef Text skip_spans(Text p, Text end) noexcept nogil:
    """Rust's tracing prints ` request{id=7}:load:` between the level and the logger."""
    cdef Text after = p, name_end
    cdef bint has_fields = False
    while is_letter(after[1]):
        name_end = skip_name(after + 1)
        if name_end[0] == c"{":
            name_end, has_fields = min(closing_bracket(name_end, end) + 1, end), True
        if name_end[0] != c":":
            break
        after = name_end
    if after > p and after[1] == c" " and (has_fields or has_prefix(skip_name(after + 2), "::")):
        return after + 1
    return p


cdef inline Text take_level(Scan* scan, Text p, Text after, uint32_t word) noexcept nogil:
    cdef Text name_end
    if word & IS_LETTER:
        return take_letter_level(scan, p, word) if not scan.level and not scan.words else NULL
    if word & LEVEL_BITS == FATAL and has_prefix(after, " error:"):
        after += 6
    if not is_blank(after[0]) and after[0] not in b":|[]>,":
        return NULL
    cdef bint marked = (
        after[0] in b":|[\t" or (after[0] == c" " and (after[1] in b" |[" or has_prefix(after, " - ")))
    )
    if not marked and (not word & STANDS_ALONE or has_prefix(after, " =")):
        return NULL
    if scan.values or scan.words:
        if scan.level or not scan.time_size or (scan.words and not is_upper(p[1])):
            return NULL
        if scan.words and not scan.values and not scan.lower_words and not scan.comma_time:
            return NULL  # `HTTP ERROR 500`
    note_level(scan, word, not opens_crash(p, after))
    if scan.time_size == TRACING_TIME and after[-7] == c"Z" and after[0] == c" ":
        scan.any_name = True
        return accept(scan, skip_spans(after, scan.end))
    if has_prefix(after, " in ") and scan.comma_time and skip_name(after + 4)[0] == c":":  # Flask
        return take_logger(scan, after + 4, skip_name(after + 4), skip_name(after + 4) + 1)
    if after[0] == c":" and is_word(after[1]) and word & STANDS_ALONE:  # Python's `INFO:name:message`
        name_end = skip_name(after + 1)
        while name_end[0] == c"-":
            name_end = skip_name(name_end + 1)
        if name_end[0] == c":":
            return take_logger(scan, after + 1, name_end, name_end + 1)
    return accept(scan, after + (after[0] in b":,>]"))


cdef inline Text take_separator(Scan* scan, Text p, Text end) noexcept nogil:
    cdef Text name = end + 1, after
    if scan.words:
        return NULL
    if scan.level and has_prefix(p, "-- "):  # Ruby's `INFO -- program: message`
        after = next_blank(name)
        if after[-1] == c":":
            return take_logger(scan, name, after - 1, after)
    if scan.level and (scan.logger or (scan.bracket and end - p == 1)):
        return start_over(scan, end)
    return accept(scan, end)


cdef inline bint is_logger(Scan* scan, Field* field) noexcept nogil:
    """Is this field, which follows a time or a level, the logger's name?"""
    cdef Text after = field.end, following = skip_blanks(after, scan.end)
    if after[-1] == c"]":
        return scan.level and ends_in_id(after)  # .NET's `Category[14]`
    if following == scan.end or following[0] == c"{":
        return False
    if after[-1] == c":":
        if not is_qualified(field) and not scan.level:
            return False
        return is_class_name(field, scan.any_name)
    if following[0] == c"|" or after[0] == c"\t":
        return scan.column != NULL and skip_blanks(scan.column + 1, after) == field.start and not is_pair(following)
    if following[0] in b"-:" and is_blank(following[1 + (following[1] == c"-")]):
        return not is_capitals(field) and not field.has_equals
    if not scan.level or is_pair(following):
        return False
    if following - after > 2 or (following - after == 2 and scan.any_name):
        return True
    if not is_qualified(field):
        return False
    if following[0] == c"[" or (scan.bracket and following[0] != c"("):
        return True
    return is_letter(following[0]) and next_blank(following) < scan.end


cdef inline bint may_precede_level(const Field* field) noexcept nogil:
    """A host or a logger may stand between time and level, but `status ERROR` is a message."""
    if field.end[0] == c" " and not is_upper(field.end[1]):
        return next_blank(field.end + 1)[-1] in b":]" or read_field(field.end + 1).has_dot
    return not is_never_name(span_between(field.start, field.end)) and not has_prefix(field.start, "user ")


cdef inline Text take_name(Scan* scan, Field* field) noexcept nogil:
    cdef Text p = field.start, after = field.end, dot
    cdef bint is_last = after >= scan.end
    if field.has_dot and not is_last and not scan.words:
        if field.has_digit and is_caller(field):
            return start_over(scan, after) if after[-1] == c"]" else accept(scan, after)
        if after[-1] == c":" and is_upper(after[-2]) and scan.time_size and not scan.level:
            dot = after - 1  # Monolog's `channel.INFO:`
            while is_upper(dot[-1]):
                dot -= 1
            if dot[-1] == c"." and level_at(dot) & STANDS_ALONE:
                note_level(scan, level_at(dot), True)
                return take_logger(scan, p, dot - 1, after)
    if scan.time_size and not scan.level and scan.words <= 1 and ends_in_id(after - (after[-1] == c":")):
        return take_tag(scan, after)
    if (scan.time_size or scan.level) and not (scan.logger or scan.words or is_digit(p[0])):
        if is_logger(scan, field):
            dot = digits_before(after - 1) - 1 if after[-1] == c"]" else after - (after[-1] == c":")
            return take_logger(scan, p, dot, after)
    if is_last or (field.has_equals and not is_digit(p[0])):
        return NULL
    if is_value(field):
        scan.values += 1
        return after
    if scan.level or after[-1] == c":" or (scan.lower_words and not (field.has_dot and scan.comma_time)):
        return NULL
    if scan.time_size and has_prefix(p, "main "):
        scan.values += 1
    elif is_capitals(field) or field.has_dot:
        scan.words += 1
    elif has_prefix(after, " [") or (scan.time_size and may_precede_level(field)):
        scan.words += 1
        scan.lower_words += 1
    else:
        return NULL
    return after


cdef inline bint is_prose(const Scan* scan, Text p, Text after) noexcept nogil:
    """A word that is no level, with another after it: how most messages start, and no header goes on."""
    if after[0] != c" " or not is_word(after[1]) or is_upper(after[-1]):
        return False
    return scan.level or not scan.time_size


cdef inline Text take_field(Scan* scan, Text p) noexcept nogil:
    """Past the field at `p`, or NULL if the header cannot go on."""
    cdef Text after = NULL, word_end
    cdef uint32_t level
    cdef Field field
    if is_letter(p[0]):
        word_end = p + count_letters(p)
        level = look_up(&LEVELS.words, p, word_end - p)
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
        after = take_time(scan, p)
    elif p[0] in b"[(":
        return take_bracket(scan, p)
    elif p[0] == c"<":
        if level_at(p + 1):
            return take_level(scan, p + 1, p + 1 + count_letters(p + 1), level_at(p + 1))
        return take_priority(scan, p)
    elif p[0] == c'"' or (p[0] == c"{" and not is_letter(p[1])):
        return NULL
    elif is_separator(p):
        return take_separator(scan, p, next_blank(p))
    if after != NULL:
        return after
    field = read_field(p)
    return take_name(scan, &field)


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


cdef inline void add_starts_after_tags(Line* line, Text p, Text end) noexcept nogil:
    """A wrapper may put `function:` or `Class.method` before a statement's text."""
    cdef Field field
    for _ in range(MOST_TAGS):
        field = read_field(p)
        if not (field.end[-1] == c":" or field.has_dot) or not is_word(p[0]) or is_pair(p):
            return
        p = skip_blanks(field.end, end)
        if p == end:
            return
        line.starts[line.start_count] = p - line.body
        line.start_count += 1


cdef Header read_header(Line* line, uint32_t offset) noexcept nogil:
    cdef Scan scan
    memset(&scan, 0, sizeof(Scan))
    cdef Text body = line.body, p = body + offset, message = p
    scan.line, scan.end = line, body + line.size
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
        add_starts_after_tags(line, body + line.starts[before_prose - 1], scan.end)
        scan.header.ends_in_pair = is_pair(message)
    return scan.header
