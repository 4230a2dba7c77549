"""Finding a field's values. Each look-up is linear in the size of the record."""

from libc.math cimport isfinite
from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.decimal cimport DECIMAL_BYTES, put_number
from linestamp.codec.msgpack cimport (
    KIND_ARRAY, KIND_BOOL, KIND_EXT, KIND_FLOAT, KIND_MAP, KIND_NIL, KIND_STR, Head, child_count, head_span,
    is_text, read_head, skip_values,
)
from linestamp.codec.simd cimport block_eq, block_load, block_mask, block_or, lowest_bit
from linestamp.codec.span cimport (
    Span, span, span_between, span_end, span_equal, span_find, span_literal, span_starts,
)

cdef enum:
    DEEPEST = 128  # values that nest deeper are not searched

cdef const char** SEVERITIES = ["UNKNOWN", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"]


cdef struct Walk:
    const uint8_t* end
    Visitor visitor
    void* context
    bint into_maps
    bint found  # the path exists
    bint stopped


cdef struct PairVisit:
    Span key
    Visitor visitor
    void* context


cdef Span severity_name(int severity) noexcept nogil:
    return span_literal(SEVERITIES[severity if 0 <= severity <= 6 else 0])


cdef inline bint visit_scalar(const Head* head, Walk* walk) noexcept nogil:
    cdef uint8_t[DECIMAL_BYTES] digits
    cdef Span text
    if is_text(head):
        text = head_span(head)
    elif head.kind == KIND_NIL:
        text = span_literal("null")
    elif head.kind == KIND_BOOL:
        text = span_literal(<const char*>"true" if head.value else <const char*>"false")
    elif head.kind == KIND_EXT or (head.kind == KIND_FLOAT and not isfinite(head.real)):
        return False
    else:
        text = span_between(digits, put_number(digits, head))
    return walk.visitor(text, walk.context)


cdef const uint8_t* walk_value(const uint8_t* p, Span path, Walk* walk, int depth) noexcept nogil:
    """Visit the scalars at `path` under the value at `p`. Returns its end, or NULL to go no further."""
    cdef Head head, key
    cdef uint64_t _
    cdef Span name
    p = read_head(p, walk.end, &head)
    if p == NULL:
        return NULL
    walk.found |= path.size == 0
    if head.kind != KIND_MAP and head.kind != KIND_ARRAY:
        walk.stopped = path.size == 0 and visit_scalar(&head, walk)
        if walk.stopped:
            return NULL
        return p
    if depth == DEEPEST or (head.kind == KIND_MAP and path.size == 0 and not walk.into_maps):
        return skip_values(p, walk.end, child_count(&head))
    for _ in range(head.value):
        if head.kind == KIND_ARRAY:
            p = walk_value(p, path, walk, depth + 1)
        else:
            p = read_head(p, walk.end, &key)
            if p != NULL and key.kind != KIND_STR:
                p = skip_values(p, walk.end, child_count(&key))
            if p == NULL:
                return NULL
            name = head_span(&key)
            if path.size == 0 or (key.kind == KIND_STR and span_equal(path, name)):
                p = walk_value(p, span(NULL, 0), walk, depth + 1)
            elif key.kind == KIND_STR and leads_to(path, name):
                p = walk_value(p, span_between(path.data + name.size + 1, span_end(path)), walk, depth + 1)
            else:
                p = skip_values(p, walk.end, 1)
        if p == NULL:
            return NULL
    return p


cdef inline bint leads_to(Span path, Span name) noexcept nogil:
    """A key may hold dots itself, as Kubernetes labels do."""
    return path.size > name.size + 1 and path.data[name.size] == c"." and span_starts(path, name)


cdef bint visit_scalars(Span value, Visitor visitor, void* context) noexcept nogil:
    cdef Walk walk = Walk(span_end(value), visitor, context, True, False, False)
    walk_value(value.data, span(NULL, 0), &walk, 0)
    return walk.stopped


cdef Span message_of(Span record, const MessageKeys* keys) noexcept nogil:
    cdef Span message = span(NULL, 0)
    cdef size_t rank, best = keys.count
    cdef Head head, key, value
    cdef uint64_t _
    cdef const uint8_t* end = span_end(record)
    cdef const uint8_t* p = read_head(record.data, end, &head)
    if p == NULL or head.kind != KIND_MAP:
        return message
    for _ in range(head.value):
        p = read_head(p, end, &key)
        p = skip_values(p, end, child_count(&key)) if p != NULL else NULL
        p = read_head(p, end, &value) if p != NULL else NULL
        if p == NULL:
            break
        for rank in range(best if key.kind == KIND_STR and is_text(&value) else 0):
            if span_equal(head_span(&key), keys.keys[rank]):
                message, best = head_span(&value), rank
                break
        p = skip_values(p, end, child_count(&value)) if best else NULL
        if p == NULL:
            break
    return message


cdef inline bint is_key_byte(uint8_t byte) noexcept nogil:
    return is_word_byte(byte) or byte in b".-@"


cdef inline bint starts_pair(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef const uint8_t* start = p
    while p < end and is_key_byte(p[0]):
        p += 1
    return start < p < end and p[0] == c"="


cdef inline const uint8_t* next_sign(const uint8_t* p, const uint8_t* end) noexcept nogil:
    cdef unsigned signs
    while end - p >= 16:
        signs = block_mask(block_or(block_eq(block_load(p), c"="), block_eq(block_load(p), c":")))
        if signs:
            return p + lowest_bit(signs)
        p += 16
    while p < end and p[0] not in b"=:":
        p += 1
    return p


cdef const uint8_t* read_pair_value(
    const uint8_t* p, const uint8_t* end, bint json, Span* value
) noexcept nogil:
    """A value never ends inside a word, which the archive's index relies on."""
    cdef const uint8_t* start = p
    if p < end and p[0] in b"\"'":
        p += 1
        while p < end and p[0] != start[0]:
            p += 2 if p[0] == c"\\" and p + 1 < end else 1
        value[0] = span_between(start + 1, p)
        return p + (p < end)
    if p < end and p[0] == c"{":
        value[0] = span(p, 0)
        return p
    while p < end and p[0] > c" " and not (p[0] in b",;&" and (json or starts_pair(p + 1, end))):
        p += 1
    value[0] = span_between(start, p)
    while value.size and start[value.size - 1] in b",;.)]}\"'":
        value.size -= 1
    return p


cdef bint next_pair(Span* text, Pair* pair) noexcept nogil:
    cdef const uint8_t* end = span_end(text[0])
    cdef const uint8_t* p = text.data
    cdef const uint8_t* key
    cdef const uint8_t* key_end
    cdef bint json
    while p < end:
        p = next_sign(p, end)
        if p == end:
            break
        json = p[0] == c":"
        key = key_end = p - (json and p > text.data)
        p += 1
        if json and key_end[0] != c'"':
            continue
        while key > text.data and is_key_byte((key - 1)[0]):
            key -= 1
        while key < key_end and key[0] in b".-":
            key += 1
        if key == key_end:
            continue
        while json and p < end and p[0] == c" ":
            p += 1
        pair.key = span_between(key, key_end)
        text[0] = span_between(read_pair_value(p, end, json, &pair.value), end)
        return True
    return False


cdef bint visit_text(Span record, const MessageKeys* keys, Visitor visitor, void* context) noexcept nogil:
    cdef Span text = message_of(record, keys)
    return visitor(text, context) if text.data else visit_scalars(record, visitor, context)


cdef bint visit_pairs(Span text, void* context) noexcept nogil:
    cdef const PairVisit* visit = <const PairVisit*>context
    cdef Pair pair
    if span_find(text, visit.key) == NULL:
        return False
    while next_pair(&text, &pair):
        if span_equal(pair.key, visit.key) and visit.visitor(pair.value, visit.context):
            return True
    return False


cdef bint visit_field(
    const Subject* subject, const Field* field, const MessageKeys* keys, Visitor visitor, void* context
) noexcept nogil:
    cdef uint8_t[HASH_CHARS] digits
    if field.source == SOURCE_TEXT:
        return visit_text(subject.record, keys, visitor, context)
    if field.source == SOURCE_SEVERITY:
        return visitor(severity_name(subject.severity), context)
    if field.source == SOURCE_SERVICE:
        return visitor(subject.service, context)
    if field.source == SOURCE_PATTERN:
        return visitor(span_between(digits, write_hash(digits, subject.hash)), context)
    cdef Walk walk = Walk(span_end(subject.record), visitor, context, False, False, False)
    cdef PairVisit pairs = PairVisit(field.path, visitor, context)
    walk_value(subject.record.data, field.path, &walk, 0)
    return walk.stopped if walk.found else visit_text(subject.record, keys, visit_pairs, &pairs)
