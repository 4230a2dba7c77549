"""One event at a time, as Python values: for the Python API and for `explain`."""

from array import array
from collections import namedtuple

from libc.stdint cimport int64_t, uint8_t, uint32_t

from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.buffer cimport Buffer, buffer_bytes, buffer_free, buffer_init, buffer_write
from linestamp.codec.simd cimport prefetch
from linestamp.codec.span cimport Span, span, span_between, span_bytes, span_end, span_find_byte, span_of
from linestamp.match.attempts cimport choose
from linestamp.match.candidates cimport Fit, Search
from linestamp.match.choice cimport CHOSEN, OUTRANKED
from linestamp.match.context cimport context_start
from linestamp.match.identity cimport MAX_CANDIDATES, Identity
from linestamp.match.index cimport text_at
from linestamp.match.label cimport MAX_LABEL
from linestamp.match.line cimport Line
from linestamp.match.matcher cimport Matcher
from linestamp.match.reader cimport Reader
from linestamp.match.table cimport Table
from linestamp.match.texts cimport (
    BLANK_BEFORE_LAST_HOLE,
    DISTINCTIVE,
    END,
    MAX_FRAGMENTS,
    Fragment,
    Member,
    Text,
    first_fragment,
    fragment_bytes,
    members_of,
    next_fragment,
)
from linestamp.match.timestamp cimport read_time
from linestamp.match.trace cimport Binder, continues
from linestamp.match.twins cimport Clues, gather_clues, weigh
from linestamp.match.verify cimport NOWHERE

from linestamp.errors import LinestampError

Reading = namedtuple(
    "Reading",
    "pattern_hash label statement severity time_ns service template variables candidates role stream",
)
Weighed = namedtuple("Weighed", "statement verdict evidence distinctive")
Trace = namedtuple("Trace", "body starts message severity logger function file file_line weighed")

# In the order of `choice.Verdict`, and of the bits in twins.pxd.
cdef tuple VERDICTS = (
    "chosen", "outranked", "too_short", "starts_late", "in_a_value", "in_context", "in_doubt", "other_logger"
)
cdef tuple EVIDENCE = (
    "service", "level", "function", "package", "inner_class", "logger", "folder", "file", "line"
)


cdef str text_of(Span text):
    return (<const char*>text.data)[:text.size].decode("utf-8", "replace") if text.size else ""


cdef str hash_text(value):
    cdef uint8_t digits[HASH_CHARS]
    write_hash(digits, value)
    return text_of(span(digits, HASH_CHARS))


cdef str statement_template(const Text* text):
    cdef const Fragment* fragment = first_fragment(text)
    parts = [text_of(span(fragment_bytes(fragment), fragment.size))]
    while fragment.hole != END:
        fragment = next_fragment(fragment)
        if fragment.hole == END and text.flags & BLANK_BEFORE_LAST_HOLE:
            parts.append(parts.pop() + " ")
        parts.append(text_of(span(fragment_bytes(fragment), fragment.size)))
    return "{}".join(parts)


cdef str shape_template(const Line* line, const Span* values, size_t count):
    cdef const uint8_t* start = line.body + line.message
    cdef const uint8_t* end = line.body + context_start(line)
    cdef size_t at
    parts = []
    for at in range(count):
        parts.append(text_of(span_between(start, max(start, values[at].data))))
        start = span_end(values[at])
    parts.append(text_of(span_between(start, max(start, end))))
    return "{}".join(parts).rstrip()


cdef list weigh_twins(Table table, const Clues* clues, const Fit* fit, const Identity* identity):
    cdef const Member* member
    cdef uint32_t at, evidence, bit
    weighed = []
    for at in range(fit.text.member_count):
        member = members_of(fit.text) + at
        evidence = weigh(&table.sources, member, clues)
        if not member.levels & fit.level:
            verdict = "other_level"
        elif fit.verdict == CHOSEN and member != fit.member:
            verdict = "twin" if evidence == weigh(&table.sources, fit.member, clues) else "less_evidence"
        else:
            verdict = VERDICTS[fit.verdict]
            if fit.verdict == OUTRANKED and is_candidate(identity, member):
                verdict = "twin"
        names = tuple([EVIDENCE[bit] for bit in range(len(EVIDENCE)) if evidence >> bit & 1][::-1])
        weighed.append(Weighed(member.statement, verdict, names, fit.text.flags & DISTINCTIVE != 0))
    return weighed


