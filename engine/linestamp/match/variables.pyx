# cython: wraparound=True
"""The values in an uncovered line: whatever lies between its constant words, then those of its context."""

from libc.stdint cimport uint32_t

from linestamp.codec.span cimport Span, span_between
from linestamp.match.chars cimport Text, is_word, skip_blanks
from linestamp.match.context cimport context_start
from linestamp.match.kept cimport Shape
from linestamp.match.line cimport Line
from linestamp.match.pairs cimport Pair, read_pair
from linestamp.match.shape cimport read_shape


cdef inline Span without_punctuation(Text start, Text end) noexcept nogil:
    while start < end and not (is_word(start[start[0] == c"-"]) or start[0] == c"/"):
        start += 1
    while end > start and not (is_word(end[-1]) or end[-1] in b"/%"):
        end -= 1
    return span_between(start, max(start, end))


cdef size_t shape_variables(const Line* line, Span* out, size_t capacity) noexcept nogil:
    cdef Shape shape
    cdef Pair pair
    cdef Text p = line.body + line.message, context = line.body + context_start(line)
    cdef Text end = line.body + line.size, word = shape.text, after
    cdef size_t count = 0
    cdef uint32_t index, words = shape.count if read_shape(line, &shape) else 0
    for index in range(words + 1):
        after = shape.sources[index] if index < words else context
        if after != NULL and count < capacity:
            out[count] = without_punctuation(p, after)
            count += out[count].size != 0
        if index < words:
            while word[0] != c" ":
                word += 1
                after += after != NULL
            word += 1
            p = after if after != NULL else p
    p = context
    while p < end and count < capacity:
        after = read_pair(p, end, &pair)
        if after == NULL:
            out[count] = span_between(p, end)
            return count + 1
        out[count] = pair.value
        count += 1
        p = skip_blanks(after, end)
    return count
