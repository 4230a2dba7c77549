"""Turns events into the tokens of their frame, leaving out those that it has already."""

from libc.stdint cimport uint32_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span


cdef enum:
    SEEN_SLOTS = 16384


cdef struct Seen:
    uint64_t hash
    uint32_t frame  # the last one that had it; COMMON once every frame is taken to
    uint32_t frames


cdef struct Tokenizer:
    Seen* seen  # SEEN_SLOTS of them, zeroed; NULL keeps every token
    uint32_t frame  # counts from 1
    Buffer tokens  # of this frame
    Buffer labels  # of this frame
    Buffer common  # of words that so many frames have that they are kept once, for all
    size_t common_room  # words stop becoming common when `common` is this large
    Buffer padded
    bint sharing  # inside a value that has just become common
    bint overflowed  # this frame has too many tokens to keep


cdef void tokenizer_free(Tokenizer* tokenizer) noexcept nogil
# One well-formed msgpack value. Within it, values count and keys do not.
cdef void add_field(Tokenizer* tokenizer, Span packed) noexcept nogil
# The service, severity or pattern hash, as text. `source` is from search/fields.pxd.
cdef void add_label(Tokenizer* tokenizer, int source, Span label) noexcept nogil
