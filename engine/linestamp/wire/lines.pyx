"""Text or JSON lines in, Forward entries out. The result does not depend on how the bytes are split.

A JSON object becomes the record; any other line becomes `{"log": line}`.
"""

from cpython.time cimport time_ns as now_ns
from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memmove

from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_append, buffer_check, buffer_clear, buffer_free, buffer_literal,
    buffer_reserve, buffer_span, buffer_write,
)
from linestamp.codec.clock cimport NANOS
from linestamp.codec.cri cimport CriLine, split_cri
from linestamp.codec.entry cimport EVENT_TIME_BYTES, Entry, put_event_time, read_time
from linestamp.codec.json_in cimport read_json_object
from linestamp.codec.msgpack cimport (
    KIND_STR, Head, head_span, put_byte, put_map_head, read_head, write_str,
)
from linestamp.codec.span cimport (
    Span, span, span_between, span_bytes, span_end, span_find_byte, span_is, span_literal, span_of,
    span_starts,
)
from linestamp.wire.echo cimport Echo
from linestamp.wire.parts cimport split_docker


# A line of one stream whose last part has not come yet.
cdef struct OpenLine:
    Buffer record  # up to the `log` key; empty when no line is open
    Buffer text
    size_t first_echo


cdef struct Progress:
    size_t entries
    size_t echoes
    uint64_t events


cdef inline bint is_blank(Span line) noexcept nogil:
    cdef size_t place
    for place in range(line.size):
        if line.data[place] not in b" \t\r":
            return False
    return True


cdef inline bytes take_front(Buffer* buffer, size_t size):
    buffer_check(buffer)
    cdef bytes front = span_bytes(span(buffer.data, size))
    buffer.size -= size
    if buffer.size:
        memmove(buffer.data, buffer.data + size, buffer.size)
    return front


