"""Text or JSON lines in, Forward entries out. The result does not depend on how the bytes are split.

A JSON object becomes the record; any other line becomes `{"log": line}`.
"""

cimport cython
from cpython.time cimport time_ns as now_ns
from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint64_t
from libc.string cimport memmove

from linestamp.codec.buffer cimport (
    Buffer, buffer_advance, buffer_append, buffer_check, buffer_free, buffer_literal,
    buffer_reserve, buffer_span, buffer_write,
)
from linestamp.codec.clock cimport NANOS
from linestamp.codec.cri cimport CriLine, split_cri
from linestamp.codec.entry cimport EVENT_TIME_BYTES, Entry, put_event_time, read_time
from linestamp.codec.json_in cimport read_json_object
from linestamp.codec.msgpack cimport (
    KIND_STR, Head, head_span, put_byte, put_map_head, read_head, write_str,
)
from linestamp.codec.owned cimport hand_over
from linestamp.codec.span cimport (
    Span, span, span_between, span_end, span_find_byte, span_is, span_literal, span_of, span_starts,
)
from linestamp.wire.echo cimport Echo
from linestamp.wire.parts cimport split_docker


cdef enum:
    ENTRY_HEAD_BYTES = 1 + EVENT_TIME_BYTES


# A line of one stream whose last part has not come yet.
cdef struct OpenLine:
    Buffer record  # up to the `log` key; empty when no line is open
    Buffer text
    size_t first_echo


cdef struct Progress:
    size_t entries
    size_t echoes
    uint64_t events


cdef inline uint8_t* put_entry_head(uint8_t* out, int64_t time_ns) noexcept nogil:
    return put_event_time(put_byte(out, 0x92), time_ns)


cdef inline void write_part_fields(Buffer* record, const CriLine* part) noexcept nogil:
    buffer_literal(record, b"\x83\xa4time")
    write_str(record, part.time)
    buffer_literal(record, b"\xa6stream")
    write_str(record, part.stream)
    buffer_literal(record, b"\xa3log")


cdef inline bint is_blank(Span line) noexcept nogil:
    cdef size_t place
    for place in range(line.size):
        if line.data[place] not in b" \t\r":
            return False
    return True


@cython.final
cdef class LineReader:
    """Live lines take their arrival time, or the `date` that Fluent Bit's `json_lines` puts first.

    `stored` lines come from a file: their time is left at 0 for the pipeline to read, and CRI and Docker
    parts are joined. With `echo`, blank lines are events too, `echoed` maps lines to events, and
    all take their arrival time, which spares the reading of their own.
    """

    cdef readonly size_t blank_lines, cut_lines
    cdef readonly object echoed
    cdef size_t max_line
    cdef bint stored, echo, cutting
    cdef uint8_t[ENTRY_HEAD_BYTES] entry_head
    cdef Buffer unfinished, entries, echoes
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
        for stream in range(2):
            buffer_free(&self.open_lines[stream].record)
            buffer_free(&self.open_lines[stream].text)

    def feed(self, data):
        """The entries that `data` completes, and their count."""
        cdef Span rest = span_of(data)
        put_entry_head(self.entry_head, now_ns() if self.echo or not self.stored else 0)
        with nogil:
            buffer_reserve(&self.entries, rest.size + rest.size // 4)
            buffer_reserve(&self.echoes, (rest.size + rest.size // 4) * self.echo)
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
        entries = hand_over(&self.entries, self.settled.entries)
        self.echoed = hand_over(&self.echoes, self.settled.echoes)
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
        cdef bint is_cri = self.stored and split_cri(line, &part)
        if is_cri and self.needs_joining(&part):
            self.add_part(line, &part)
        elif is_cri or not self.add_json(line):
            self.add_echo(line, self.events)
            self.start_entry()
            if is_cri:
                write_part_fields(&self.entries, &part)
            else:
                buffer_literal(&self.entries, b"\x81\xa3log")
            write_str(&self.entries, part.content if is_cri else line)
            self.events += 1
        if not self.open_lines[0].record.size and not self.open_lines[1].record.size:
            self.settle()
        elif self.held() > self.max_line:
            self.cut_lines += 1
            self.close_lines()

    cdef bint add_json(self, Span line) noexcept nogil:
        cdef CriLine part
        cdef size_t start = self.entries.size
        if not line.size or line.data[0] not in b"{ \t":
            return False
        self.start_entry()
        if self.entries.failed or not read_json_object(&self.entries, line, False):
            self.entries.size = start
            return False
        cdef Span record = span_between(
            self.entries.data + start + ENTRY_HEAD_BYTES, self.entries.data + self.entries.size
        )
        if self.stored and split_docker(record, &part) and self.needs_joining(&part):
            self.entries.size = start  # the part is copied out before another entry is written
            self.add_part(line, &part)
            return True
        if not self.stored:
            self.use_date(self.entries.data + start, record)
        self.add_echo(line, self.events)
        self.events += 1
        return True

    cdef void use_date(self, uint8_t* start, Span record) noexcept nogil:
        """Move a leading `date` of the last entry from its record to its time."""
        cdef Head pairs, key, date
        cdef Entry entry
        cdef const uint8_t* end = span_end(record)
        cdef const uint8_t* p = read_head(read_head(record.data, end, &pairs), end, &key)
        if p == NULL or key.kind != KIND_STR or not span_is(head_span(&key), "date"):
            return
        p = read_head(p, end, &date)
        # Another number under that name, such as 20270102 or milliseconds, is the record's own.
        if read_time(&date, &entry) and 1_000_000_000 <= entry.time_ns // NANOS < 4_000_000_000LL:
            start = put_map_head(put_entry_head(start, entry.time_ns), pairs.value - 1)
            memmove(start, p, end - p)
            buffer_advance(&self.entries, start + (end - p))

    cdef void start_entry(self) noexcept nogil:
        buffer_write(&self.entries, self.entry_head, ENTRY_HEAD_BYTES)

    cdef void add_echo(self, Span line, uint64_t event) noexcept nogil:
        cdef Echo echo = Echo(event, line.size)
        if self.echo:
            buffer_write(&self.echoes, &echo, sizeof(Echo))
            buffer_append(&self.echoes, line)

    cdef OpenLine* line_of(self, const CriLine* part) noexcept nogil:
        return &self.open_lines[1 if span_is(part.stream, "stderr") else 0]

    cdef bint needs_joining(self, const CriLine* part) noexcept nogil:
        return part.partial or self.line_of(part).record.size

    cdef uint64_t placeholder(self, const OpenLine* joined) noexcept nogil:
        """Stands in the echoes for the event of an open line, whose number is not known yet."""
        return UINT64_MAX - (joined - self.open_lines)

    cdef void add_part(self, Span line, const CriLine* part) noexcept nogil:
        cdef OpenLine* joined = self.line_of(part)
        if not joined.record.size:
            joined.first_echo = self.echoes.size
            write_part_fields(&joined.record, part)
        self.add_echo(line, self.placeholder(joined))
        buffer_append(&joined.text, part.content)
        if not part.partial:
            self.close_line(joined)

    cdef void close_line(self, OpenLine* joined) noexcept nogil:
        cdef uint64_t placeholder = self.placeholder(joined)
        self.renumber(joined.first_echo, placeholder, placeholder, self.events - placeholder)
        self.start_entry()
        self.events += 1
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
