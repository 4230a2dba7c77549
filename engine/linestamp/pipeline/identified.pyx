"""The pure half of the pipeline: give each entry its hash. Any number of threads may do so at once."""

from linestamp.errors import LinestampError

cimport cython
from libc.string cimport memset
from posix.time cimport CLOCK_REALTIME, clock_gettime, timespec

from linestamp.codec.base62 cimport read_hash
from linestamp.codec.buffer cimport buffer_append, buffer_check, buffer_free, buffer_reserve, buffer_write
from linestamp.codec.clock cimport NANOS
from linestamp.codec.entry cimport GROUP_START, NO_MARKER, Entry, read_entry_head
from linestamp.codec.msgpack cimport (
    KIND_ARRAY, KIND_MAP, Head, child_count, head_span, is_text, read_head, skip_values,
)
from linestamp.codec.span cimport span, span_between, span_bytes, span_end, span_of
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.identity cimport MAX_CANDIDATES, Identity
from linestamp.match.label cimport MAX_LABEL
from linestamp.match.line cimport Line
from linestamp.match.timestamp cimport read_time
from linestamp.pipeline.crashes cimport holds_crash
from linestamp.pipeline.event cimport (
    ALREADY_COMPACTED, HOLDS_CRASH, NOT_A_MAP, SERVICE_COPIED, TIME_FILLED, TIMELESS, Group,
)
from linestamp.rules.packing cimport has_prefix, reads_as_compacted


cdef enum:
    SAMPLE_EVENTS = 64  # whose size tells how large a ledger the others need
    FEW_EVENTS_BYTES = 16384  # for less, taking the GIL back can cost more than the work

cdef uint64_t UNREADABLE = xxh3(b"\xff not a map", 11)


