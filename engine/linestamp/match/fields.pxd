from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.match.chars cimport Text
from linestamp.match.kubernetes cimport Pod
from linestamp.match.wordtable cimport Words


cdef enum Meaning:
    NO_MEANING
    MESSAGE
    LEVEL
    TIME
    SERVICE
    LOGGER
    FUNCTION
    FILE
    LINE
    PRIORITY
    STREAM
    CONTAINER
    KEPT_MEANINGS  # of the above, the best value is kept
    STAMP
    KUBERNETES
    NESTING

cdef enum:
    MEANING_BITS = 0xFF  # a key's number holds its meaning, and above that its rank: the highest wins
    RANK = 0x100
    FIRST_RANK = 0x10000


cdef struct Walker:
    const Words* keys
    Pod pod


cdef struct Fields:
    uint32_t ranks[<int>KEPT_MEANINGS]  # 0 where nothing was found
    Span values[<int>KEPT_MEANINGS]
    uint32_t packed  # a bit for each meaning whose value is a msgpack number, not text
    Text message_head
    Span stamp
    Span message_map  # a map under a message key
    uint64_t container  # a hash of the pod and container


cdef inline void clear_fields(Fields* fields) noexcept nogil:
    cdef int meaning
    for meaning in range(<int>KEPT_MEANINGS):
        fields.ranks[meaning] = 0
    fields.packed = fields.container = fields.stamp.size = fields.message_map.size = 0
    fields.stamp.data = NULL


cdef inline bint offer(Fields* fields, uint32_t key, Span value) noexcept nogil:
    """Keep the value unless a better key has one. Of two equal keys the last wins, as in Fluent Bit."""
    cdef uint8_t meaning = key & MEANING_BITS
    if meaning >= KEPT_MEANINGS or key < fields.ranks[meaning] or (value.size == 0 and meaning != MESSAGE):
        return False
    fields.ranks[meaning] = key
    fields.values[meaning] = value
    fields.packed &= ~(1 << meaning)
    return True


cdef dict key_numbers(message_keys, service_keys, str stamp_key)

# Past the msgpack map at `p`, or NULL if it is malformed or no map.
cdef Text read_fields(Walker* walker, Text p, Text end, Fields* fields) noexcept nogil

# A well-formed map as `key=value` pairs.
cdef void write_pairs(const Words* keys, Span record, Buffer* out) noexcept nogil
