# cython: wraparound=True
"""A readable name for a shape. Only words of a fixed list get into it, so no value reaches a metric."""

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

from linestamp.match.chars cimport is_letter, is_lower, is_upper
from linestamp.match.kept cimport Shape
from linestamp.match.line cimport Line
from linestamp.match.shape cimport read_shape
from linestamp.match.wordtable cimport WordTable, look_up

from pathlib import Path

from linestamp.match import vocabulary

cdef enum:
    MOST_WORDS = 6
    LONGEST_WORD = 24

cdef WordTable COMMON_WORDS = WordTable(
    vocabulary.numbered(Path(vocabulary.__file__).with_name("label_words.txt").read_text(encoding="ascii"))
)


cdef inline bint starts_hump(const uint8_t* p) noexcept nogil:
    return is_upper(p[0]) and (is_lower(p[-1]) or is_lower(p[1]))


cdef inline bint is_common(const uint8_t* word, size_t size) noexcept nogil:
    """The list has stems; their regular inflections count too."""
    cdef uint8_t[LONGEST_WORD + 8] stem
    cdef size_t cut = 0
    if look_up(&COMMON_WORDS.words, word, size):
        return True
    if size >= 4 and word[size - 1] == c"s":
        return look_up(&COMMON_WORDS.words, word, size - 1)
    if size >= 5 and word[size - 2] == c"e" and word[size - 1] == c"d":
        cut = size - 2
    elif size >= 6 and word[size - 3] == c"i" and word[size - 2] == c"n" and word[size - 1] == c"g":
        cut = size - 3
    else:
        return False
    memcpy(stem, word, sizeof(stem))
    stem[cut] = c"e"
    return look_up(&COMMON_WORDS.words, stem, cut + 1) or look_up(
        &COMMON_WORDS.words, stem, cut - (stem[cut - 1] == stem[cut - 2] and stem[cut - 1] not in b"ls")
    )


cdef size_t shape_label(const Line* line, uint8_t* out) noexcept nogil:
    cdef Shape shape
    cdef uint8_t[LONGEST_WORD + 8] word = b"................................"
    cdef size_t size = 0, length
    cdef uint32_t place = 0, words = 0
    read_shape(line, &shape)
    while place < shape.size and words < MOST_WORDS:
        length = 0
        while is_letter(shape.text[place]) and not (length and starts_hump(shape.text + place)):
            word[min(length, <size_t>LONGEST_WORD)] = shape.text[place] | 0x20
            length += 1
            place += 1
        place += length == 0
        if 0 < length <= LONGEST_WORD and size + length < MAX_LABEL and is_common(word, length):
            memcpy(out + size, word, length)
            out[size + length] = c"_"
            size += length + 1
            words += 1
    if size == 0:
        memcpy(out, b"unnamed", 7)
        return 7
    return size - 1
