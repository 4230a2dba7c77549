"""Decide each event's fate, in order. Wherever there is doubt, the event is kept."""

from linestamp import limits

cimport cython

from linestamp.codec.buffer cimport buffer_check, buffer_write
from linestamp.codec.table cimport mix_keys, recent_entry
from linestamp.match.identity cimport MAX_CANDIDATES
from linestamp.match.line cimport ERROR
from linestamp.match.trace cimport is_orphan
from linestamp.meter.series cimport DROPPED, OFFLOADED, PASSED
from linestamp.pipeline.batch cimport Claim
from linestamp.pipeline.event cimport ALREADY_COMPACTED, HOLDS_CRASH, NOT_A_MAP
from linestamp.pipeline.stream cimport follows
from linestamp.rules.rulebook cimport NO_RULE, Clause
from linestamp.search.fields cimport Subject


@cython.final
@cython.no_gc
cdef class Judge:
    def __cinit__(self, bint live):
        self.live = live
        self.earliest_ns = limits.EARLIEST_PLAUSIBLE_NS
        self.lead_ns = limits.PLAUSIBLE_LEAD_NS

    cdef int decide(self, Event* event, Lead* lead) except -1:
        """Leave the event's fate in `lead`."""
        self.draws += 1
        if follows(lead, event):
            if lead.fate.byte_cap:
                self.claim(lead.fate.byte_cap, event.record.size)
            if lead.dry_fate.byte_cap:
                self.claim(lead.dry_fate.byte_cap, event.record.size)
            return 0
        lead.fate = lead.dry_fate = Fate(NO_RULE, PASSED, 0)
        if self.rulebook.firsts.count == 0 or event.flags & (NOT_A_MAP | ALREADY_COMPACTED):
            return 0
        if is_orphan(event.role):
            return 0
        cdef Question question = Question(
            Subject(event.record, event.hash, event.service, event.severity),
            event.service_key,
            # A sidecar's rule also ends by the clock, whatever time a late event bears.
            max(self.plausible_time(event), self.batch.identified.arrival_ns) if self.live else event.time_ns,
            event.severity >= ERROR,
            (event.flags & HOLDS_CRASH) != 0,
            event.text.data != NULL,
        )
        lead.fate.rule = self.rulebook.choose(&question, &lead.dry_fate.rule)
        if lead.fate.rule != NO_RULE:
            self.settle(&lead.fate, event, &question)
        if lead.dry_fate.rule != NO_RULE:
            self.settle(&lead.dry_fate, event, &question)
        return 0

    cdef int settle(self, Fate* fate, const Event* event, Question* question) except -1:
        cdef const Clause* clause = &self.rulebook.clauses[fate.rule]
        if self.is_drawn(clause.rate, event) or (clause.window_ns and self.within_cap(fate, event)):
            return 0
        fate.outcome = clause.outcome
        if fate.outcome == DROPPED and event.twins:
            fate.outcome = DROPPED if self.every_twin_discards(fate.rule, event, question) else OFFLOADED
        return 0

    cdef bint is_drawn(self, double rate, const Event* event) noexcept:
        # The running count tells identical events apart; the time, sidecars that count alike.
        return rate > 0 and (
            mix_keys(mix_keys(self.seed, self.draws), mix_keys(event.hash, event.time_ns)) >> 11
        ) < rate * (1ULL << 53)

    cdef int64_t plausible_time(self, const Event* event) noexcept:
        cdef int64_t arrival_ns = self.batch.identified.arrival_ns
        return event.time_ns if self.earliest_ns <= event.time_ns <= arrival_ns + self.lead_ns else arrival_ns

    cdef bint within_cap(self, Fate* fate, const Event* event) except -1:
        cdef const Clause* clause = &self.rulebook.clauses[fate.rule]
        cdef uint64_t key = mix_keys(
            mix_keys(clause.key + clause.window_ns + clause.caps_bytes, event.hash),
            mix_keys(event.service_key, self.plausible_time(event) // clause.window_ns),
        )
        cdef int64_t amount = event.record.size if clause.caps_bytes else 1
        if recent_entry(&self.batch.books.caps, key)[0] + amount > clause.cap:
            return False
        self.claim(key, amount)
        fate.byte_cap = key if clause.caps_bytes else 0
        return True

    cdef int claim(self, uint64_t key, int64_t amount) except -1:
        cdef Claim claim = Claim(key, amount)
        buffer_write(&self.batch.claims, &claim, sizeof(Claim))
        buffer_check(&self.batch.claims)
        cdef int64_t* used = recent_entry(&self.batch.books.caps, key)
        used[0] += amount
        return 0

    cdef bint every_twin_discards(self, int32_t rule, const Event* event, Question* question) noexcept:
        cdef const uint64_t* twins = <uint64_t*>self.batch.identified.twins.data + event.twins
        cdef Question of_twin = question[0]
        cdef const Clause* clause
        cdef int32_t other, dry_rule
        cdef uint64_t place
        if twins[0] > MAX_CANDIDATES:
            return False
        for place in range(1, twins[0] + 1):
            of_twin.subject.hash = twins[place]
            other = self.rulebook.choose(&of_twin, &dry_rule)
            if self.rulebook.clauses[rule].dry_run and dry_rule != NO_RULE:
                other = dry_rule
            if other == NO_RULE:
                return False
            clause = &self.rulebook.clauses[other]
            if clause.outcome != DROPPED or self.is_drawn(clause.rate, event):
                return False
            # A different cap might have had room for the event.
            if clause.window_ns and not same_cap(clause, &self.rulebook.clauses[rule]):
                return False
        return True


cdef inline bint same_cap(const Clause* left, const Clause* right) noexcept:
    return left.cap == right.cap and left.window_ns == right.window_ns and left.caps_bytes == right.caps_bytes
