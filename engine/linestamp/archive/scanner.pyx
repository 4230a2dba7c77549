"""Running a search over archive lines, and counting what matches."""

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from linestamp.archive.lines cimport LineReader, line_reader_free, read_line, unpack_record
from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_byte, buffer_bytes, buffer_check, buffer_clear, buffer_free,
    buffer_write,
)
from linestamp.codec.clock cimport DAY_SECONDS, NANOS, floor_divide
from linestamp.codec.span cimport (
    Span, span, span_between, span_bytes, span_end, span_equal, span_find_byte, span_of,
)
from linestamp.codec.xxh3 cimport xxh3
from linestamp.search.evaluator cimport MAYBE, YES, Search, Verdict
from linestamp.search.fields cimport (
    SOURCE_RECORD, SOURCE_TEXT, Field, Pair, message_of, next_pair, visit_field, visit_text,
)

cdef enum:
    CELL_SLOTS = 4096


# What matches are counted by. The service and the group's value follow it.
cdef struct Cell:
    uint64_t hash
    int64_t bucket
    int64_t day
    int64_t severity
    uint32_t service_size
    uint32_t group_size


cdef struct Slot:
    size_t start  # of its cell in `cells`
    uint64_t count


cdef struct Candidate:
    int64_t time_ns
    size_t start
    size_t size


cdef bint append_first(Span value, void* buffer) noexcept nogil:
    buffer_append(<Buffer*>buffer, value)
    return True


cdef inline Span next_line(Span* rest) noexcept nogil:
    cdef const uint8_t* end = span_end(rest[0])
    cdef const uint8_t* newline = span_find_byte(rest[0], c"\n")
    cdef Span line = rest[0] if newline == NULL else span_between(rest.data, newline)
    rest[0] = span_between(span_end(line) + (newline != NULL), end)
    return line


cdef str text_of(Span text):
    return span_bytes(text).decode(errors="replace")


cdef bint collect_pairs(Span text, void* pairs) noexcept with gil:
    cdef Pair pair
    while next_pair(&text, &pair):
        (<dict>pairs).setdefault(text_of(pair.key), text_of(pair.value))
    return False


