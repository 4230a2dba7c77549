from libc.stdint cimport uint8_t, uint32_t

from linestamp.match.remembered cimport Ruling
from linestamp.match.texts cimport Text
from linestamp.match.twins cimport Clues, Sources


# `level` is the bit to look for in `Member.levels`; some member has it.
cdef void rule_on_twins(
    const Sources* sources, const Clues* clues, const Text* text, uint8_t level, Ruling* ruling
) noexcept nogil
