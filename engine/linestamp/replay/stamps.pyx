"""The output of `stamp`: a JSON object for each input line."""

from msgspec.json import encode

from linestamp import limits
from linestamp_symbols.identity import hash_text

cimport cython
from libc.stdint cimport int64_t, uint8_t

from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_check, buffer_free, buffer_init, buffer_literal, buffer_reserve,
    buffer_write,
)
from linestamp.codec.json_out cimport write_json_string
from linestamp.codec.owned cimport hand_over
from linestamp.codec.span cimport Span, span, span_end, span_of
from linestamp.codec.table cimport Table, table_entry, table_find, table_free
from linestamp.pipeline.core cimport Pipeline
from linestamp.pipeline.event cimport CONTINUATION, Event
from linestamp.pipeline.identified cimport Identified
from linestamp.pipeline.stream cimport Stream
from linestamp.wire.echo cimport Echo


@cython.final
cdef class Stamps:
    cdef Buffer endings  # a span for each event: what follows `log`
    cdef list owner  # of their bytes

    def __dealloc__(self):
        buffer_free(&self.endings)

    def lines(self, echoed):
        cdef Span rest = span_of(echoed)
        cdef const uint8_t* p = rest.data
        cdef const Span* endings = <Span*>self.endings.data
        cdef const Echo* echo
        cdef Buffer out
        buffer_init(&out)
        try:
            with nogil:
                buffer_reserve(&out, 3 * rest.size)
                while p < span_end(rest):
                    echo = <const Echo*>p
                    buffer_literal(&out, '{"log":')
                    write_json_string(&out, span(p + sizeof(Echo), echo.size), span_end(rest))
                    buffer_append(&out, endings[echo.event])
                    p += sizeof(Echo) + echo.size
            return hand_over(&out, out.size)
        finally:
            buffer_free(&out)


@cython.final
cdef class StampWriter:
    cdef Pipeline pipeline
    cdef list endings
    cdef Buffer spans  # of those
    cdef Table places  # in both, by hash

    def __init__(self, Pipeline pipeline not None):
        self.pipeline, self.endings = pipeline, []

    def __dealloc__(self):
        buffer_free(&self.spans)
        table_free(&self.places)

    def stamps(self, Identified identified not None, Stream stream not None):
        cdef Stamps stamps = Stamps.__new__(Stamps)
        cdef Span* spans = <Span*>buffer_reserve(&stamps.endings, identified.count * sizeof(Span))
        cdef const int64_t* found
        cdef size_t place
        buffer_check(&stamps.endings)
        stream.bind_traces(identified)
        # A continuation's label is its head's, so the heads are not forgotten in the middle of a trace.
        if len(self.endings) > limits.STAMP_LABELS and not identified.ledger[0].flags & CONTINUATION:
            table_free(&self.places)
            self.endings, self.spans.size = [], 0
        for place in range(identified.count):
            found = table_find(&self.places, identified.ledger[place].hash)
            if found == NULL:
                found = self.add_ending(identified, &identified.ledger[place])
            spans[place] = (<Span*>self.spans.data)[found[0]]
        stamps.owner = self.endings
        return stamps

    cdef const int64_t* add_ending(self, Identified identified, const Event* event) except NULL:
        fields = {
            "pattern_hash": hash_text(event.hash),
            "pattern": self.pipeline.label(identified, event),
            "covered": event.statement >= 0,
        }
        ending = b"," + encode(fields)[1:] + b"\n"
        cdef Span text = span_of(ending)
        buffer_write(&self.spans, &text, sizeof(Span))
        buffer_check(&self.spans)
        cdef int64_t* place = table_entry(&self.places, event.hash)
        place[0] = len(self.endings)
        self.endings.append(ending)
        return place
