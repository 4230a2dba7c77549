from linestamp.codec.buffer cimport Buffer
from linestamp.codec.table cimport Table as HashTable
from linestamp.match.index cimport Index
from linestamp.match.twins cimport Sources


cdef class Table:
    cdef Index index
    cdef Sources sources
    cdef Buffer records, origins, names
    cdef HashTable services  # see `add_services`

    cdef int remember_names(self, size_t count) except -1
    cdef unsigned intern(self, dict known, str name) except? 0
    cdef int add_origin(self, statement, dict known, dict level_counts) except -1
    cdef object add_text(self, bytes spelling, list numbers, list statements)
