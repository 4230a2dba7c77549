from linestamp.match.chars cimport Text
from linestamp.match.kept cimport Shape


# The words between `start` and `end`, in a line's body, that are not variables.
cdef void constant_words(Shape* shape, Text start, Text end) noexcept nogil
