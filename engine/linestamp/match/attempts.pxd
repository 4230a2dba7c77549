from linestamp.match.candidates cimport Search
from linestamp.match.identity cimport Identity
from linestamp.match.index cimport Index
from linestamp.match.line cimport Line
from linestamp.match.twins cimport Sources


cdef bint choose(
    const Index* index, const Sources* sources, Line* line, Search* search, Identity* identity
) noexcept nogil
