"""Find the message and the stamp among a JSON line's members, and leave the others unread."""

cimport cython
from libc.stdint cimport uint8_t

from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_append, buffer_bytes, buffer_check, buffer_clear, buffer_free,
    buffer_reserve, buffer_span,
)
from linestamp.codec.json_in cimport read_json
from linestamp.codec.json_out cimport write_json
from linestamp.codec.msgpack cimport (
    HEAD_BYTES, KIND_BIN, Head, head_span, is_text, put_bin_head, put_bytes, put_str_head, read_head,
)
from linestamp.codec.span cimport Span, span, span_between, span_bytes, span_end, span_equal, span_find_byte


cdef inline const uint8_t* after_blanks(const uint8_t* p, const uint8_t* end) noexcept:
    while p < end and p[0] in b" \t\r\n":
        p += 1
    return p


cdef const uint8_t* string_end(const uint8_t* p, const uint8_t* end) noexcept:
    """The closing quote of the string at `p`, or `end`."""
    cdef const uint8_t* before
    while True:
        p = before = span_find_byte(span_between(p + 1, end), c'"')
        if p == NULL:
            return end
        while (before - 1)[0] == c"\\":
            before -= 1
        if (p - before) % 2 == 0:
            return p


cdef const uint8_t* value_end(const uint8_t* p, const uint8_t* end) noexcept:
    """The comma or brace after the value at `p`, or `end`."""
    cdef size_t depth = 0
    while p < end and (depth or p[0] not in b",}]"):
        if p[0] == c'"':
            p = string_end(p, end)
        else:
            depth += (p[0] in b"{[") - (p[0] in b"}]")
        p += p < end
    return p


@cython.final
cdef class JsonMessage:
    cdef readonly bytes stamp, text
    cdef list keys  # the stamp's, then the message's by rank
    cdef bytes line
    cdef Span place  # of the message in the line
    cdef bint is_binary
    cdef Buffer packed, out

    def __init__(self, message_keys, str stamp_field):
        self.keys = [key.encode() for key in (stamp_field, *message_keys)]

    def __dealloc__(self):
        buffer_free(&self.packed)
        buffer_free(&self.out)

    def read(self, bytes line not None):
        self.line, self.stamp, self.text = line, None, None
        if not self.read_members(<const uint8_t*>line, <const uint8_t*>line + len(line)):
            self.stamp = self.text = None

    cdef bint read_members(self, const uint8_t* p, const uint8_t* end) except -1:
        cdef const uint8_t* value
        cdef const uint8_t* after
        cdef Head head
        cdef Py_ssize_t rank, best = len(self.keys)
        p = after_blanks(p, end)
        if p == end or p[0] != c"{":
            return False
        while p[0] != c"}":
            p = self.read_text(p + 1, end, &head)
            if p == NULL or p == end or p[0] != c":":
                return False
            rank, value = self.rank_of(head_span(&head)), after_blanks(p + 1, end)
            p = value_end(value, end)
            if p == end or p[0] == c"]":
                return False
            if rank == 0:
                self.stamp = span_bytes(head_span(&head)) if self.read_text(value, p, &head) == p else b""
            elif 0 < rank <= best and self.read_text(value, p, &head) == p:
                after = p
                while (after - 1)[0] <= c" ":
                    after -= 1
                best, self.place, self.is_binary = rank, span_between(value, after), head.kind == KIND_BIN
                self.text = span_bytes(head_span(&head))
        return after_blanks(p + 1, end) == end

    cdef const uint8_t* read_text(self, const uint8_t* p, const uint8_t* end, Head* head) noexcept:
        """Past a string, or the marker of one, and any white space. Otherwise NULL."""
        p = after_blanks(p, end)
        if p == end or p[0] not in b'"{':
            return NULL
        buffer_clear(&self.packed)
        p = read_json(&self.packed, p, end, True)
        if p == NULL or read_head(self.packed.data, span_end(buffer_span(&self.packed)), head) == NULL:
            return NULL
        return p if is_text(head) else NULL

    cdef Py_ssize_t rank_of(self, Span name) except -2:
        cdef Py_ssize_t rank
        cdef bytes key
        for rank, key in enumerate(self.keys):
            if span_equal(name, span(key, len(key))):
                return rank
        return -1

    def replaced(self, bytes text not None):
        if self.text is None:
            raise ValueError("the line has no message")
        cdef Span line = span(self.line, len(self.line))
        buffer_clear(&self.packed)
        cdef uint8_t* p = buffer_reserve(&self.packed, HEAD_BYTES + len(text))
        buffer_check(&self.packed)
        p = put_bin_head(p, len(text)) if self.is_binary else put_str_head(p, len(text))
        buffer_advance(&self.packed, put_bytes(p, span(text, len(text))))
        buffer_clear(&self.out)
        buffer_append(&self.out, span_between(line.data, self.place.data))
        write_json(&self.out, self.packed.data, span_end(buffer_span(&self.packed)))
        buffer_append(&self.out, span_between(span_end(self.place), span_end(line)))
        return buffer_bytes(&self.out)
