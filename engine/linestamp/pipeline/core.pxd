from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from linestamp.match.matcher cimport Matcher
from linestamp.match.reader cimport Reader
from linestamp.meter.counters cimport Counters
from linestamp.pipeline.batch cimport Batch, Books
from linestamp.pipeline.dispatch cimport Dispatcher
from linestamp.pipeline.event cimport Event
from linestamp.pipeline.identified cimport Identified
from linestamp.pipeline.judge cimport Judge
from linestamp.pipeline.stream cimport Lead, Stream
from linestamp.rules.rulebook cimport Rulebook
from linestamp.rules.templates cimport Templates


cdef class Pipeline:
    cdef public Matcher matcher
    cdef readonly Counters counters
    cdef readonly Templates templates
    cdef object settings
    cdef Rulebook book
    cdef Books books
    cdef Judge judge
    cdef Dispatcher dispatcher
    cdef Stream frame_stream
    cdef object per_thread
    cdef Reader label_reader
    cdef object lock
    cdef bint live
    cdef int64_t batches
    cdef uint64_t unsalted_draws
    cdef size_t max_service_label

    cpdef Identified identify(self, bytes tag, object entries, int64_t now_ns=*)
    cpdef Batch decide(self, Identified identified, Stream stream=*, bytes salt=*)
    cdef str label(self, Identified identified, const Event* event)
    cdef int decide_events(self, Batch batch, Rulebook book, Stream stream) except -1
    cdef int32_t pattern_series(self, Batch batch, const Event* event, const Lead* lead) except -1
    cdef int32_t rule_series(self, int32_t rule, uint8_t outcome) except -1
