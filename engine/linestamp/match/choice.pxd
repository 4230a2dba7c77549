from linestamp.match.candidates cimport Fit, Search
from linestamp.match.identity cimport Identity
from linestamp.match.index cimport Index
from linestamp.match.line cimport Line
from linestamp.match.twins cimport Sources


cdef enum Verdict:
    CHOSEN
    OUTRANKED
    TOO_SHORT
    STARTS_LATE
    IN_A_VALUE
    IN_CONTEXT
    IN_DOUBT
    OTHER_LOGGER


cdef const Fit* choose_fit(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity
) noexcept nogil
