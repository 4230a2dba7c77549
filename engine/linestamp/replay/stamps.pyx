"""The output of `stamp`: a JSON object for each input line."""

from msgspec.json import encode

from linestamp import limits
from linestamp_symbols.identity import hash_text

from libc.stdint cimport int64_t, uint8_t

from linestamp.codec.buffer cimport (
    Buffer, buffer_append, buffer_bytes, buffer_check, buffer_clear, buffer_free, buffer_literal,
)
from linestamp.codec.json_out cimport write_json_string
from linestamp.codec.span cimport Span, span, span_end, span_of
from linestamp.codec.table cimport Table, table_entry, table_find, table_free
from linestamp.pipeline.batch cimport Batch
from linestamp.pipeline.core cimport Pipeline
from linestamp.pipeline.event cimport CONTINUATION, Event
from linestamp.wire.echo cimport Echo


cdef class StampWriter:
    cdef Pipeline pipeline
    cdef Buffer out
    cdef Buffer endings  # what follows `log`, for each pattern
    cdef Table places  # by hash: where its ending starts, shifted left 16, and its size

    def __init__(self, Pipeline pipeline not None):
        self.pipeline = pipeline

    def __dealloc__(self):
        buffer_free(&self.out)
        buffer_free(&self.endings)
        table_free(&self.places)

    def lines(self, Batch batch not None, bytes echoed not None):
        """`echoed` is what the line reader gave with this batch's entries."""
        cdef Span rest = span_of(echoed)
        cdef const uint8_t* p = rest.data
        cdef const Echo* echo
        cdef int64_t place
        self.learn_labels(batch)
        buffer_clear(&self.out)
        with nogil:
            while p < span_end(rest):
                echo = <const Echo*>p
                buffer_literal(&self.out, '{"log":')
                write_json_string(&self.out, span(p + sizeof(Echo), echo.size))
                place = table_find(&self.places, batch.ledger[echo.event].hash)[0]
                buffer_append(&self.out, span(self.endings.data + (place >> 16), place & 0xFFFF))
                p += sizeof(Echo) + echo.size
        return buffer_bytes(&self.out)

    cdef int learn_labels(self, Batch batch) except -1:
        cdef const Event* event
        cdef size_t place
        # A continuation's label is its head's, so the heads are not forgotten in the middle of a trace.
        if self.places.count > limits.STAMP_LABELS and not batch.ledger[0].flags & CONTINUATION:
            table_free(&self.places)
            buffer_clear(&self.endings)
        for place in range(batch.count):
            event = &batch.ledger[place]
            if table_find(&self.places, event.hash) == NULL:
                fields = {
                    "pattern_hash": hash_text(event.hash),
                    "pattern": self.pipeline.label(batch, event),
                    "covered": event.statement >= 0,
                }
                ending = b"," + encode(fields)[1:] + b"\n"
                table_entry(&self.places, event.hash)[0] = self.endings.size << 16 | len(ending)
                buffer_append(&self.endings, span_of(ending))
        return buffer_check(&self.endings)
