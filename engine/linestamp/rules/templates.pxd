from libc.stdint cimport uint8_t, uint64_t

from linestamp.codec.buffer cimport Buffer
from linestamp.codec.span cimport Span
from linestamp.codec.table cimport Recent, Table
from linestamp.rules.cutter cimport GRAINS, Cut
from linestamp.rules.packing cimport PREFIX_BYTES


cdef class Family:
    cdef uint64_t key
    cdef size_t allowance
    cdef size_t counts[GRAINS]
    cdef list samples
    cdef Table common

    cdef int learn(self, bytes text) except -1


cdef class Template:
    cdef uint64_t key
    cdef uint8_t prefix[PREFIX_BYTES]
    cdef bytes text
    cdef Family family
    cdef int grain
    cdef bint wanted  # by a rule that is no dry run
    cdef bint durable
    cdef bint used  # since the last sweep
    cdef double active


cdef class Templates:
    cdef Table places  # values are borrowed from `by_id`
    cdef Table family_places  # values are borrowed from the templates
    cdef dict by_id
    cdef dict waiting
    cdef Recent sightings
    cdef Buffer scratch
    cdef size_t text_bytes
    cdef size_t max_templates, max_text_bytes, max_template_bytes, max_message_bytes, crowded_sightings
    cdef bint durable_at_once
    cdef double swept
    cdef Span message  # the result of `compact`, which holds until the next call

    cdef Template compact(self, Span text, uint64_t pattern_hash, bint is_frame, bint dry_run)
    cdef Template choose(self, Span text, uint64_t pattern_hash, bint is_frame, Cut* cut)
    cdef bint has_room(self, uint64_t key, size_t size) except -1
    cdef Template admit(self, uint64_t key, uint64_t pattern_hash, Span text, Family family, int grain)