@cython.final
@cython.no_gc
cdef class Identified:
    def __dealloc__(self):
        buffer_free(&self.ledger_memory)
        buffer_free(&self.twins)
        buffer_free(&self.groups)
        buffer_free(&self.services)

    @property
    def events(self):
        return self.count

    @property
    def hashes(self):
        return [self.ledger[place].hash for place in range(self.count)]

    cdef int read(self, Reader reader, bytes tag, bytes tag_service, entries, int64_t now_ns) except -1:
        cdef Span packed = span_of(entries)
        cdef const uint8_t* fault
        cdef timespec clock
        cdef size_t place
        clock_gettime(CLOCK_REALTIME, &clock)
        self.arrival_ns = clock.tv_sec * NANOS + clock.tv_nsec
        self.entries, self.tag, self.tag_service = entries, tag, tag_service
        self.tag_key = xxh3(tag, len(tag))
        self.tag_service_text = span(tag_service, len(tag_service))
        self.tag_service_key = xxh3(tag_service, len(tag_service))
        if packed.size < FEW_EVENTS_BYTES:
            fault = self.read_entries(reader, packed, now_ns or self.arrival_ns)
        else:
            with nogil:
                fault = self.read_entries(reader, packed, now_ns or self.arrival_ns)
        buffer_check(&self.ledger_memory)
        buffer_check(&self.twins)
        buffer_check(&self.groups)
        buffer_check(&self.services)
        if fault != NULL:
            raise LinestampError(f"malformed Forward entry at byte {fault - packed.data} of the entries")
        self.ledger = <Event*>self.ledger_memory.data
        for place in range(self.count if self.services.size else 0):
            if self.ledger[place].flags & SERVICE_COPIED:
                self.ledger[place].service.data = self.services.data + <size_t>self.ledger[place].service.data
        return 0

    cdef const uint8_t* read_entries(self, Reader reader, Span entries, int64_t now_ns) noexcept nogil:
        """Return where a malformed entry starts, or NULL."""
        cdef const uint8_t* start = entries.data
        cdef const uint8_t* end = span_end(entries)
        cdef const uint8_t* p
        cdef Entry entry
        cdef Event* event
        cdef size_t group = 0, expected
        while start < end:
            if self.count == SAMPLE_EVENTS:
                expected = (end - start) * SAMPLE_EVENTS // (start - entries.data)
                buffer_reserve(&self.ledger_memory, (expected + expected // 4) * sizeof(Event))
            p = read_entry_head(start, end, &entry)
            event = <Event*>buffer_reserve(&self.ledger_memory, sizeof(Event))
            if p == NULL or event == NULL:
                return start
            if entry.marker == NO_MARKER:
                event.time_ns, event.time, event.group = entry.time_ns, entry.time, group
                p = self.read_event(reader, event, span_between(p, end), entries, now_ns)
                self.ledger_memory.size += sizeof(Event)
                self.count += 1
            else:
                p = read_marker(&self.groups, &group, &entry, start, span_between(p, end))
            if p == NULL:
                return start
            start = p
        return NULL

    cdef const uint8_t* read_event(
        self, Reader reader, Event* event, Span record, Span entries, int64_t now_ns
    ) noexcept nogil:
        cdef Line line
        cdef Identity identity
        event.twins = 0
        event.flags = 0 if event.time_ns else TIME_FILLED | TIMELESS
        event.service, event.service_key = self.tag_service_text, self.tag_service_key
        if not reader.read_record(record, &line):
            return read_other(event, record)
        event.record = span_between(record.data, line.record_end)
        event.text, event.text_head, event.stamp = line.text, line.text_head, line.stamp
        event.role, event.stream = line.role, line.stream
        if line.service.size == 0:
            line.service = event.service
        else:
            event.service, event.service_key = line.service, xxh3(line.service.data, line.service.size)
            if not entries.data <= line.service.data < span_end(entries):
                event.flags |= SERVICE_COPIED
                event.service.data = <const uint8_t*>self.services.size
                buffer_append(&self.services, line.service)
        self.matcher.identify(&line, &identity)
        event.hash, event.statement, event.severity = identity.hash, identity.statement, identity.severity
        if holds_crash(&line, event.severity):
            event.flags |= HOLDS_CRASH
        if identity.candidate_count:
            keep_twins(&self.twins, event, &identity)
        if event.time_ns == 0:
            event.time_ns = read_time(&line, now_ns)
            if event.time_ns:
                event.flags &= ~TIMELESS
        if line.stamp.size and line.text.data != NULL and has_prefix(line.text):
            keep_earlier_stamp(event)
        return line.record_end

    cdef str label(self, Reader reader, const Event* event):
        """Few events need one, so the record is read again."""
        cdef Line line
        cdef Identity identity
        cdef uint8_t text[MAX_LABEL]
        if event.statement < 0:
            if event.flags & ALREADY_COMPACTED:
                return "compacted_upstream"
            if not reader.read_record(event.record, &line):
                return "unreadable"
        memset(&identity, 0, sizeof(Identity))
        identity.hash, identity.statement = event.hash, event.statement
        return span_bytes(self.matcher.label(&line, &identity, text)).decode("utf-8", "replace")


cdef const uint8_t* read_other(Event* event, Span record) noexcept nogil:
    cdef const uint8_t* after = skip_values(record.data, span_end(record), 1)
    event.record = span_between(record.data, after if after != NULL else record.data)
    event.text = event.stamp = span(NULL, 0)
    event.hash, event.statement, event.severity, event.role, event.stream = UNREADABLE, -1, 0, 0, 0
    event.flags |= NOT_A_MAP
    return after


cdef void keep_twins(Buffer* twins, Event* event, const Identity* identity) noexcept nogil:
    cdef uint64_t count = identity.candidate_count
    if twins.size == 0:
        buffer_write(twins, &count, sizeof(uint64_t))  # index 0 means none
    event.twins = twins.size // sizeof(uint64_t)
    buffer_write(twins, &count, sizeof(uint64_t))
    buffer_write(twins, identity.candidates, min(count, <uint64_t>MAX_CANDIDATES) * sizeof(uint64_t))


cdef void keep_earlier_stamp(Event* event) noexcept nogil:
    cdef Head head
    cdef uint64_t earlier
    cdef const uint8_t* value = skip_values(event.stamp.data, span_end(event.stamp), 1)
    if value == NULL or read_head(value, span_end(event.stamp), &head) == NULL or not is_text(&head):
        return
    if read_hash(head_span(&head), &earlier) and reads_as_compacted(event.text, earlier):
        event.hash, event.statement, event.severity, event.role, event.twins = earlier, -1, 0, 0, 0
        event.flags |= ALREADY_COMPACTED


cdef const uint8_t* read_marker(
    Buffer* groups, size_t* open_group, const Entry* entry, const uint8_t* start, Span record
) noexcept nogil:
    cdef const uint8_t* after = skip_values(record.data, span_end(record), 1)
    cdef Group group
    if after == NULL:
        return NULL
    if entry.marker == GROUP_START:
        record = span_between(record.data, after)
        group.opening, group.closing = span_between(start, after), span(NULL, 0)
        group.attributes = record if holds_value(record) else span(NULL, 0)
        buffer_write(groups, &group, sizeof(Group))
        open_group[0] = groups.size // sizeof(Group)
    elif open_group[0]:
        (<Group*>groups.data)[open_group[0] - 1].closing = span_between(start, after)
        open_group[0] = 0
    return after


cdef bint holds_value(Span whole) noexcept nogil:
    """Whether there are more scalars than keys."""
    cdef const uint8_t* p = whole.data
    cdef int64_t values = 0
    cdef Head head
    while p != NULL and p < span_end(whole):
        p = read_head(p, span_end(whole), &head)
        if head.kind == KIND_MAP:
            values -= child_count(&head) // 2
        elif head.kind != KIND_ARRAY:
            values += 1
    return values > 0
