from libc.stdint cimport int64_t

from linestamp.match.chars cimport Text
from linestamp.match.digits cimport Stencil
from linestamp.match.line cimport Line


# Past the time that starts at `p` in padded text, or NULL if none does. It checks the form, not the values.
cdef Text skip_time(Text p, Stencil* stencil) noexcept nogil

# Nanoseconds since 1970, or 0. A time with no zone is in UTC; `now_ns` supplies a missing year or date.
cdef int64_t read_time(const Line* line, int64_t now_ns) noexcept nogil
