from libc.stdint cimport uint8_t, uint32_t, uint64_t

from linestamp.match.index cimport Index
from linestamp.match.line cimport Line
from linestamp.match.remembered cimport Ruling
from linestamp.match.texts cimport Member, Text
from linestamp.match.twins cimport Clues
from linestamp.match.verify cimport Scan


cdef enum:
    MAX_FITS = 24
    MAX_LEAD = 3  # words in a leading hole, where nothing names the statement


# A text that fits the line. Places are offsets in the line's body.
cdef struct Fit:
    const Text* text
    uint32_t start
    uint32_t first  # the first fragment that has a word
    uint32_t first_end
    uint32_t end  # of the last literal
    uint32_t tail  # where the hole that ends the text starts; NOWHERE if it ends in a literal
    uint32_t lead  # the words of prose that a hole takes before `first`
    uint8_t holes
    bint has_empty_hole
    uint8_t level  # the bit to look for in `Member.levels`
    # Set by `choice`.
    uint8_t verdict
    uint32_t evidence
    const Member* member
    Ruling ruling


cdef struct Search:
    Scan scan
    uint64_t signature
    uint32_t first_line_size
    uint32_t count
    Fit fits[MAX_FITS + 1]


cdef void find_fits(const Index* index, const Line* line, Search* search) noexcept nogil
cdef void find_fits_by_name(const Index* index, const Clues* clues, Search* search) noexcept nogil
