from libc.stdint cimport int32_t, uint8_t

from linestamp.codec.buffer cimport Buffer
from linestamp.pipeline.batch cimport Batch
from linestamp.pipeline.event cimport Event, Group
from linestamp.pipeline.outbox cimport Outbox
from linestamp.pipeline.splice cimport Changes
from linestamp.pipeline.stream cimport Fate
from linestamp.rules.packing cimport PREFIX_BYTES
from linestamp.rules.rulebook cimport Rulebook
from linestamp.rules.templates cimport Template, Templates
from linestamp.search.fields cimport MessageKeys


cdef class Dispatcher:
    cdef Rulebook rulebook
    cdef Batch batch
    cdef Templates templates
    cdef Outbox outbox
    cdef dict tier_outboxes
    cdef Buffer withheld
    cdef size_t expected  # bytes, if the whole batch goes one way
    cdef bytes stamp_key
    cdef list key_names
    cdef Buffer key_spans
    cdef MessageKeys message_keys
    cdef bint forward
    cdef bint keep_metadata
    cdef uint8_t verbatim_prefix[PREFIX_BYTES]

    cdef int begin(self, Batch batch, Rulebook rulebook) except -1
    cdef int send(self, Event* event, const Fate* fate) except -1
    cdef int rehearse(self, Event* event, const Fate* fate) except -1
    cdef int finish(self) except -1
    cdef Template prepare(self, const Event* event, const Fate* fate, Changes* changes)
    cdef Outbox tier_outbox(self, int32_t tier)
    cdef int announce(self, Template template, const Event* event, const Group* group) except -1
