"""Members may come in any order and spacing, so that lines which another tool rewrote still read."""

from libc.string cimport memcmp, memcpy

from linestamp.codec.base62 cimport read_hash
from linestamp.codec.buffer cimport buffer_clear, buffer_free, buffer_span
from linestamp.codec.clock cimport DAY_SECONDS, NANOS, days_from_civil
from linestamp.codec.json_in cimport read_json
from linestamp.codec.msgpack cimport Head, head_span, is_text, read_head
from linestamp.codec.simd cimport block_eq, block_load, block_mask, block_or, lowest_bit
from linestamp.codec.span cimport span, span_between, span_end, span_equal, span_is
from linestamp.search.fields cimport severity_name

cdef enum:
    TIME = 1
    PATTERN = 2
    SERVICE = 4
    SEVERITY = 8
    RECORD = 16
    ALL_BUT_RECORD = 15
    SEVERITIES = 7


cdef void line_reader_free(LineReader* reader) noexcept nogil:
    buffer_free(&reader.service)
    buffer_free(&reader.packed)


cdef inline int read_digits(const uint8_t* p, int count) noexcept nogil:
    """Negative if one is no digit."""
    cdef int place, value = 0
    for place in range(count):
        if not c"0" <= p[place] <= c"9":
            return -1
        value = value * 10 + p[place] - c"0"
    return value


cdef bint read_second(LineReader* reader, const uint8_t* p) noexcept nogil:
    cdef int year = read_digits(p, 4), month = read_digits(p + 5, 2), day = read_digits(p + 8, 2)
    cdef int hour = read_digits(p + 11, 2), minute = read_digits(p + 14, 2), second = read_digits(p + 17, 2)
    if year < 1 or min(month, day, hour, minute, second) < 0:
        return False
    reader.second = days_from_civil(year, month, day) * DAY_SECONDS + hour * 3600 + minute * 60 + second
    memcpy(reader.second_text, p, SECOND_CHARS)
    return True


cdef inline bint read_time(LineReader* reader, Span text) noexcept nogil:
    """RFC 3339, in UTC."""
    if text.size <= SECOND_CHARS:
        return False
    if memcmp(text.data, reader.second_text, SECOND_CHARS) != 0 and not read_second(reader, text.data):
        return False
    cdef const uint8_t* p = text.data + SECOND_CHARS
    cdef const uint8_t* end = span_end(text)
    cdef int64_t nanos = 0
    cdef int _, digits = 0
    p += p[0] == c"."
    while p < end and c"0" <= p[0] <= c"9" and digits < 9:
        nanos = nanos * 10 + p[0] - c"0"
        digits += 1
        p += 1
    for _ in range(digits, 9):
        nanos *= 10
    reader.time_ns = <int64_t>(<size_t>reader.second * NANOS + nanos)
    return span_is(span_between(p, end), "Z") or span_is(span_between(p, end), "+00:00")


cdef inline const uint8_t* after_blanks(const uint8_t* p, const uint8_t* end) noexcept nogil:
    while p < end and p[0] <= c" ":
        p += 1
    return p


cdef inline const uint8_t* read_text(
    Buffer* scratch, const uint8_t* p, const uint8_t* end, Span* text
) noexcept nogil:
    """Any value; `text` is empty unless it is a string. One with no escapes stays where it is."""
    cdef const uint8_t* q = p + 1
    cdef unsigned stops = 0
    cdef Head head
    if p < end and p[0] == c'"':
        while end - q >= 16 and not stops:
            stops = block_mask(block_or(block_eq(block_load(q), c'"'), block_eq(block_load(q), c"\\")))
            q += lowest_bit(stops | 0x10000)
        if stops and q[0] == c'"':
            text[0] = span_between(p + 1, q)
            return q + 1
    buffer_clear(scratch)
    p = read_json(scratch, p, end, True)
    text[0] = span(scratch.data, 0)
    if p != NULL and read_head(scratch.data, scratch.data + scratch.size, &head) != NULL and is_text(&head):
        text[0] = head_span(&head)
    return p


cdef inline int member_named(Span key) noexcept nogil:
    if span_is(key, "time"):
        return TIME
    if span_is(key, "pattern_hash"):
        return PATTERN
    if span_is(key, "service"):
        return SERVICE
    return SEVERITY if span_is(key, "severity") else RECORD if span_is(key, "record") else 0


cdef inline int severity_named(Span name) noexcept nogil:
    cdef int severity
    for severity in range(SEVERITIES):
        if name.size and NAMES[severity].data[0] == name.data[0] and span_equal(NAMES[severity], name):
            return severity
    return 0


cdef Span[SEVERITIES] NAMES
for _severity in range(SEVERITIES):
    NAMES[_severity] = severity_name(_severity)


cdef bint read_line(LineReader* reader, Span line) noexcept nogil:
    cdef const uint8_t* end = span_end(line)
    cdef const uint8_t* p = after_blanks(line.data, end)
    cdef const uint8_t* value
    cdef Span text
    cdef int member, found = 0
    reader.subject.record = span(NULL, 0)
    while found != ALL_BUT_RECORD | RECORD:
        if p == end or p[0] not in b"{,":
            return False
        p = read_text(&reader.packed, after_blanks(p + 1, end), end, &text)
        p = after_blanks(p, end) if p != NULL else end
        if p == end or p[0] != c":":
            return False
        member = member_named(text)
        value = after_blanks(p + 1, end)
        if member == RECORD and found == ALL_BUT_RECORD:
            reader.record_json = span_between(value, end)
            return True
        p = read_text(&reader.service if member == SERVICE else &reader.packed, value, end, &text)
        if p == NULL or (member == TIME and not read_time(reader, text)):
            return False
        if member == PATTERN and not read_hash(text, &reader.subject.hash):
            return False
        if member == SERVICE:
            reader.subject.service = text
        elif member == SEVERITY:
            reader.subject.severity = severity_named(text)
        elif member == RECORD:
            reader.record_json = span_between(value, p)
        found |= member
        p = after_blanks(p, end)
    return True


cdef bint unpack_record(LineReader* reader) noexcept nogil:
    if reader.subject.record.data == NULL:
        buffer_clear(&reader.packed)
        if read_json(&reader.packed, reader.record_json.data, span_end(reader.record_json), True) == NULL:
            return False
        reader.subject.record = buffer_span(&reader.packed)
    return True
