"""A compiled search. It never changes, so threads may share it."""

from linestamp.codec.span cimport Span
from linestamp.search.fields cimport Field, MessageKeys, Subject


cdef enum Verdict:
    NO
    YES
    MAYBE


cdef struct Node:
    int operation
    size_t size  # with its operands, which follow it
    Field field
    Span value
    bint verbatim  # JSON spells the value as it is


cdef class Search:
    cdef Node* nodes
    cdef MessageKeys keys
    cdef readonly object tree
    cdef tuple key_bytes

    cdef size_t lay_out(self, object tree, size_t place) except 0
    cdef bint matches(self, const Subject* subject) noexcept nogil
    # As much as can be told with the record still in JSON: `subject.record` is not read.
    cdef Verdict screen(self, const Subject* subject, Span record_json) noexcept nogil
