"""One object's withheld events, a frame at a time, to JSON lines and their tokens."""

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from linestamp.archive.tokens cimport SEEN_SLOTS, Seen, Tokenizer, add_field, add_label, tokenizer_free
from linestamp.archive.withheld cimport Withheld, read_withheld
from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_byte, buffer_bytes, buffer_check, buffer_clear, buffer_literal,
    buffer_reserve, buffer_write,
)
from linestamp.codec.clock cimport NANOS, RFC3339_BYTES, put_digits, put_rfc3339
from linestamp.codec.json_out cimport write_json, write_json_member, write_json_string
from linestamp.codec.msgpack cimport KIND_MAP, Head, read_head, skip_values
from linestamp.codec.owned cimport Owned
from linestamp.codec.span cimport Span, span, span_between, span_end, span_equal, span_of, span_starts
from linestamp.search.fields cimport SOURCE_PATTERN, SOURCE_SERVICE, SOURCE_SEVERITY, severity_name

from linestamp.archive.index import Contents
from linestamp.archive.layout import MILLISECOND_NS

cdef enum:
    NANOS_AT = 20  # in an RFC 3339 time
    NIL = 0xC0
    EMPTY_MAP = 0x80
    REMEMBERED_MEMBERS = 32


# A key and value of an earlier record in this frame. If the next record has the same in that place, its JSON
# is copied, and its tokens are there already.
cdef struct Member:
    Span packed
    size_t json_start
    size_t json_size


cdef class FrameEncoder:
    cdef Tokenizer tokenizer
    cdef Member[REMEMBERED_MEMBERS] members
    cdef int64_t second
    cdef uint8_t[RFC3339_BYTES] time_text

    def __cinit__(self):
        self.tokenizer.seen = <Seen*>calloc(SEEN_SLOTS, sizeof(Seen))
        if self.tokenizer.seen == NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.tokenizer.seen)
        tokenizer_free(&self.tokenizer)

    @property
    def held(self):
        return SEEN_SLOTS * sizeof(Seen) + self.tokenizer.tokens.capacity + self.tokenizer.common.capacity

    cdef inline void write_time(self, Buffer* out, int64_t time_ns) noexcept nogil:
        if self.second > 0 and time_ns // NANOS == self.second:
            put_digits(self.time_text + NANOS_AT, time_ns % NANOS, 9)
        else:
            put_rfc3339(self.time_text, time_ns)
            self.second = time_ns // NANOS
        buffer_write(out, self.time_text, RFC3339_BYTES)

    cdef inline void write_head(
        self, Buffer* out, const Withheld* event, Span hash_text, const uint8_t* end
    ) noexcept nogil:
        buffer_literal(out, '{"time":"')
        self.write_time(out, event.time_ns)
        buffer_literal(out, '","tag":')
        write_json_string(out, event.tag, end)
        buffer_literal(out, ',"pattern_hash":"')
        buffer_append(out, hash_text)
        buffer_literal(out, '","service":')
        write_json_string(out, event.service, end)
        buffer_literal(out, ',"severity":"')
        buffer_append(out, severity_name(event.severity))
        if event.metadata.data[0] in (NIL, EMPTY_MAP):
            buffer_literal(out, '","record":')
        else:
            buffer_literal(out, '","metadata":')
            write_json(out, event.metadata.data, span_end(event.metadata))
            buffer_literal(out, ',"record":')

    cdef const uint8_t* write_record(
        self, Buffer* out, const uint8_t* start, const uint8_t* end
    ) noexcept nogil:
        cdef Head head
        cdef size_t before = out.size
        cdef const uint8_t* p = read_head(start, end, &head)
        if p != NULL and head.kind == KIND_MAP:
            p = self.write_members(out, p, end, head.value)
            if p != NULL:
                return p
            out.size = before
            memset(self.members, 0, sizeof(self.members))
        p = write_json(out, start, end)
        if p != NULL:
            add_field(&self.tokenizer, span_between(start, p))
        return p

    cdef inline const uint8_t* write_members(
        self, Buffer* out, const uint8_t* p, const uint8_t* end, size_t count
    ) noexcept nogil:
        cdef const uint8_t* after
        cdef Member* earlier
        cdef size_t place, before
        buffer_byte(out, c"{")
        for place in range(count):
            # The first place is its own, as it has no comma.
            earlier = &self.members[1 + (place - 1) % (REMEMBERED_MEMBERS - 1) if place else 0]
            if earlier.packed.size and span_starts(span_between(p, end), earlier.packed):
                if buffer_reserve(out, earlier.json_size) != NULL:
                    buffer_write(out, out.data + earlier.json_start, earlier.json_size)
                p += earlier.packed.size
                continue
            before = out.size
            after = write_json_member(out, p, end, place == 0)
            if after == NULL:
                return NULL
            earlier[0] = Member(span_between(p, after), before, out.size - before)
            add_field(&self.tokenizer, span_between(skip_values(p, end, 1), after))
            p = after
        buffer_byte(out, c"}")
        return p

    cdef size_t write_lines(self, Buffer* out, Span events, int64_t* first, int64_t* last) noexcept nogil:
        """The number of events, or 0 if one is malformed."""
        cdef const uint8_t* p = events.data
        cdef const uint8_t* record
        cdef uint8_t[HASH_CHARS] digits
        cdef Withheld event
        cdef Span service = span(NULL, 0)
        cdef unsigned severities = 0
        cdef size_t count = 0
        while p < span_end(events):
            record = read_withheld(p, span_end(events), &event)
            if record == NULL:
                return 0
            write_hash(digits, event.hash)
            self.write_head(out, &event, span(digits, HASH_CHARS), span_end(events))
            p = self.write_record(out, record, span_end(events))
            if p == NULL:
                return 0
            buffer_literal(out, "}\n")

            add_label(&self.tokenizer, SOURCE_PATTERN, span(digits, HASH_CHARS))
            if count == 0 or not span_equal(service, event.service):
                service = event.service
                add_label(&self.tokenizer, SOURCE_SERVICE, service)
            if not severities >> min(event.severity, 7) & 1:
                severities |= 1 << min(event.severity, 7)
                add_label(&self.tokenizer, SOURCE_SEVERITY, severity_name(event.severity))
            first[0], last[0] = min(first[0], event.time_ns), max(last[0], event.time_ns)
            count += 1
        return count

    def encode(self, withheld, Owned lines not None, size_t common_room):
        cdef Span events = span_of(withheld)
        cdef int64_t first = INT64_MAX, last = INT64_MIN
        cdef size_t count
        buffer_clear(&lines.buffer)
        buffer_clear(&self.tokenizer.tokens)
        buffer_clear(&self.tokenizer.labels)
        self.tokenizer.common_room = common_room
        self.tokenizer.overflowed = False
        self.tokenizer.frame += 1
        memset(self.members, 0, sizeof(self.members))
        with nogil:
            count = self.write_lines(&lines.buffer, events, &first, &last)
        buffer_check(&lines.buffer)
        if count == 0:
            raise ValueError("not a run of withheld events")
        words = None if self.tokenizer.overflowed else buffer_bytes(&self.tokenizer.tokens)
        labels = buffer_bytes(&self.tokenizer.labels)
        first_ms, last_ms = first // MILLISECOND_NS, last // MILLISECOND_NS
        return Contents(count, first_ms, last_ms, labels, words, self.tokenizer.common.size)

    def common_tokens(self):
        return buffer_bytes(&self.tokenizer.common)
