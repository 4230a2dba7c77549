# A step through a msgpack map whose keys are looked up in a table.

from libc.stdint cimport uint32_t

from linestamp.codec.msgpack cimport Head, child_count, head_span, is_text, read_head, skip_values
from linestamp.match.chars cimport Text
from linestamp.match.wordtable cimport Words, look_up_before


cdef inline Text read_entry(
    const Words* keys, Text p, Text end, uint32_t* key, Head* name, Head* value, Text* value_head
) noexcept nogil:
    """A map's next key, and the head of its value."""
    p = read_head(p, end, name)
    if p == NULL:
        return NULL
    if is_text(name):
        key[0] = look_up_before(keys, head_span(name), end)
    else:
        key[0] = 0
        p = skip_values(p, end, child_count(name))
    value_head[0] = p
    return read_head(p, end, value) if p != NULL else NULL
