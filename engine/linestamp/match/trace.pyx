# cython: wraparound=True
"""The lines of stack traces, in the spelling of each runtime."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from linestamp.codec.simd cimport lowest_bit
from linestamp.codec.span cimport span_between, span_find, span_literal
from linestamp.match.chars cimport (
    Text, count_digits, digits_before, find_either, has_prefix, has_suffix, is_blank, is_digit, is_letter,
    is_lower, is_upper, is_word, next_blank, skip_blanks, skip_name,
)
from linestamp.match.line cimport UNKNOWN, WARN

# How a line starts, and its role.
PHRASES = {
    b"Traceback (most recent call last)": TRACEBACK,
    b"Exception in thread ": CRASH,
    b"Unhandled exception": CRASH,
    b"Uncaught ": CRASH,
    b"panic: ": CRASH,
    b"fatal error: ": CRASH,
    b"Fatal error: ": CRASH,
    b"PHP Fatal error: ": CRASH,
    b"terminate called ": CRASH,
    b"Segmentation fault": CRASH,
    b"Caused by:": LINK,
    b"During handling of the above exception": LINK,
    b"The above exception was the direct cause": LINK,
    b"Stack trace:": LINK,
    b"Backtrace:": LINK,
    b"stack backtrace:": LINK,
    b"[stacktrace]": LINK,
    b"note: run with `RUST_BACKTRACE": LINK,
    b"note: Some details are omitted": LINK,
    b"PHP Stack trace:": LINK,
    b"PHP  ": FRAME,
    b"created by ": CALL,
    b"[signal SIG": LINK,
    b"exit status ": CALL,
    b"Node.js v": LINK,
    b"--- End of ": FRAME,
    b"Aborted (core dumped)": LINK,
}


cdef struct Phrase:
    const char* text
    size_t size
    uint8_t role


cdef Phrase[32] KNOWN
cdef uint32_t[3][256] CANDIDATES  # a bit for each phrase that has this byte in this place

for number, (text, role) in enumerate(PHRASES.items()):
    KNOWN[number].text, KNOWN[number].size, KNOWN[number].role = <bytes>text, len(text), role
    for place in range(3):
        CANDIDATES[place][text[place]] |= 1 << number


cdef inline uint8_t role_of_phrase(Text p) noexcept nogil:
    cdef uint32_t candidates = CANDIDATES[0][p[0]] & CANDIDATES[1][p[1]] & CANDIDATES[2][p[2]]
    cdef const Phrase* phrase
    while candidates:
        phrase = &KNOWN[lowest_bit(candidates)]
        if memcmp(p, phrase.text, phrase.size) == 0:
            return phrase.role
        candidates &= candidates - 1
    return PLAIN


cdef inline Text last_part(Text p, Text after) noexcept nogil:
    while after > p and after[-1] != c".":
        after -= 1
    return after


cdef inline bint is_go_function(Text p, Text end) noexcept nogil:
    """As zap and pkg/errors print one, with no arguments: `net/http.(*conn).serve`."""
    cdef Text name = last_part(p, end)
    if name == p or not is_lower(p[0]) or skip_name(name) != end or find_either(p, end, c":", c"=") < end:
        return False
    if name[-2] == c")" or has_prefix(p, "runtime.") or has_prefix(p, "main.main"):
        return True
    if has_prefix(p, "main.") or find_either(p, end, c"/", c"/") < end:
        return is_upper(name[0]) or has_prefix(name, "func") or end - name > 4
    return False


cdef inline bint names_exception(Text p, Text after) noexcept nogil:
    if not (after[0] in b":\0" or has_prefix(after, " (") or has_prefix(after, " [")):
        return False
    if after - p == 5 and after[0] != c":":
        return False
    if has_suffix(after, "Error") or has_suffix(after, "Exception") or has_suffix(after, "Throwable"):
        return True
    cdef Text last = last_part(p, after)  # any class in a package, such as `com.example.OutOfStock`
    return after[0] == c":" and is_upper(last[0]) and is_lower(p[0]) and last_part(p, last - 1) > p


cdef inline Text skip_class(Text p) noexcept nogil:
    p = skip_name(p)
    while p[0] == c"\\" or has_prefix(p, "::"):
        p = skip_name(p + 1 + (p[0] == c":"))
    return p


cdef inline bint ends_in_line_number(Text end) noexcept nogil:
    return is_digit(end[-1]) and digits_before(end)[-1] == c":" and is_letter(digits_before(end)[-2])


cdef inline bint is_ruby_place(Text p) noexcept nogil:
    cdef Text after = next_blank(p)
    return has_suffix(after, ":in") and is_digit(after[-4])


cdef inline bint is_numbered_frame(Text p) noexcept nogil:
    """PHP's, gdb's and the sanitizers' `#3 ...`."""
    cdef Text after = p + 1 + count_digits(p + 1)
    if p[0] != c"#" or after == p + 1 or after[0] != c" ":
        return False
    return after[1] in b" /{" or has_prefix(after, " 0x") or has_prefix(after, " [internal")


