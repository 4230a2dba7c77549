# What the fields of one layer tell about the event.

from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.msgpack cimport KIND_UINT, Head, read_head
from linestamp.codec.span cimport Span, span, span_end, span_is
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.chars cimport Text, is_digit, small_number
from linestamp.match.fields cimport (
    CONTAINER, FILE, FUNCTION, LEVEL, LINE, LOGGER, PRIORITY, SERVICE, STREAM, TIME, Fields,
)
from linestamp.match.line cimport Line
from linestamp.match.severity cimport level_of_number, level_of_priority, level_of_text
from linestamp.match.trace cimport LOGGED


cdef inline bint number_of(const Fields* fields, int meaning, uint64_t* number) noexcept nogil:
    cdef Span value = fields.values[meaning]
    cdef Head head
    if fields.packed >> meaning & 1:
        read_head(value.data, span_end(value), &head)
        number[0] = head.value
        return head.kind == KIND_UINT
    number[0] = small_number(value.data, min(value.size, <size_t>9))
    return is_digit(value.data[0]) and is_digit(value.data[value.size - 1])


cdef inline bint take_stream(Line* line, Span name) noexcept nogil:
    if not (span_is(name, "stdout") or span_is(name, "stderr")):
        return False
    line.stream += name.data[3]
    return True


cdef inline void take_fields(Line* line, const Fields* fields, Text limit) noexcept nogil:
    """The outermost layer knows the time, service and stream best; the innermost, the level and the code."""
    cdef uint64_t number
    cdef uint8_t level
    if fields.ranks[<int>LEVEL]:
        level = (
            level_of_number(number) if number_of(fields, LEVEL, &number)
            else level_of_text(fields.values[<int>LEVEL], limit)
        )
        if level:
            line.severity, line.severity_is_firm, line.role = level, True, LOGGED
    if fields.ranks[<int>PRIORITY] and not line.severity_is_firm and number_of(fields, PRIORITY, &number):
        line.severity = level_of_priority(number)
    if fields.ranks[<int>TIME] and line.time.size == 0:
        line.time, line.time_is_packed = fields.values[<int>TIME], fields.packed >> TIME & 1
    if fields.ranks[<int>SERVICE] and line.service.size == 0:
        line.service = fields.values[<int>SERVICE]
        if line.service.data[0] == c"/":  # Docker's container names
            line.service = span(line.service.data + 1, line.service.size - 1)
    line.stream += fields.container
    if fields.ranks[<int>CONTAINER]:
        line.stream += xxh3(fields.values[<int>CONTAINER].data, fields.values[<int>CONTAINER].size)
    if fields.ranks[<int>STREAM]:
        take_stream(line, fields.values[<int>STREAM])
    if fields.ranks[<int>LOGGER]:
        line.logger = fields.values[<int>LOGGER]
    if fields.ranks[<int>FUNCTION]:
        line.function = fields.values[<int>FUNCTION]
    # Docker's driver calls the stream `source`.
    if fields.ranks[<int>FILE] and not take_stream(line, fields.values[<int>FILE]):
        line.file = fields.values[<int>FILE]
    if fields.ranks[<int>LINE] and number_of(fields, LINE, &number):
        line.file_line = number
