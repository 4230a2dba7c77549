# The constant words of a message, as they are gathered.

from libc.stdint cimport uint8_t, uint32_t

from linestamp.codec.simd cimport block_load, block_store
from linestamp.match.chars cimport Text
from linestamp.match.digits cimport Stencil


cdef enum:
    SHAPE_BYTES = 1024  # the words after these do not count
    SPARE_BYTES = 256  # what one window can add, and the overshoot of a block
    MOST_KEPT = 640  # half the sum of those: a word and its blank take two bytes or more


cdef struct Shape:
    uint8_t text[SHAPE_BYTES + SPARE_BYTES]  # the constant words, each followed by a blank
    uint32_t size
    uint32_t count
    Text sources[MOST_KEPT]  # where each word stands in the line; NULL if it does not
    Stencil* stencil


cdef inline void keep_word(Shape* shape, Text word, size_t size) noexcept nogil:
    """`size` is at most 64."""
    cdef uint8_t* out = shape.text + shape.size
    cdef size_t done = 16
    shape.size += size + 1
    shape.sources[shape.count] = word
    shape.count += 1
    block_store(out, block_load(word))
    while done < size:
        block_store(out + done, block_load(word + done))
        done += 16
    out[size] = c" "
