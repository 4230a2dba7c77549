"""Carry out each event's fate: into a frame for the next hop, into the withheld bytes, or nowhere."""

import msgspec

cimport cython
from libc.stdint cimport int64_t, uint64_t

from linestamp.codec.buffer cimport buffer_check, buffer_clear, buffer_free, buffer_reserve, buffer_write
from linestamp.codec.clock cimport NANOS
from linestamp.codec.owned cimport hand_over
from linestamp.codec.span cimport Span, span, span_of
from linestamp.codec.table cimport mix_keys, recent_entry
from linestamp.meter.series cimport COMPACTED, DROPPED, OFFLOADED, PASSED, TIERED
from linestamp.pipeline.batch cimport ANNOUNCED
from linestamp.pipeline.event cimport ALREADY_COMPACTED, CONTINUATION
from linestamp.pipeline.splice cimport (
    has_metadata, record_size, write_entry_head, write_record, write_template, write_withheld,
)
from linestamp.rules.packing cimport reads_as_compacted, write_prefix
from linestamp.rules.rulebook cimport NO_RULE
from linestamp.search.fields cimport message_of

cdef int64_t DAY_NS = 86_400 * <int64_t>NANOS
cdef size_t ADDED_BYTES = 32  # about what an event gains by its stamp
cdef size_t WITHHELD_BYTES = 64  # and further by its tag and service, if it is withheld