cdef bint is_candidate(const Identity* identity, const Member* member) noexcept:
    cdef uint32_t at
    for at in range(min(identity.candidate_count, <uint32_t>MAX_CANDIDATES)):
        if identity.candidates[at] == member.hash:
            return True
    return False


cdef class Inspector:
    """Uses its reader's memory, so one thread at a time."""

    cdef Matcher matcher
    cdef Reader reader

    def __init__(self, Matcher matcher not None, Reader reader not None):
        self.matcher, self.reader = matcher, reader

    cdef int take(self, bytes event, bint is_record, bytes service, Line* line) except -1:
        if not is_record:
            self.reader.read_text(span_of(event), line)
        elif not self.reader.read_record(span_of(event), line):
            raise LinestampError("a record must be a map of fields")
        if line.service.size == 0:
            line.service = span_of(service)
        return 0

    def read(self, bytes event not None, bint is_record, bytes service not None, int64_t now_ns):
        cdef Line line
        cdef Identity identity
        cdef uint8_t label[MAX_LABEL]
        cdef Span values[MAX_FRAGMENTS]
        self.take(event, is_record, service, &line)
        self.matcher.identify(&line, &identity)
        cdef size_t at, count = self.matcher.variables(&line, &identity, values, MAX_FRAGMENTS)
        if identity.text == NOWHERE:
            template = shape_template(&line, values, count)
        else:
            template = statement_template(text_at(&self.matcher.table.index, identity.text))
        cdef size_t listed = min(identity.candidate_count, <uint32_t>MAX_CANDIDATES)
        return Reading(
            hash_text(identity.hash),
            text_of(self.matcher.label(&line, &identity, label)),
            identity.statement,
            identity.severity,
            read_time(&line, now_ns),
            text_of(line.service),
            template,
            tuple([text_of(values[at]) for at in range(count)]),
            tuple([hash_text(identity.candidates[at]) for at in range(listed)]),
            line.role,
            line.stream,
        )

    def identify_lines(self, text):
        """The hash, and the statement or -1, of each line of a buffer, as two arrays. Releases the GIL."""
        cdef Span rest = span_of(text)
        cdef const uint8_t* end
        cdef Line line
        cdef Identity identity
        cdef size_t ahead
        cdef Buffer hashes, statements
        buffer_init(&hashes)
        buffer_init(&statements)
        try:
            with nogil:
                while rest.size:
                    end = span_find_byte(rest, c"\n")
                    end = span_end(rest) if end == NULL else end
                    for ahead in range(1024, 1216, 64):  # the processor's own stops at each page
                        prefetch(end + ahead)
                    self.reader.read_text(span_between(rest.data, end), &line)
                    self.matcher.identify(&line, &identity)
                    buffer_write(&hashes, &identity.hash, 8)
                    buffer_write(&statements, &identity.statement, 4)
                    rest = span_between(min(end + 1, span_end(rest)), span_end(rest))
            return array("Q", buffer_bytes(&hashes)), array("i", buffer_bytes(&statements))
        finally:
            buffer_free(&hashes)
            buffer_free(&statements)

    def trace(self, bytes event not None, bint is_record, bytes service not None):
        """How the line was read, and the verdict on each statement whose text fits it."""
        cdef Table table = self.matcher.table
        cdef Line line
        cdef Identity identity
        cdef Search search
        cdef Clues clues
        cdef uint32_t at
        self.take(event, is_record, service, &line)
        choose(&table.index, &table.sources, &line, &search, &identity)
        gather_clues(&clues, &line)
        weighed = []
        for at in range(search.count):
            weighed += weigh_twins(table, &clues, search.fits + at, &identity)
        return Trace(
            span_bytes(span(line.body, line.size)),
            tuple([line.starts[at] for at in range(line.start_count)]),
            line.message,
            line.severity,
            text_of(line.logger),
            text_of(line.function),
            text_of(line.file),
            line.file_line,
            weighed,
        )


cdef class Stream:
    cdef Binder binder
    cdef object head


cdef class Heads:
    """Follows readings in order, to tell which line a stack frame belongs to."""

    cdef dict streams

    def __cinit__(self):
        self.streams = {}

    def head_of(self, reading):
        """The earlier reading that this one continues, or None."""
        cdef Stream stream = self.streams.get(reading.stream)
        if stream is None:
            stream = self.streams[reading.stream] = Stream()
        if continues(&stream.binder, reading.role, reading.severity):
            return stream.head
        stream.head = reading
        return None
