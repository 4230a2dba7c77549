# cython: wraparound=True
# The other fields of a header: loggers, callers, separators, and those that are held back.

from linestamp.codec.span cimport span_between
from linestamp.match.chars cimport (
    Text, count_digits, digits_before, has_prefix, has_suffix, is_blank, is_digit, is_letter, is_upper,
    is_word, next_blank, skip_blanks,
)
from linestamp.match.context cimport introduces_value
from linestamp.match.headerfield cimport (
    Field, ends_in_id, first_capital, is_caller, is_capitals, is_class_name, is_class_path, is_pair,
    is_qualified, is_value, read_field,
)
from linestamp.match.headerscan cimport Scan, accept, start_over, note_level, level_at, take_logger, take_tag
from linestamp.match.line cimport DEBUG, INFO, WARN
from linestamp.match.severity cimport STANDS_ALONE


cdef inline bint is_redis(Text p) noexcept nogil:
    """It starts a line with its process and role, and has marks for levels."""
    p += count_digits(p)
    return p[0] == c":" and p[1] in b"MSCX" and p[2] == c" "


cdef inline Text take_separator(Scan* scan, Text p, Text end) noexcept nogil:
    cdef Text name = end + 1, after
    if scan.words:
        return NULL
    if scan.time_size and not scan.level and end - p == 1 and p[0] in b"-*#" and is_redis(scan.line.body):
        note_level(scan, WARN if p[0] == c"#" else INFO if p[0] == c"*" else DEBUG, True)
        return start_over(scan, end)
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
        if (not scan.level or scan.never_class) and not is_qualified(field):
            return False
        return is_class_name(field, scan.any_name)
    if following[0] == c"|" or after[0] == c"\t":
        if scan.column == NULL or is_pair(following):
            return False
        return skip_blanks(scan.column + 1, after) == field.start
    if following[0] in b"-:" and is_blank(following[1 + (following[1] == c"-")]):
        if following[0] == c":" and following - after == 1 and not scan.any_name:
            return is_class_path(field)
        return not is_capitals(field) and not field.has_equals
    if not scan.level or following[0] in b"=(":
        return False
    if following - after > 2 or (following - after == 2 and scan.any_name):
        return is_word(after[-1]) and not is_pair(following)
    if not is_qualified(field):
        return False
    if following[0] == c"[" or is_class_path(field):
        return True
    # A setting's or an event's name starts many a message, so a bare module name must have prose after it.
    if not scan.time_size or scan.bracket or not is_letter(following[0]) or is_pair(following):
        return False
    return next_blank(following) < scan.end and first_capital(field) == after


cdef inline bint may_precede_level(const Field* field) noexcept nogil:
    """A host or a logger may stand between time and level, but `status ERROR` is a message."""
    if field.end[0] == c" " and not is_upper(field.end[1]):
        return next_blank(field.end + 1)[-1] in b":]" or read_field(field.end + 1).has_dot
    return not introduces_value(span_between(field.start, field.end))


cdef inline bint is_whole_place(const Field* field, bint after_level) noexcept nogil:
    """No logger follows glog's `file.go:12]` or loguru's `| module:function:12`."""
    return field.end[-1] == c"]" or (after_level and has_suffix(field.start, "| "))


cdef inline Text take_name(Scan* scan, Field* field) noexcept nogil:
    cdef Text p = field.start, after = field.end, dot
    cdef bint is_last = after >= scan.end
    if field.has_dot and not is_last and not scan.words:
        if field.has_digit and is_caller(field):
            return start_over(scan, after) if is_whole_place(field, scan.level) else accept(scan, after)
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
