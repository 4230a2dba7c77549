# cython: wraparound=True
"""Take an event out of its envelopes, one layer at a time, down to its message."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from linestamp.codec.buffer cimport Buffer, buffer_clear, buffer_free, buffer_reserve, buffer_span
from linestamp.codec.cri cimport CriLine, split_cri
from linestamp.codec.json_in cimport read_json_object
from linestamp.codec.span cimport Span, span, span_between, span_end, span_find_byte
from linestamp.match.body cimport blank_lines, load_body, trim_end
from linestamp.match.chars cimport Text, closing_quote, has_prefix, is_blank, is_upper, skip_blanks, skip_name
from linestamp.match.context cimport is_context_key
from linestamp.match.digits cimport Stencil
from linestamp.match.evidence cimport read_evidence
from linestamp.match.fields cimport (
    FIRST_RANK, LEVEL, MESSAGE, TIME, Fields, clear_fields, key_numbers, offer, read_fields, write_pairs,
)
from linestamp.match.fieldvalues cimport take_fields, take_stream
from linestamp.match.header cimport read_header
from linestamp.match.headerscan cimport Header
from linestamp.match.line cimport ERROR, PADDING, UNKNOWN, Line
from linestamp.match.memo cimport close_memo, draft_header, open_memo, recall_header
from linestamp.match.pairs cimport Pair, read_pair
from linestamp.match.severity cimport level_of_text
from linestamp.match.trace cimport EXCEPTION, GOROUTINE, HEADER_ALONE, LOGGED, PLAIN, trace_role
from linestamp.match.wordtable cimport WordTable, look_up


@cython.final
cdef class Reader:
    """Reads events for one thread."""

    def __cinit__(
        self,
        message_keys=("log", "message", "msg"),
        service_keys=("service", "service_name", "service.name", "app"),
        stamp_key="pattern_hash",
    ):
        self.keys = WordTable(key_numbers(message_keys, service_keys, stamp_key))
        self.memory.walker.keys = &self.keys.words
        open_memo(&self.memory.memo)
        for layer in range(MOST_LAYERS + 1):
            if buffer_reserve(&self.memory.bodies[layer], 2 * PADDING) == NULL:
                raise MemoryError
            memset(self.memory.bodies[layer].data, 0, 2 * PADDING)

    def __dealloc__(self):
        close_memo(&self.memory.memo)
        for layer in range(MOST_LAYERS + 1):
            buffer_free(&self.memory.bodies[layer])
            buffer_free(&self.memory.decoded[layer])

    cdef bint read_record(self, Span data, Line* line) noexcept nogil:
        cdef Fields fields
        clear_line(&self.memory, line)
        line.record_end = read_fields(&self.memory.walker, data.data, span_end(data), &fields)
        if line.record_end == NULL:
            return False
        line.stamp = fields.stamp
        if fields.ranks[<int>MESSAGE]:
            line.text, line.text_head = fields.values[<int>MESSAGE], fields.message_head
        open_record(&self.memory, line, &fields, span_between(data.data, line.record_end), line.text.data, 0)
        return True

    cdef void read_text(self, Span text, Line* line) noexcept nogil:
        clear_line(&self.memory, line)
        line.text = text
        open_text(&self.memory, line, text, text.data, 0)


cdef inline void clear_line(Memory* memory, Line* line) noexcept nogil:
    line.text = line.stamp = line.service = line.time = span(NULL, 0)
    line.logger = line.function = line.file = span(NULL, 0)
    line.text_head = line.record_end = NULL
    line.known, line.stencil, line.memo = NULL, NULL, &memory.memo
    line.is_fields = line.severity_is_firm = line.time_is_packed = False
    line.severity, line.role, line.stream, line.file_line = UNKNOWN, PLAIN, 0, 0


cdef void open_record(
    Memory* memory, Line* line, const Fields* fields, Span record, Text origin, int layer
) noexcept nogil:
    take_fields(line, fields, span_end(record))
    cdef uint32_t rank = fields.ranks[<int>MESSAGE]
    # An empty line is a message, but a logger's empty message field says that the other fields are.
    if rank >= FIRST_RANK or (rank and fields.values[<int>MESSAGE].size):
        open_text(memory, line, fields.values[<int>MESSAGE], origin, layer + 1)
        return
    cdef Buffer* pairs = &memory.decoded[MOST_LAYERS]
    buffer_clear(pairs)
    write_pairs(memory.walker.keys, fields.message_map if fields.message_map.size else record, pairs)
    load_body(line, &memory.bodies[MOST_LAYERS], buffer_span(pairs), NULL)
    line.is_fields, line.role = True, LOGGED
    line.message = line.starts[0] = 0
    line.start_count = 1


cdef bint open_json(Memory* memory, Line* line, Span text, int layer) noexcept nogil:
    cdef Buffer* packed = &memory.decoded[layer]
    cdef Fields fields
    buffer_clear(packed)
    if not read_json_object(packed, text, False) or packed.failed:
        return False
    read_fields(&memory.walker, packed.data, packed.data + packed.size, &fields)
    open_record(memory, line, &fields, buffer_span(packed), NULL, layer)
    return True


cdef void open_quoted(Memory* memory, Line* line, Span text, int layer) noexcept nogil:
    """`text` lies in this layer's body, and may have Go's escapes in it."""
    cdef uint8_t* out
    cdef size_t place = 0, size = 0
    cdef uint8_t byte
    read_evidence(line)
    buffer_clear(&memory.decoded[layer])
    out = buffer_reserve(&memory.decoded[layer], text.size) if span_find_byte(text, c"\\") != NULL else NULL
    if out == NULL:
        open_text(memory, line, text, origin_of(line, text.data), layer + 1)
        return
    while place < text.size:
        byte = text.data[place]
        place += 1
        if byte == c"\\" and place < text.size and text.data[place] in b"\"'\\ntr":
            byte = text.data[place]
            byte = c"\n" if byte == c"n" else c"\t" if byte == c"t" else c"\r" if byte == c"r" else byte
            place += 1
        out[size] = byte
        size += 1
    open_text(memory, line, span(out, size), NULL, layer + 1)


cdef inline Text origin_of(const Line* line, Text p) noexcept nogil:
    return line.origin + (p - line.body) if line.origin != NULL else NULL


cdef bint open_logfmt(Memory* memory, Line* line, int layer) noexcept nogil:
    """For a message that starts with a pair. True if a `msg` among them was the real message."""
    cdef Text p = line.body + line.message, end = line.body + line.size, after, context_end = p
    cdef Fields fields
    cdef Pair pair
    cdef uint32_t key
    cdef bint quoted = False
    clear_fields(&fields)
    while p < end:
        after = read_pair(p, end, &pair)
        if after == NULL:
            break
        key = look_up(memory.walker.keys, pair.key.data, pair.key.size)
        if key and offer(&fields, key, pair.value) and fields.ranks[<int>MESSAGE] == key:
            quoted = pair.quoted
        after = skip_blanks(after, end)
        if context_end == p and is_context_key(pair.key):
            context_end = after
        p = after
    cdef bint is_logged = fields.ranks[<int>LEVEL] or fields.ranks[<int>TIME]
    if p == end and fields.ranks[<int>MESSAGE] and fields.values[<int>MESSAGE].size:
        if quoted or is_logged or is_plain_word(fields.values[<int>MESSAGE]):
            take_fields(line, &fields, end)
            open_quoted(memory, line, fields.values[<int>MESSAGE], layer)
            return True
    if line.severity_is_firm:  # then `level=` is one of the message's own values
        fields.ranks[<int>LEVEL] = 0
    if p == end or context_end == p:
        take_fields(line, &fields, end)
    if p < end and context_end > line.body + line.message:  # `trace_id=1 the message`
        read_header(line, context_end - line.body)
    return False


cdef inline bint is_plain_word(Span text) noexcept nogil:
    return span_find_byte(text, c"(") == NULL


cdef bint is_quoted_message(Text p, Text end) noexcept nogil:
    """As klog writes one: in quotes, with nothing but pairs after it."""
    cdef Pair pair
    p = closing_quote(p, end)
    if p == end or not is_blank(p[1]):
        return False
    p = skip_blanks(p + 1, end)
    while p != NULL and p < end:
        p = read_pair(p, end, &pair)
        p = skip_blanks(p, end) if p != NULL else NULL
    return p != NULL


cdef bint message_is_on_next_line(const Line* line, const Header* header) noexcept nogil:
    """.NET's console and java.util.logging give the header a line of its own."""
    cdef size_t size = 0
    if line.message == line.size:
        return True
    while size < line.rest.size and is_upper(line.rest.data[size]):
        size += 1
    if not header.has_time or header.has_level or not 1 < size < line.rest.size:
        return False
    return line.rest.data[size] == c":" and level_of_text(line.rest, span_end(line.rest))


