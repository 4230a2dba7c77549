"""Compare the names in a line's header with those in the source."""

from libc.stdint cimport uint8_t

from linestamp.codec.span cimport Span, span, span_between, span_end, span_find_byte


cdef inline bint is_separator(uint8_t byte) noexcept nogil:
    return byte == c"." or byte == c"/" or byte == c":" or byte == c"\\"


cdef inline Span last_part(Span name) noexcept nogil:
    cdef size_t start = name.size
    while start and not is_separator(name.data[start - 1]):
        start -= 1
    return span(name.data + start, name.size - start)


cdef inline Span before_part(Span name, Span part) noexcept nogil:
    name.size -= part.size
    while name.size and is_separator(name.data[name.size - 1]):
        name.size -= 1
    return name


cdef inline Span outer_class(Span name) noexcept nogil:
    """`a.Outer` of `a.Outer$Inner`: inner classes use the outer one's logger."""
    cdef const uint8_t* dollar = span_find_byte(name, c"$")
    return span_between(name.data, dollar) if dollar != NULL else name


cdef inline Span base_name(Span path) noexcept nogil:
    cdef size_t start = path.size
    while start and path.data[start - 1] != c"/" and path.data[start - 1] != c"\\":
        start -= 1
    return span_between(path.data + start, span_end(path))


cdef inline Span stem(Span path) noexcept nogil:
    cdef Span name = base_name(path)
    cdef const uint8_t* dot = span_find_byte(name, c".")
    return span_between(name.data, dot) if dot != NULL else name