cdef class LineReader:
    """Live lines take their arrival time, or the `date` that Fluent Bit's `json_lines` puts first.

    `stored` lines come from a file: their time is left at 0 for the pipeline to read, and CRI and Docker
    parts are joined. With `echo`, blank lines are events too, `echoed` maps lines to events, and
    all take their arrival time, which spares the reading of their own.
    """

    cdef readonly size_t blank_lines, cut_lines
    cdef readonly bytes echoed
    cdef size_t max_line
    cdef bint stored, echo, cutting
    cdef int64_t time_ns
    cdef Buffer unfinished, entries, echoes, scratch
    cdef OpenLine[2] open_lines
    cdef uint64_t events  # not yet taken
    cdef Progress settled  # how far no open line reaches

    def __init__(self, size_t max_line, *, bint stored=False, bint echo=False):
        self.max_line, self.stored, self.echo = max_line, stored, echo

    def __dealloc__(self):
        cdef int stream
        buffer_free(&self.unfinished)
        buffer_free(&self.entries)
        buffer_free(&self.echoes)
        buffer_free(&self.scratch)
        for stream in range(2):
            buffer_free(&self.open_lines[stream].record)
            buffer_free(&self.open_lines[stream].text)

    def feed(self, data):
        """The entries that `data` completes, and their count."""
        cdef Span rest = span_of(data)
        if self.echo or not self.stored:
            self.time_ns = now_ns()
        with nogil:
            self.split(rest)
        return self.take()

    def finish(self):
        """The same for what is left at the end of the input."""
        if self.unfinished.size:
            self.add_line(buffer_span(&self.unfinished))
            self.unfinished.size = 0
        self.close_lines()
        return self.take()

    cdef tuple take(self):
        buffer_check(&self.unfinished)
        cdef uint64_t count = self.settled.events
        entries = take_front(&self.entries, self.settled.entries)
        self.echoed = take_front(&self.echoes, self.settled.echoes)
        self.open_lines[0].first_echo -= self.settled.echoes
        self.open_lines[1].first_echo -= self.settled.echoes
        self.events -= count
        self.settled = Progress(0, 0, 0)
        self.renumber(0, count, self.events + count, -count)
        return entries, count

    cdef void split(self, Span rest) noexcept nogil:
        cdef const uint8_t* newline
        cdef size_t room
        cdef Span line
        while rest.size:
            room = self.max_line - self.unfinished.size
            newline = span_find_byte(span(rest.data, min(rest.size, room + 1)), c"\n")
            if newline == NULL and rest.size <= room:
                buffer_append(&self.unfinished, rest)
                return
            line = span_between(rest.data, newline) if newline != NULL else span(rest.data, room)
            rest = span_between(span_end(line) + (newline != NULL), span_end(rest))
            self.cut_lines += newline == NULL and not self.cutting
            self.cutting = newline == NULL
            if self.unfinished.size:
                buffer_append(&self.unfinished, line)
                line = buffer_span(&self.unfinished)
                self.unfinished.size = 0
            self.add_line(line)

    cdef void add_line(self, Span line) noexcept nogil:
        cdef CriLine part
        while self.stored and line.size and line.data[0] == 0:  # the hole that a crash leaves in a file
            line = span(line.data + 1, line.size - 1)
        if span_starts(line, span_literal(b"\xef\xbb\xbf")):
            line = span(line.data + 3, line.size - 3)
        if line.size and line.data[line.size - 1] == c"\r" and not self.cutting:
            line.size -= 1
        if not self.echo and is_blank(line):
            self.blank_lines += 1
            return
        if self.stored and split_cri(line, &part):
            self.add_part(line, &part)
        elif not self.add_json(line):
            self.add_echo(line, self.events)
            self.start_entry(self.time_ns)
            buffer_literal(&self.entries, b"\x81\xa3log")
            write_str(&self.entries, line)
        if not self.open_lines[0].record.size and not self.open_lines[1].record.size:
            self.settle()
        elif self.held() > self.max_line:
            self.cut_lines += 1
            self.close_lines()

    cdef bint add_json(self, Span line) noexcept nogil:
        cdef CriLine part
        buffer_clear(&self.scratch)
        if not line.size or line.data[0] not in b"{ \t" or not read_json_object(&self.scratch, line, False):
            return False
        cdef Span record = buffer_span(&self.scratch)
        if self.stored and split_docker(record, &part) and (part.partial or self.line_of(&part).record.size):
            self.add_part(line, &part)
            return True
        self.add_echo(line, self.events)
        if self.stored or not self.add_dated(record):
            self.start_entry(self.time_ns)
            buffer_append(&self.entries, record)
        return True

    cdef bint add_dated(self, Span record) noexcept nogil:
        cdef Head pairs, key, date
        cdef Entry entry
        cdef uint8_t[5] head
        cdef const uint8_t* end = span_end(record)
        cdef const uint8_t* p = read_head(read_head(record.data, end, &pairs), end, &key)
        if p == NULL or key.kind != KIND_STR or not span_is(head_span(&key), "date"):
            return False
        p = read_head(p, end, &date)
        # Another number under that name, such as 20270102 or milliseconds, is the record's own.
        if not read_time(&date, &entry) or not 1_000_000_000 <= entry.time_ns // NANOS < 4_000_000_000LL:
            return False
        self.start_entry(entry.time_ns)
        buffer_write(&self.entries, head, put_map_head(head, pairs.value - 1) - head)
        buffer_append(&self.entries, span_between(p, end))
        return True

    cdef void start_entry(self, int64_t time_ns) noexcept nogil:
        cdef uint8_t* out = buffer_reserve(&self.entries, 1 + EVENT_TIME_BYTES)
        if out != NULL:
            buffer_advance(&self.entries, put_event_time(put_byte(out, 0x92), time_ns))
        self.events += 1

    cdef void add_echo(self, Span line, uint64_t event) noexcept nogil:
        cdef Echo echo = Echo(event, line.size)
        if self.echo:
            buffer_write(&self.echoes, &echo, sizeof(Echo))
            buffer_append(&self.echoes, line)

    cdef OpenLine* line_of(self, const CriLine* part) noexcept nogil:
        return &self.open_lines[1 if span_is(part.stream, "stderr") else 0]

    cdef uint64_t placeholder(self, const OpenLine* joined) noexcept nogil:
        """Stands in the echoes for the event of an open line, whose number is not known yet."""
        return UINT64_MAX - (joined - self.open_lines)

    cdef void add_part(self, Span line, const CriLine* part) noexcept nogil:
        cdef OpenLine* joined = self.line_of(part)
        if not joined.record.size:
            joined.first_echo = self.echoes.size
            buffer_literal(&joined.record, b"\x83\xa4time")
            write_str(&joined.record, part.time)
            buffer_literal(&joined.record, b"\xa6stream")
            write_str(&joined.record, part.stream)
            buffer_literal(&joined.record, b"\xa3log")
        self.add_echo(line, self.placeholder(joined))
        buffer_append(&joined.text, part.content)
        if not part.partial:
            self.close_line(joined)

    cdef void close_line(self, OpenLine* joined) noexcept nogil:
        cdef uint64_t placeholder = self.placeholder(joined)
        self.renumber(joined.first_echo, placeholder, placeholder, self.events - placeholder)
        self.start_entry(self.time_ns)
        buffer_append(&self.entries, buffer_span(&joined.record))
        write_str(&self.entries, buffer_span(&joined.text))
        self.entries.failed |= joined.record.failed or joined.text.failed
        joined.record.size = joined.text.size = 0

    cdef void renumber(self, size_t place, uint64_t lowest, uint64_t highest, uint64_t shift) noexcept nogil:
        """Shift the event numbers within these bounds, in the echoes from `place` on."""
        cdef Echo* echo
        while place < self.echoes.size and not self.echoes.failed:
            echo = <Echo*>(self.echoes.data + place)
            if lowest <= echo.event <= highest:
                echo.event += shift
            place += sizeof(Echo) + echo.size

    cdef void close_lines(self) noexcept nogil:
        cdef int stream
        for stream in range(2):
            if self.open_lines[stream].record.size:
                self.close_line(&self.open_lines[stream])
        self.settle()

    cdef void settle(self) noexcept nogil:
        self.settled = Progress(self.entries.size, self.echoes.size, self.events)

    cdef size_t held(self) noexcept nogil:
        cdef size_t parts = self.open_lines[0].text.size + self.open_lines[1].text.size
        return parts + self.entries.size - self.settled.entries