cdef bint open_message(Memory* memory, Line* line, const Header* header, int layer) noexcept nogil:
    """True if what follows the header was one more envelope."""
    cdef Text message = line.body + line.message, end = line.body + line.size
    cdef Stencil* stencil = line.stencil
    line.stencil = NULL  # what is or resembles an envelope is not remembered
    if line.rest.size and message_is_on_next_line(line, header):
        read_evidence(line)
        if line.logger.size == 0:
            line.logger = span_between(message, skip_name(message))
        open_text(memory, line, line.rest, NULL, layer + 1)
        return True
    if header.ends_in_pair:
        return open_logfmt(memory, line, layer)
    if message[0] == c"{" and end[-1] == c"}":
        read_evidence(line)
        return open_json(memory, line, span_between(message, end), layer)
    if message[0] == c'"' and is_quoted_message(message, end):
        open_quoted(memory, line, span_between(message + 1, closing_quote(message, end)), layer)
        return True
    line.stencil = stencil
    return False


cdef void open_text(Memory* memory, Line* line, Span text, Text origin, int layer) noexcept nogil:
    cdef CriLine cri
    cdef Text given = text.data
    cdef size_t skipped = blank_lines(text)
    if skipped:
        text = span(text.data + skipped, text.size - skipped)
    if split_cri(text, &cri):
        line.time = line.time if line.time.size else cri.time
        take_stream(line, cri.stream)
        text = cri.content
    text = trim_end(text)
    cdef bint may_open = layer < MOST_LAYERS
    if may_open and text.size and text.data[0] == c"{" and open_json(memory, line, text, layer):
        return
    load_body(line, &memory.bodies[layer], text, origin + (text.data - given) if origin != NULL else NULL)
    if may_open and recall_header(&memory.memo, line):
        return
    cdef Header header = read_header(line, 0)
    cdef Text end = line.body + line.size
    if header.has_level and (header.has_time or not has_prefix(line.body + header.prefix, "    ")):
        line.role = LOGGED
    if may_open and open_message(memory, line, &header, layer):
        return
    if line.message == line.size and line.start_count >= 3 and line.logger.size and end[-1] == c"]":
        line.message = line.starts[line.start_count - 3]  # .NET's `info: Category[0]` alone names itself
        line.role = HEADER_ALONE if header.has_level else PLAIN
    elif line.role != LOGGED:
        line.role = trace_role(line.body + header.prefix, end)
        if EXCEPTION <= line.role <= GOROUTINE and not line.severity_is_firm:
            line.severity = ERROR
    if line.stencil != NULL:
        draft_header(line)
