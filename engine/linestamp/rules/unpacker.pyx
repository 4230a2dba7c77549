"""Put a compacted line's values back into its template."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_byte, buffer_bytes, buffer_free, buffer_init, buffer_write,
)
from linestamp.codec.span cimport Span, span, span_between, span_end, span_is, span_of
from linestamp.rules.packing cimport (
    FORMAT_VERSION, HEX_LENGTH_BITS, LONG_LENGTH_BITS, MARK, MAX_SHORT_DIGITS, NAME_BITS, NAME_COUNT,
    PREFIX_BYTES, SHORT_LENGTH_BITS, TIE_CHARS, UUID_CHARS, calendar_name, group_bits, has_prefix,
    is_uuid_dash, packing_alphabet, verbatim_digest,
)

VERSION = FORMAT_VERSION

cdef uint8_t SEXTETS[256]  # one more than the value; 0 outside the alphabet
for sextet in range(64):
    SEXTETS[<uint8_t>packing_alphabet()[<int>sextet]] = sextet + 1


cdef struct Values:
    const uint8_t* packed
    const uint8_t* packed_end
    const uint8_t* texts
    const uint8_t* end
    uint32_t bits
    int bit_count
    bint damaged


cdef inline const uint8_t* next_byte(const uint8_t* p, const uint8_t* end, uint8_t byte) noexcept nogil:
    cdef const uint8_t* found = <const uint8_t*>memchr(p, byte, end - p)
    return found if found != NULL else end


cdef uint32_t take_bits(Values* values, int count) noexcept nogil:
    while values.bit_count < count:
        if values.packed == values.packed_end or SEXTETS[values.packed[0]] == 0:
            values.damaged = True
            return 0
        values.bits = values.bits << 6 | SEXTETS[values.packed[0]] - 1
        values.bit_count += 6
        values.packed += 1
    values.bit_count -= count
    return values.bits >> values.bit_count & (1 << count) - 1


cdef void write_number(Buffer* out, Values* values) noexcept nogil:
    cdef int place, size, left = take_bits(values, SHORT_LENGTH_BITS) + 1
    cdef uint32_t group
    cdef uint8_t digits[3]
    if left > MAX_SHORT_DIGITS:
        left += take_bits(values, LONG_LENGTH_BITS)
    while left:
        size = min(left, 3)
        group = take_bits(values, group_bits(size))
        for place in range(size - 1, -1, -1):
            digits[place] = c"0" + group % 10
            group //= 10
        values.damaged |= group != 0
        buffer_write(out, digits, size)
        left -= size


cdef void write_slot(Buffer* out, Values* values, uint8_t letter) noexcept nogil:
    cdef const char* hex_digits = "0123456789abcdef"
    cdef const uint8_t* stop
    cdef uint32_t place, _
    if letter == c"d":
        write_number(out, values)
    elif letter == c"x" or letter == c"X":
        if letter == c"X":
            hex_digits = "0123456789ABCDEF"
        for _ in range(take_bits(values, HEX_LENGTH_BITS) + 1):
            buffer_byte(out, hex_digits[take_bits(values, 4)])
    elif letter == c"u":
        for place in range(<unsigned>UUID_CHARS):
            buffer_byte(out, c"-" if is_uuid_dash(place) else hex_digits[take_bits(values, 4)])
    elif letter == c"c":
        place = take_bits(values, NAME_BITS)
        values.damaged |= place >= NAME_COUNT
        buffer_write(out, calendar_name(place % NAME_COUNT), 3)
    elif letter == c"s" and values.texts < values.end:
        stop = next_byte(values.texts + 1, values.end, MARK)
        buffer_append(out, span_between(values.texts + 1, stop))
        values.texts = stop
    elif letter == c"%":
        buffer_byte(out, letter)
    else:
        values.damaged = True


def template_id(bytes message, bytes stamp):
    if not has_prefix(span_of(message)) or (stamp and not stamp.endswith(message[1:1 + TIE_CHARS])):
        return None
    return message[1:PREFIX_BYTES].decode()


def verbatim(bytes message):
    cdef Span text = span_of(message)
    cdef size_t start = 1 + TIE_CHARS
    if has_prefix(text) and span_is(span(text.data + start, PREFIX_BYTES - start), verbatim_digest()):
        return message[PREFIX_BYTES:]
    return None


def unpack(bytes message, bytes template):
    cdef Span line = span_of(message), form = span_of(template)
    if not has_prefix(line):
        return None
    cdef const uint8_t* texts = next_byte(line.data + PREFIX_BYTES, span_end(line), MARK)
    cdef Values values = Values(line.data + PREFIX_BYTES, texts, texts, span_end(line), 0, 0, False)
    cdef const uint8_t* p = form.data
    cdef const uint8_t* end = span_end(form)
    cdef const uint8_t* slot
    cdef Buffer out
    buffer_init(&out)
    while p < end and not values.damaged:
        slot = next_byte(p, end, c"%")
        buffer_append(&out, span_between(p, slot))
        if slot == end:
            break
        write_slot(&out, &values, slot[1] if slot + 1 < end else 0)
        p = slot + 2
    try:
        if values.damaged or values.packed != values.packed_end or values.texts != values.end:
            return None
        return buffer_bytes(&out)
    finally:
        buffer_free(&out)
