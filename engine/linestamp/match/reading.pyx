"""All that the reader finds in one event, as a Python object. For tests, benchmarks and explanations."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.span cimport Span, span, span_between, span_bytes, span_end, span_find_byte, span_of
from linestamp.match.context cimport context_start
from linestamp.match.evidence cimport read_evidence
from linestamp.match.kept cimport Shape
from linestamp.match.label cimport MAX_LABEL, shape_label
from linestamp.match.line cimport Line
from linestamp.match.reader cimport Reader
from linestamp.match.shape cimport read_shape, shape_hash
from linestamp.match.timestamp cimport read_time
from linestamp.match.trace cimport Binder, continues, is_orphan
from linestamp.match.variables cimport shape_variables

from types import SimpleNamespace

cdef enum:
    MOST_VARIABLES = 64


cdef str text_of(Span text):
    return span_bytes(text).decode(errors="replace") if text.size else ""


cdef object describe(Line* line, int64_t now_ns):
    cdef uint8_t[HASH_CHARS] digits
    cdef uint8_t[MAX_LABEL] label
    cdef Span[MOST_VARIABLES] variables
    cdef Shape shape
    write_hash(digits, shape_hash(line))
    read_shape(line, &shape)
    read_evidence(line)
    return SimpleNamespace(
        shape_hash=text_of(span(digits, HASH_CHARS)),
        words=text_of(span(shape.text, shape.size)).rstrip(),
        label=text_of(span(label, shape_label(line, label))),
        variables=[text_of(variables[n]) for n in range(shape_variables(line, variables, MOST_VARIABLES))],
        body=span_bytes(span(line.body, line.size)),
        origin=None if line.origin == NULL else line.origin - line.text.data,
        starts=[line.starts[n] for n in range(line.start_count)],
        header=text_of(span(line.body, line.message)),
        message=text_of(span_between(line.body + line.message, line.body + context_start(line))).rstrip(),
        severity=line.severity,
        time_ns=read_time(line, now_ns),
        service=text_of(line.service),
        stream=line.stream,
        role=line.role,
        logger=text_of(line.logger),
        function=text_of(line.function),
        file=text_of(line.file),
        file_line=line.file_line,
    )


def read_text(Reader reader, text, int64_t now_ns=0):
    cdef Line line
    reader.read_text(span_of(text), &line)
    return describe(&line, now_ns)


def read_record(Reader reader, record, int64_t now_ns=0):
    cdef Line line
    return describe(&line, now_ns) if reader.read_record(span_of(record), &line) else None


def heads(readings):
    """For each event of one stream, the index of the head that it follows; None for an orphan.

    A head gets the severity that its stream gives it.
    """
    cdef Binder binder = Binder(0, 0)
    found = []
    for index, reading in enumerate(readings):
        if continues(&binder, reading.role, reading.severity):
            found.append(found[index - 1])
        else:
            reading.severity = binder.head_severity
            found.append(None if is_orphan(reading.role) else index)
    return found


def hash_all(Reader reader, events, bint packed, bint shapes=True):
    """The sum of the shape hashes of a run of records, or of lines that each end in a newline."""
    cdef Span rest = span_of(events)
    cdef const uint8_t* after
    cdef uint64_t total = 0
    cdef Line line
    while rest.size:
        if packed:
            after = line.record_end if reader.read_record(rest, &line) else NULL
        else:
            after = span_find_byte(rest, c"\n")
            if after != NULL:
                reader.read_text(span_between(rest.data, after), &line)
                after += 1
        if after == NULL:
            raise ValueError("the last event is cut short or malformed")
        total += shape_hash(&line) if shapes else 0
        rest = span_between(after, span_end(rest))
    return total
