from linestamp.match.chars cimport Text
from linestamp.match.kept cimport Shape


cdef bint is_host_or_file(Text word, Text after) noexcept nogil
cdef bint is_hex_id(Text word, Text after, bint is_inside) noexcept nogil

# These return where the message goes on, which is never inside a token.
cdef Text skip_value(Text sign, Text end) noexcept nogil
cdef Text skip_quoted(Text quote, Text end) noexcept nogil
cdef Text skip_dump(Text opener, Text end) noexcept nogil
cdef Text skip_user_name(Text p) noexcept nogil
cdef Text keep_request(Shape* shape, Text p, Text end) noexcept nogil

cdef void keep_event_name(Shape* shape, Text p, Text after) noexcept nogil
cdef void keep_unspaced(Shape* shape, Text p, Text after) noexcept nogil