cdef uint8_t indented_role(Text p, Text end) noexcept nogil:
    if has_prefix(p, 'File "'):
        return PYTHON_FRAME
    if has_prefix(p, "at ") or has_prefix(p, "... ") or has_prefix(p, "---> ") or has_prefix(p, "--- End of"):
        return FRAME
    if has_prefix(p, "Suppressed: ") or has_prefix(p, "Caused by: ") or has_prefix(p, "thrown in "):
        return FRAME
    if is_numbered_frame(p) or is_ruby_place(p + has_prefix(p, "from ") * 5):
        return FRAME
    if p[-1] == c"\t" and ends_in_line_number(next_blank(p)):
        return FRAME
    if has_prefix(p, "+ Exception Group Traceback"):
        return CRASH
    return EXCEPTION if is_upper(p[0]) and names_exception(p, skip_name(p)) and p[-1] == c" " and (
        find_either(p, skip_name(p), c".", c".")[0] == c"."
    ) else INDENTED


cdef uint8_t trace_role(Text p, Text end) noexcept nogil:
    if is_blank(p[0]):
        p = skip_blanks(p, end)
        return indented_role(p, end) if p < end else BLANK
    cdef uint8_t role = role_of_phrase(p)
    if role != PLAIN:
        return role
    cdef Text after = skip_class(p), field_end
    if names_exception(p, after):
        return EXCEPTION
    if after[0] == c" ":
        if has_prefix(p, "goroutine ") and has_suffix(end, "]:"):
            return GOROUTINE
        if has_prefix(p, "thread '") and is_panic(p, end):
            return CRASH_WITH_TEXT if end[-1] == c":" else CRASH
        if has_prefix(p, "Next ") and names_exception(p + 5, skip_class(p + 5)):
            return LINK
        return FRAME if has_prefix(p, "at ") and end[-1] == c")" and ends_in_line_number(end - 1) else PLAIN
    field_end = next_blank(p)
    if is_numbered_frame(p):
        return FRAME
    if has_prefix(p, "==") and has_suffix(field_end, "==ERROR:"):  # the sanitizers
        return CRASH_WITH_TEXT
    if is_ruby_place(p):
        return CRASH if end[-1] == c")" else FRAME
    if field_end == end and ends_in_line_number(end) and (p[0] == c"/" or p[4] == c":"):
        return CRASH_WITH_TEXT  # Node names the file, then quotes the line
    if end[-1] == c")" and is_word(p[0]) and find_either(p, field_end, c"(", c"(") < field_end:
        return CALL
    if field_end == end and is_go_function(p, end):
        return GO_FUNCTION
    if end - p <= 2 and end[-1] in b"}^":
        return INDENTED
    return NAMED if is_letter(p[0]) and (after == end or has_prefix(after, ": ")) else PLAIN


cdef inline bint is_panic(Text p, Text end) noexcept nogil:
    return span_find(span_between(p, end), span_literal(" panicked at ")) != NULL


cdef bint joins(const Binder* binder, uint8_t role) noexcept nogil:
    cdef uint8_t state = binder.state
    if state == NO_HEAD or state == AWAITING_MESSAGE or role == HEADER_ALONE:
        return False
    if state == HEAD_ONLY:
        if binder.head_severity >= WARN:
            return role >= EXCEPTION
        # With no level, the head may be an exception of a form that is not known here.
        return role >= LINK and binder.head_severity == UNKNOWN
    if role == BLANK or role == INDENTED or role >= LINK or state == AWAITING_TEXT:
        return True
    if role == NAMED:
        return state == IN_PYTHON
    if role == CALL:
        return state == IN_GO
    if role == GOROUTINE:
        return state == OPENED or state == IN_GO
    if role == EXCEPTION:
        return state == OPENED or state == IN_PYTHON
    return role != PLAIN and state == OPENED


cdef uint8_t state_after(uint8_t state, uint8_t role) noexcept nogil:
    if role == HEADER_ALONE:
        return AWAITING_MESSAGE
    if role == TRACEBACK or role == PYTHON_FRAME:
        return IN_PYTHON
    if role == GOROUTINE or role == GO_FUNCTION:
        return IN_GO
    if role == CRASH_WITH_TEXT:
        return AWAITING_TEXT
    if state == IN_PYTHON and (role == EXCEPTION or role == NAMED):
        return IN_FRAMES
    if role == EXCEPTION or role == CRASH or role == LINK or state == AWAITING_TEXT:
        return OPENED
    if role == FRAME and state != IN_GO and state != IN_PYTHON:
        return IN_FRAMES
    return state


cdef bint follow_trace(Binder* binder, uint8_t role, uint8_t severity) noexcept nogil:
    cdef bint joined = joins(binder, role)
    if binder.state == AWAITING_MESSAGE and role >= INDENTED:
        severity = max(severity, binder.head_severity)
    if not joined:
        binder.state, binder.head_severity = HEAD_ONLY, severity
    binder.state = state_after(binder.state, role)
    return joined
