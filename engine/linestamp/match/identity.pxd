"""The name that a line gets."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef enum:
    MAX_CANDIDATES = 32


cdef struct Identity:
    uint64_t hash
    int32_t statement  # an index into the matcher's statements; -1 if `hash` is a shape hash
    uint8_t severity  # the line's own, else the highest among the statements that may have printed it

    # 0 if there is no doubt. Otherwise the number of twins that the evidence could not tell apart, the
    # chosen one included. Only the first MAX_CANDIDATES of their hashes are listed.
    uint32_t candidate_count
    uint64_t candidates[MAX_CANDIDATES]

    # For `Matcher.variables`: the text that the first line is, if any, and from where.
    uint32_t text
    uint32_t start
