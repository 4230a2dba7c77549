"""The templates of one process: which exist, which are durable, and which one a line gets.

A pattern's first templates keep every word. If those run out, some word varies (a user, a host), and the
pattern's later templates keep only the words that most of the first ones shared.
"""

import re
from collections import Counter
from time import monotonic

from linestamp import limits

cimport cython
from libc.stdint cimport int64_t, intptr_t
from libc.string cimport memcpy, memmove

from linestamp.codec.buffer cimport buffer_free
from linestamp.codec.span cimport span, span_bytes, span_equal
from linestamp.codec.table cimport (
    mix_keys, recent_entry, recent_free, table_entry, table_find, table_free, table_remove,
)
from linestamp.codec.xxh3 cimport xxh3
from linestamp.rules.cutter cimport EVERY_WORD, cut_message, word_key
from linestamp.rules.packing cimport TIE_VALUES, write_prefix

WORD_OR_SLOT = re.compile(rb"%.|([A-Za-z]+|[\x80-\xff]+)")
SWEEPS_PER_IDLE_TIME = 24


cdef inline Span text_of(bytes text) noexcept:
    return span(<const uint8_t*><const char*>text, len(text))


@cython.final
@cython.no_gc
cdef class Family:
    """The templates of one pattern, or of the stack frames under it."""

    def __dealloc__(self):
        table_free(&self.common)

    cdef int learn(self, bytes text) except -1:
        if self.samples is None:
            return 0
        self.samples.append(text)
        if self.counts[EVERY_WORD] == self.allowance:
            seen = Counter([word for sample in self.samples for word in set(WORD_OR_SLOT.findall(sample))])
            for word, count in seen.items():
                if word and 2 * count >= len(self.samples):
                    table_entry(&self.common, word_key(<bytes>word, len(word)))
            self.samples = None
        return 0


@cython.final
@cython.no_gc
cdef class Template:
    pass


