"""Find the end of one msgpack value that may arrive in pieces. Each byte is passed once."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from linestamp.codec.msgpack cimport KIND_INVALID, Head, child_count, read_head
from linestamp.codec.span cimport Span, span_between, span_starts


cdef enum:
    STACK_DEPTH = 128
    REPEATS = 4


cdef enum Outcome:
    DONE
    NEEDS_MORE
    INVALID
    TOO_DEEP


cdef struct Walk:
    uint64_t left  # values still to pass in the innermost container
    size_t depth
    size_t max_depth
    uint64_t outer[STACK_DEPTH]


cdef inline void walk_begin(Walk* walk, size_t max_depth) noexcept nogil:
    walk.left = 1
    walk.depth = 0
    walk.max_depth = min(max_depth, <size_t>STACK_DEPTH)


# Maps in earlier records of the same buffer, by their place in the record. A forwarder's metadata repeats
# whole, and comparing is quicker than walking.
cdef struct Repeats:
    size_t depth  # of a record's values
    Span[REPEATS] maps


cdef inline void repeats_begin(Repeats* repeats, size_t depth) noexcept nogil:
    memset(repeats, 0, sizeof(Repeats))
    repeats.depth = depth


cdef inline Outcome walk_on(
    Walk* walk, const uint8_t** at, const uint8_t* end, Repeats* repeats
) noexcept nogil:
    """Move `at` to the value's end, or else to the head that could not be passed."""
    cdef const uint8_t* p = at[0]
    cdef const uint8_t* after
    cdef uint64_t left = walk.left
    cdef size_t depth = walk.depth
    cdef Outcome outcome = DONE
    cdef Head head
    cdef const uint8_t* opened = NULL
    cdef Span* earlier = NULL
    while True:
        while left == 0 and depth:
            depth -= 1
            left = walk.outer[depth]
            if opened != NULL and depth == repeats.depth:
                earlier[0], opened = span_between(opened, p), NULL
        if left == 0:
            break
        after = read_head(p, end, &head)
        if after == NULL:
            outcome = INVALID if head.kind == KIND_INVALID else NEEDS_MORE
            break
        if child_count(&head):
            if depth == repeats.depth:
                earlier = &repeats.maps[left // 2 % REPEATS]
                if earlier.size and span_starts(span_between(p, end), earlier[0]):
                    p, left = p + earlier.size, left - 1
                    continue
                opened = p
            if depth == walk.max_depth:
                outcome = TOO_DEEP
                break
            walk.outer[depth] = left - 1
            depth += 1
            left = child_count(&head)
        else:
            left -= 1
        p = after
    at[0] = p
    walk.left = left
    walk.depth = depth
    return outcome


cdef inline uint64_t promised_bytes(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """The size that the head of an unfinished string announces; 0 until that head is whole."""
    cdef Head head
    head.value = 0
    read_head(p, end, &head)
    return head.value
