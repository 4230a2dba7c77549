"""One walk over a msgpack record, for the fields that say what the event is."""

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer, buffer_advance, buffer_reserve
from linestamp.codec.decimal cimport DECIMAL_BYTES, put_number
from linestamp.codec.msgpack cimport (
    KIND_BOOL, KIND_FLOAT, KIND_MAP, KIND_NEGATIVE, KIND_UINT, Head, child_count, head_span, is_text,
    put_byte, put_bytes, read_head, skip_values,
)
from linestamp.codec.span cimport Span, span_between, span_end, span_is, span_literal
from linestamp.match.chars cimport Text, is_blank, is_digit, is_word
from linestamp.match.mapentry cimport read_entry
from linestamp.match.kubernetes cimport read_pod
from linestamp.match.wordtable cimport Words

from linestamp.match import vocabulary

cdef enum:
    DEEPEST = 3  # `log.origin.file.line`
    LONGEST_PAIR_PART = 256


def _ranked(names, meaning, top=FIRST_RANK):
    return {name: meaning | (top - RANK * place) for place, name in reversed(list(enumerate(names)))}


cdef dict key_numbers(message_keys, service_keys, str stamp_key):
    numbers = {"kubernetes": KUBERNETES} | vocabulary.numbered(vocabulary.NESTING_KEYS, NESTING)
    for meaning, names in (
        (LEVEL, vocabulary.LEVEL_KEYS), (TIME, vocabulary.TIME_KEYS), (LOGGER, vocabulary.LOGGER_KEYS),
        (FUNCTION, vocabulary.FUNCTION_KEYS), (FILE, vocabulary.FILE_KEYS), (LINE, vocabulary.LINE_KEYS),
        (PRIORITY, vocabulary.PRIORITY_KEYS), (STREAM, "stream"), (CONTAINER, vocabulary.CONTAINER_KEYS),
    ):
        numbers |= _ranked(names.split(), meaning)
    numbers |= _ranked([*service_keys, *vocabulary.OTHER_SERVICE_KEYS.split()], SERVICE)
    # The usual keys stay, behind those that are set: a custom envelope may hold ordinary JSON.
    numbers |= _ranked([*message_keys, *vocabulary.MESSAGE_KEYS.split()], MESSAGE)
    return numbers | {stamp_key: STAMP}


cdef inline bint may_nest(uint8_t meaning) noexcept nogil:
    return meaning in (MESSAGE, SERVICE, FILE, TIME, NESTING)


cdef Text walk(
    Walker* walker, Text p, Text end, uint64_t count, Fields* fields, int depth, uint8_t parent
) noexcept nogil:
    cdef Head name, value
    cdef uint32_t key
    cdef uint8_t meaning
    cdef Text start, value_head
    while count and p != NULL:
        count -= 1
        start = p
        p = read_entry(walker.keys, p, end, &key, &name, &value, &value_head)
        if p == NULL:
            break
        meaning = key & MEANING_BITS
        if depth and key:
            if parent in (SERVICE, FILE) and span_is(head_span(&name), "name"):
                key, meaning = parent | FIRST_RANK, parent
            key -= FIRST_RANK // 2 if key > MEANING_BITS else 0
        if is_text(&value):
            if key and offer(fields, key, head_span(&value)) and meaning == MESSAGE:
                fields.message_head = value_head
        elif value.kind == KIND_UINT or value.kind == KIND_FLOAT:
            if meaning in (LEVEL, TIME, LINE, PRIORITY) and offer(fields, key, span_between(value_head, p)):
                fields.packed |= 1 << meaning
        elif value.kind == KIND_MAP and meaning == KUBERNETES:
            p = read_pod(&walker.pod, value_head, end)
            fields.container = walker.pod.container
            offer(fields, SERVICE | 2 * FIRST_RANK, walker.pod.service)
        elif value.kind == KIND_MAP and may_nest(meaning) and depth < DEEPEST:
            p = walk(walker, p, end, value.value, fields, depth + 1, meaning)
            if meaning == MESSAGE and depth == 0 and p != NULL:
                fields.message_map = span_between(value_head, p)
        else:
            p = skip_values(p, end, child_count(&value))
        if meaning == STAMP and depth == 0 and p != NULL:
            fields.stamp = span_between(start, p)
    return p


cdef Text read_fields(Walker* walker, Text p, Text end, Fields* fields) noexcept nogil:
    cdef Head head
    clear_fields(fields)
    p = read_head(p, end, &head)
    if p == NULL or head.kind != KIND_MAP:
        return NULL
    return walk(walker, p, end, head.value, fields, 0, NO_MEANING)


cdef uint8_t* put_key(uint8_t* out, Span key) noexcept nogil:
    cdef size_t place
    cdef uint8_t byte
    if key.size == 0 or is_digit(key.data[0]) or key.data[0] in b".-/":
        out = put_byte(out, c"_")
    for place in range(min(key.size, <size_t>LONGEST_PAIR_PART)):
        byte = key.data[place]
        out = put_byte(out, byte if is_word(byte) or byte in b".-/@" else c"_")
    return put_byte(out, c"=")


cdef uint8_t* put_value(uint8_t* out, const Head* value) noexcept nogil:
    cdef size_t place
    cdef uint8_t byte
    if value.kind in (KIND_UINT, KIND_NEGATIVE) or (value.kind == KIND_FLOAT and isfinite(value.real)):
        return put_number(out, value)
    if value.kind == KIND_BOOL:
        return put_bytes(out, span_literal("true") if value.value else span_literal("false"))
    out = put_byte(out, c'"')
    for place in range(min(value.value, <uint64_t>LONGEST_PAIR_PART) if is_text(value) else 0):
        byte = value.payload[place]
        out = put_byte(out, c" " if is_blank(byte) or byte in b'"\\' else byte)
    return put_byte(out, c'"')


cdef void write_pairs(const Words* keys, Span record, Buffer* out) noexcept nogil:
    cdef Head head, name, value
    cdef uint32_t key
    cdef Text end = span_end(record), value_head
    cdef Text p = read_head(record.data, end, &head)
    cdef uint8_t* room
    for _ in range(head.value):
        p = read_entry(keys, p, end, &key, &name, &value, &value_head)
        p = skip_values(p, end, child_count(&value))
        if is_text(&name) and key not in (STAMP, KUBERNETES):
            room = buffer_reserve(out, 2 * LONGEST_PAIR_PART + DECIMAL_BYTES)
            if room != NULL:
                buffer_advance(out, put_byte(put_value(put_key(room, head_span(&name)), &value), c" "))