@cython.final
@cython.no_gc
cdef class Templates:
    def __init__(self, *, durable_at_once=False):
        self.by_id = {}
        self.waiting = {}
        self.durable_at_once = durable_at_once
        self.max_templates = self.sightings.limit = limits.MAX_TEMPLATES
        self.max_text_bytes = limits.MAX_ALL_TEMPLATE_BYTES
        self.max_template_bytes = limits.MAX_TEMPLATE_BYTES
        self.max_message_bytes = limits.MAX_COMPACTED_MESSAGE_BYTES
        self.crowded_sightings = limits.TEMPLATE_SIGHTINGS_WHEN_CROWDED
        self.swept = monotonic()

    def __dealloc__(self):
        table_free(&self.places)
        table_free(&self.family_places)
        recent_free(&self.sightings)
        buffer_free(&self.scratch)

    def __len__(self):
        return len(self.by_id)

    def pending(self):
        now = monotonic()
        if now - self.swept >= limits.TEMPLATE_IDLE_SECONDS / SWEEPS_PER_IDLE_TIME:
            self._sweep(now)
        return dict(self.waiting)

    def confirm(self, stored):
        for template_id in list(stored):
            if self.waiting.pop(template_id, None) is not None and template_id in self.by_id:
                (<Template>self.by_id[template_id]).durable = True

    cdef Template compact(self, Span text, uint64_t pattern_hash, bint is_frame, bint dry_run):
        """Set `message` and return its template; or None if the line must go as it is."""
        cdef Cut cut
        if text.size <= PREFIX_BYTES or text.size > self.max_message_bytes:
            return None
        cdef Template template = self.choose(text, pattern_hash, is_frame, &cut)
        if template is None:
            return None
        template.used = True
        if not dry_run:
            if not template.wanted:
                template.wanted = True
                self.waiting[id_of(template.prefix)] = template.text.decode()
            if not (template.durable or self.durable_at_once):
                return None
        # The cut template is no longer needed, and lies just ahead of the packed values.
        cdef uint8_t* packed = <uint8_t*>cut.packed.data
        memcpy(packed - PREFIX_BYTES, template.prefix, PREFIX_BYTES)
        memmove(packed + cut.packed.size, cut.texts.data, cut.texts.size)
        self.message = span(packed - PREFIX_BYTES, PREFIX_BYTES + cut.packed.size + cut.texts.size)
        return template

    cdef Template choose(self, Span text, uint64_t pattern_hash, bint is_frame, Cut* cut):
        cdef Family family = None
        cdef Template template
        cdef uint64_t key
        cdef int64_t* found
        cdef int grain
        for grain in range(GRAINS):
            cut_message(text, grain, &family.common if grain else NULL, &self.scratch, cut)
            if PREFIX_BYTES + cut.packed.size + cut.texts.size >= text.size:
                return None
            key = mix_keys(pattern_hash % TIE_VALUES, xxh3(cut.template.data, cut.template.size))
            found = table_find(&self.places, key)
            if found != NULL:
                template = <Template><void*><intptr_t>found[0]
                return template if span_equal(text_of(template.text), cut.template) else None
            found = table_find(&self.family_places, pattern_hash + is_frame)
            family = <Family><void*><intptr_t>found[0] if found != NULL else None
            if family is None or family.counts[grain] < family.allowance:
                if not self.has_room(key, cut.template.size):
                    return None
                return self.admit(
                    key, pattern_hash, cut.template, family or new_family(pattern_hash, is_frame), grain
                )
        return None

    cdef bint has_room(self, uint64_t key, size_t size) except -1:
        cdef size_t count = self.places.count + 1, text_bytes = self.text_bytes + size
        if size > self.max_template_bytes or count > self.max_templates or text_bytes > self.max_text_bytes:
            return False
        if 2 * count <= self.max_templates and 2 * text_bytes <= self.max_text_bytes:
            return True
        cdef int64_t* sightings = recent_entry(&self.sightings, key)
        sightings[0] += 1
        return <size_t>sightings[0] >= self.crowded_sightings

    cdef Template admit(self, uint64_t key, uint64_t pattern_hash, Span text, Family family, int grain):
        cdef Template template = Template.__new__(Template)
        template.key, template.family, template.grain = key, family, grain
        template.text = span_bytes(text)
        write_prefix(template.prefix, pattern_hash, xxh3(text.data, text.size))
        if self.by_id.setdefault(id_of(template.prefix), template) is not template:
            return None  # another text has this id
        table_entry(&self.places, key)[0] = <intptr_t><void*>template
        table_entry(&self.family_places, family.key)[0] = <intptr_t><void*>family
        self.text_bytes += text.size
        family.counts[grain] += 1
        if grain == EVERY_WORD:
            family.learn(template.text)
        return template

    def _sweep(self, double now):
        cdef Template template
        cdef double oldest = now - limits.TEMPLATE_IDLE_SECONDS
        self.swept = now
        for template_id, template in list(self.by_id.items()):
            if template.used:
                template.used, template.active = False, now
            elif template.active <= oldest and template_id not in self.waiting:
                table_remove(&self.places, template.key)
                self.text_bytes -= len(template.text)
                template.family.counts[template.grain] -= 1
                if template.family.samples is not None:
                    template.family.samples.remove(template.text)
                if not any(template.family.counts):
                    table_remove(&self.family_places, template.family.key)
                del self.by_id[template_id]


cdef Family new_family(uint64_t pattern_hash, bint is_frame):
    cdef Family family = Family.__new__(Family)
    family.key = pattern_hash + is_frame
    family.allowance = limits.TEMPLATES_PER_TRACE_GRAIN if is_frame else limits.TEMPLATES_PER_GRAIN
    family.samples = []
    return family


cdef str id_of(const uint8_t* prefix):
    return span_bytes(span(prefix + 1, PREFIX_BYTES - 1)).decode()