@cython.final
@cython.no_gc
cdef class Dispatcher:
    def __cinit__(self, Templates templates, settings, bint forward, bint keep_metadata):
        cdef Span key_span
        self.templates = templates
        self.stamp_key = msgspec.msgpack.encode(settings.stamp_field)
        self.key_names = [key.encode() for key in settings.message_keys]
        for name in self.key_names:
            key_span = span_of(name)
            buffer_write(&self.key_spans, &key_span, sizeof(Span))
        buffer_check(&self.key_spans)
        self.message_keys = MessageKeys(<Span*>self.key_spans.data, len(self.key_names))
        self.forward, self.keep_metadata = forward, keep_metadata
        self.outbox = Outbox()

    def __dealloc__(self):
        buffer_free(&self.withheld)
        buffer_free(&self.key_spans)

    cdef int begin(self, Batch batch, Rulebook rulebook) except -1:
        self.batch, self.rulebook = batch, rulebook
        batch.forwarded = []
        self.expected = len(batch.identified.entries) + ADDED_BYTES * batch.identified.count
        if self.forward:
            self.outbox.begin(batch.identified.tag, batch.forwarded, self.expected)
        else:
            self.outbox.begin(batch.identified.tag, None, 0)
        self.tier_outboxes = None
        buffer_clear(&self.withheld)
        return 0

    cdef int send(self, Event* event, const Fate* fate) except -1:
        """Set the event's outcome, rule and emitted bytes."""
        cdef const Group* group = NULL
        cdef Changes changes
        event.outcome, event.rule, event.emitted = fate.outcome, fate.rule, 0
        if fate.outcome == DROPPED:
            return 0
        if event.group:
            group = <Group*>self.batch.identified.groups.data + event.group - 1
        if fate.outcome == OFFLOADED:
            if self.withheld.size == 0:
                buffer_reserve(&self.withheld, self.expected + self.batch.identified.count * WITHHELD_BYTES)
            write_withheld(&self.withheld, event, span(self.outbox.tag, len(self.outbox.tag)), group)
            self.batch.withheld_events += 1
            return 0
        if not self.keep_metadata:
            if has_metadata(event) or (group != NULL and group.attributes.size != 0):
                self.batch.stripped_metadata += 1
            group = NULL
        cdef Template template = self.prepare(event, fate, &changes)
        if template is not None:
            self.announce(template, event, group)
        elif fate.outcome == COMPACTED:
            event.outcome = PASSED
        if not self.forward:
            event.emitted = record_size(event, &changes)
            return 0
        cdef Outbox outbox = self.outbox
        if fate.outcome == TIERED:
            outbox = self.tier_outbox(self.rulebook.clauses[fate.rule].tier)
        outbox.make_way(event.record.size, group)
        write_entry_head(&outbox.entries, event, self.keep_metadata)
        event.emitted = write_record(&outbox.entries, event, &changes)
        return 0

    cdef int rehearse(self, Event* event, const Fate* fate) except -1:
        """Set the bytes that a dry run would emit, and return its outcome."""
        cdef Changes changes
        event.dry_emitted = 0
        if fate.outcome == DROPPED or fate.outcome == OFFLOADED:
            return fate.outcome
        cdef bint compacted = self.prepare(event, fate, &changes) is not None
        event.dry_emitted = record_size(event, &changes)
        return PASSED if fate.outcome == COMPACTED and not compacted else fate.outcome

    cdef int finish(self) except -1:
        self.outbox.flush()
        if self.tier_outboxes is not None:
            for outbox in self.tier_outboxes.values():
                (<Outbox>outbox).flush()
        self.batch.withheld = hand_over(&self.withheld, self.withheld.size)
        self.outbox.frames = self.tier_outboxes = None
        return 0

    cdef Template prepare(self, const Event* event, const Fate* fate, Changes* changes):
        """Fill in `changes`. Return the template, if the message is compacted."""
        cdef Template template
        cdef bint dry_run
        changes.stamp_key = span(self.stamp_key, len(self.stamp_key))
        changes.message = changes.message_prefix = span(NULL, 0)
        changes.sample_rate = -1 if fate.rule == NO_RULE else self.rulebook.clauses[fate.rule].rate
        if event.text.data == NULL or event.flags & ALREADY_COMPACTED:
            return None
        # An expander looks only under the message keys, though a message is also found elsewhere.
        if fate.outcome == COMPACTED and message_of(event.record, &self.message_keys).data == event.text.data:
            dry_run = self.rulebook.clauses[fate.rule].dry_run
            template = self.templates.compact(event.text, event.hash, event.flags & CONTINUATION, dry_run)
            if template is not None:
                changes.message = self.templates.message
                return template
        # Only a line made for the purpose starts with the end of its own hash; it must not be misread.
        if reads_as_compacted(event.text, event.hash) and message_of(event.record, &self.message_keys).data:
            write_prefix(self.verbatim_prefix, event.hash, 0)
            changes.message_prefix, changes.message = span(self.verbatim_prefix, PREFIX_BYTES), event.text
        return None

    cdef Outbox tier_outbox(self, int32_t tier):
        if self.tier_outboxes is None:
            self.tier_outboxes = {}
        cdef Outbox outbox = self.tier_outboxes.get(tier)
        if outbox is None:
            outbox = self.tier_outboxes[tier] = Outbox()
            outbox.begin(self.rulebook.tiers[tier - 1] + self.outbox.tag, self.outbox.frames, 0)
        return outbox

    cdef int announce(self, Template template, const Event* event, const Group* group) except -1:
        """Send the template ahead of the line, unless it has gone the same way on the same day.

        Batches may arrive in any order or not at all, so each carries its own copy until one has committed.
        """
        cdef uint64_t key = mix_keys(
            mix_keys(template.key, event.time_ns // DAY_NS),
            mix_keys(event.service_key, self.batch.identified.tag_service_key),
        )
        cdef int64_t* carrier = recent_entry(&self.batch.books.announcements, key)
        if carrier[0] == ANNOUNCED or carrier[0] == self.batch.serial:
            return 0
        carrier[0] = self.batch.serial
        buffer_write(&self.batch.announced, &key, sizeof(key))
        buffer_check(&self.batch.announced)
        self.outbox.make_way(len(template.text), group)
        self.batch.template_bytes += write_template(
            &self.outbox.entries, event, span(&template.prefix[1], PREFIX_BYTES - 1),
            span(template.text, len(template.text)),
        )
        return 0
