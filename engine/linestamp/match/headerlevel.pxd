# cython: wraparound=True
# The level in a header, alone or in a bracket.

from libc.stdint cimport uint32_t

from linestamp.codec.span cimport span_between, span_end
from linestamp.match.chars cimport (
    Text, closing_bracket, count_digits, count_letters, has_prefix, is_blank, is_digit, is_letter, is_upper,
    is_word, next_blank, skip_blanks, skip_name,
)
from linestamp.match.headerscan cimport (
    Scan, accept, end_prefix, level_at, note_level, note_time, start_over, take_logger,
)
from linestamp.match.line cimport FATAL
from linestamp.match.severity cimport IS_LETTER, LEVEL_BITS, STANDS_ALONE
from linestamp.match.timestamp cimport skip_time

cdef enum:
    TRACING_TIME = 27  # bytes in 2025-03-04T10:00:00.123456Z


cdef inline uint32_t level_in_bracket(Scan* scan, Text p, Text closer, bint after_time) noexcept nogil:
    """`[INFO ]`, `[10:00:00 INF]`, `[I 250304 10:00:00 web:12]`, `[core:error]`, `[main/INFO]`."""
    p = skip_blanks(p, closer)
    cdef uint32_t word = level_at(p)
    cdef Text after = p + count_letters(p)
    if word and (skip_blanks(after, closer) == closer or (after_time and word & STANDS_ALONE)):
        p = skip_blanks(after, closer)
        if p < closer and after[0] == c" " and scan.line.logger.size == 0:
            scan.line.logger = span_between(p, closer)
        return word
    cdef Text time_end
    if word & (IS_LETTER | STANDS_ALONE) and after[0] == c" ":
        time_end = skip_time(after + 1, scan.line.stencil)
        if time_end != NULL:
            note_time(scan, after + 1, time_end)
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
        time_end = skip_time(p + 1, scan.line.stencil)
        if time_end != NULL:
            note_time(scan, p + 1, time_end)
        word = level_in_bracket(scan, time_end if time_end != NULL else p + 1, closer, time_end != NULL)
    if word and (scan.words == 0 or scan.time_size):
        note_level(scan, word, True)
        if time_end != NULL and span_end(scan.line.logger) == closer:
            return start_over(scan, after)
        scan.never_class |= time_end != NULL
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


cdef inline Text skip_spans(Text p, Text end) noexcept nogil:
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
        after[0] in b":|[>\t" or (after[0] == c" " and (after[1] in b" |[" or has_prefix(after, " - ")))
    )
    if not marked and (not word & STANDS_ALONE or has_prefix(after, " =")):
        return NULL
    if scan.values or scan.words:
        if scan.level or not scan.time_size or (scan.words and not is_upper(p[1])):
            return NULL
        if scan.words and not scan.values and not scan.lower_words and not scan.comma_time:
            return NULL  # `HTTP ERROR 500`
    note_level(scan, word, not opens_crash(p, after))
    if scan.time_size and after[-7] == c"Z" and after[0] == c" ":  # as Rust's tracing pads its level
        name_end = skip_spans(after, scan.end)
        scan.any_name = scan.time_size == TRACING_TIME or name_end > after
        return accept(scan, name_end)
    if has_prefix(after, " in ") and scan.comma_time and skip_name(after + 4)[0] == c":":  # Flask
        return take_logger(scan, after + 4, skip_name(after + 4), skip_name(after + 4) + 1)
    if after[0] == c":" and is_word(after[1]) and word & STANDS_ALONE:  # Python's `INFO:name:message`
        name_end = skip_name(after + 1)
        while name_end[0] == c"-":
            name_end = skip_name(name_end + 1)
        if name_end[0] == c":":
            return take_logger(scan, after + 1, name_end, name_end + 1)
    return accept(scan, after + (after[0] in b":,>]"))