cdef class Scanner:
    cdef Search search
    cdef int64_t first_ns, last_ns, bucket_ns
    cdef object group_path
    cdef Field group
    cdef LineReader reader
    cdef Buffer kept, candidates, cells, evicted
    cdef Slot[CELL_SLOTS] slots
    cdef readonly size_t damaged_lines

    def __cinit__(self, Search search not None, start_ns, end_ns, int64_t bucket_ns, group):
        self.search, self.bucket_ns = search, bucket_ns
        self.first_ns, self.last_ns = [min(max(at, INT64_MIN), INT64_MAX) for at in (start_ns, end_ns - 1)]
        if group is not None:
            self.group_path = group.path
            self.group = Field(group.source, span_of(group.path))

    def __dealloc__(self):
        line_reader_free(&self.reader)
        buffer_free(&self.kept)
        buffer_free(&self.candidates)
        buffer_free(&self.cells)
        buffer_free(&self.evicted)

    cdef inline bint matches(self, Span line) noexcept nogil:
        cdef LineReader* reader = &self.reader
        if not read_line(reader, line):
            self.damaged_lines += line.size > 1
            return False
        if not self.first_ns <= reader.time_ns <= self.last_ns:
            return False
        cdef Verdict verdict = self.search.screen(&reader.subject, reader.record_json)
        if verdict != MAYBE:
            return verdict == YES
        if not unpack_record(reader):
            self.damaged_lines += 1
            return False
        return self.search.matches(&reader.subject)

    cdef inline Span cell_at(self, size_t start, Cell* cell) noexcept nogil:
        memcpy(cell, self.cells.data + start, sizeof(Cell))
        return span(self.cells.data + start, sizeof(Cell) + cell.service_size + cell.group_size)

    cdef inline void count(self) noexcept nogil:
        """Two cells that want one slot take turns; the caller sums those that recur."""
        cdef LineReader* reader = &self.reader
        cdef size_t start = self.cells.size
        cdef Cell cell = Cell(
            reader.subject.hash,
            floor_divide(reader.time_ns, self.bucket_ns) if self.bucket_ns else 0,
            floor_divide(reader.time_ns, <int64_t>DAY_SECONDS * NANOS),
            reader.subject.severity,
            reader.subject.service.size,
            0,
        )
        buffer_write(&self.cells, &cell, sizeof(Cell))
        buffer_append(&self.cells, reader.subject.service)
        if self.group_path is not None:
            if self.group.source not in (SOURCE_TEXT, SOURCE_RECORD) or unpack_record(reader):
                visit_field(&reader.subject, &self.group, &self.search.keys, append_first, &self.cells)
        if self.cells.failed:
            return
        cell.group_size = self.cells.size - start - sizeof(Cell) - cell.service_size
        memcpy(self.cells.data + start, &cell, sizeof(Cell))
        cdef Span key = self.cell_at(start, &cell)
        cdef Slot* slot = &self.slots[xxh3(key.data, key.size) % CELL_SLOTS]
        if slot.count and span_equal(key, self.cell_at(slot.start, &cell)):
            slot.count += 1
            self.cells.size = start
            return
        if slot.count:
            buffer_write(&self.evicted, slot, sizeof(Slot))
        slot[0] = Slot(start, 1)

    def scan(self, lines, bint keep, int64_t earliest_ns, int64_t latest_ns):
        cdef Span source = span_of(lines), rest = source, line
        cdef Candidate candidate
        buffer_clear(&self.candidates)
        with nogil:
            while rest.size:
                line = next_line(&rest)
                if not self.matches(line):
                    continue
                self.count()
                if keep:
                    buffer_append(&self.kept, line)
                    buffer_byte(&self.kept, c"\n")
                if earliest_ns <= self.reader.time_ns <= latest_ns:
                    candidate = Candidate(self.reader.time_ns, line.data - source.data, line.size)
                    buffer_write(&self.candidates, &candidate, sizeof(Candidate))
        buffer_check(&self.candidates)
        cdef Candidate* found = <Candidate*>self.candidates.data
        return [
            (found[place].time_ns, span_bytes(span(source.data + found[place].start, found[place].size)))
            for place in range(self.candidates.size // sizeof(Candidate))
        ]

    def describe(self, lines):
        cdef Span rest = span_of(lines), line, text
        described = []
        while rest.size:
            line = next_line(&rest)
            if not self.matches(line):
                continue
            if not unpack_record(&self.reader):
                self.damaged_lines += 1
                continue
            text = message_of(self.reader.subject.record, &self.search.keys)
            message, pairs = None if text.data == NULL else text_of(text), {}
            visit_text(self.reader.subject.record, &self.search.keys, collect_pairs, <void*>pairs)
            described.append((span_bytes(line), message, pairs))
        return described

    def take_kept(self):
        kept = buffer_bytes(&self.kept)
        buffer_free(&self.kept)
        return kept

    def take_counts(self):
        cdef Cell cell
        cdef const uint8_t* service
        cdef size_t place
        for place in range(<size_t>CELL_SLOTS):
            if self.slots[place].count:
                buffer_write(&self.evicted, &self.slots[place], sizeof(Slot))
        buffer_check(&self.cells)
        buffer_check(&self.evicted)
        cdef Slot* slots = <Slot*>self.evicted.data
        counts = []
        for place in range(self.evicted.size // sizeof(Slot)):
            service = self.cell_at(slots[place].start, &cell).data + sizeof(Cell)
            counts.append((
                cell.hash, text_of(span(service, cell.service_size)), cell.severity, cell.day, cell.bucket,
                text_of(span(service + cell.service_size, cell.group_size)), slots[place].count,
            ))
        memset(self.slots, 0, sizeof(self.slots))
        buffer_clear(&self.cells)
        buffer_clear(&self.evicted)
        return counts
