"""A rule set laid out for lookup. Choosing a rule costs the same however many name other patterns."""

from linestamp.meter.names import LiveRule
from linestamp.rules.model import EVERY_PATTERN, Action

cimport cython
from libc.stdint cimport INT64_MAX, uint32_t
from libc.stdlib cimport calloc, free

from linestamp.codec.base62 cimport read_hash
from linestamp.codec.clock cimport NANOS
from linestamp.codec.span cimport span_of
from linestamp.codec.table cimport mix_keys, table_entry, table_find, table_free
from linestamp.codec.xxh3 cimport xxh3
from linestamp.meter.series cimport COMPACTED, DROPPED, OFFLOADED, PASSED, TIERED
from linestamp.search.evaluator cimport Search

OUTCOME_OF = {
    Action.PASS: PASSED,
    Action.COMPACT: COMPACTED,
    Action.TIER_DOWN: TIERED,
    Action.OFFLOAD: OFFLOADED,
    Action.DROP: DROPPED,
}
cdef uint64_t WILDCARD = text_key(EVERY_PATTERN)


cdef uint64_t text_key(str text) except? 0:
    cdef bytes encoded = text.encode()
    return xxh3(encoded, len(encoded))


@cython.final
@cython.no_gc
cdef class Rulebook:
    def __cinit__(self, rule_set, settings):
        cdef uint64_t pattern
        cdef int64_t* first
        rules = rule_set.rules
        self.rule_set = rule_set
        self.live_rules = [LiveRule(one.id, one.action.value, one.pattern, one.dry_run) for one in rules]
        self.clauses = <Clause*>calloc(len(rules) + 1, sizeof(Clause))
        if self.clauses == NULL:
            raise MemoryError
        expressions = {one.where for one in rules if one.where}
        searches = {where: Search(where, settings.message_keys) for where in expressions}
        self.searches = list(searches.values())
        tiers = {tier: 1 + place for place, tier in enumerate({one.tier: None for one in rules})}
        self.tiers = [f"{tier}.".encode() for tier in tiers]
        for index, rule in reversed(list(enumerate(rules))):
            fill(&self.clauses[<int>index], rule, searches.get(rule.where), tiers[rule.tier])
            pattern, spelt = WILDCARD, rule.pattern.encode()
            if rule.pattern == EVERY_PATTERN:
                self.has_wildcards = True
            elif not read_hash(span_of(spelt), &pattern):
                continue  # too large for a hash, so it stays idle
            if rule.service is not None:
                self.has_services = True
                pattern = mix_keys(pattern, text_key(rule.service))
            first = table_entry(&self.firsts, pattern)
            self.clauses[<int>index].next = first[0] - 1
            first[0] = index + 1

    def __dealloc__(self):
        free(self.clauses)
        table_free(&self.firsts)

    cdef int32_t choose(self, const Question* question, int32_t* dry_rule) noexcept:
        """The rule that binds the event. `dry_rule` gets the dry run that would have come before it."""
        dry_rule[0] = NO_RULE
        cdef int32_t rule = self.choose_among(question.subject.hash, question, dry_rule)
        if rule == NO_RULE and self.has_wildcards and question.has_message:
            return self.choose_among(WILDCARD, question, dry_rule)
        return rule

    cdef int32_t choose_among(self, uint64_t pattern, const Question* question, int32_t* dry_rule) noexcept:
        # Two chains, merged into file order. As unsigned, NO_RULE comes after every rule.
        cdef uint32_t general = first_of(&self.firsts, pattern), scoped = <uint32_t>NO_RULE
        cdef int32_t rule
        if self.has_services:
            scoped = first_of(&self.firsts, mix_keys(pattern, question.service_key))
        while general != scoped:
            if general < scoped:
                rule, general = general, self.clauses[general].next
            else:
                rule, scoped = scoped, self.clauses[scoped].next
            if not self.clauses[rule].dry_run:
                if applies(&self.clauses[rule], question):
                    return rule
            elif dry_rule[0] == NO_RULE and applies(&self.clauses[rule], question):
                dry_rule[0] = rule
        return NO_RULE


cdef inline int32_t first_of(const Table* firsts, uint64_t key) noexcept:
    cdef int64_t* first = table_find(firsts, key)
    return first[0] - 1 if first != NULL else NO_RULE


cdef inline bint applies(const Clause* clause, const Question* question) noexcept:
    if question.time_ns >= clause.until_ns or (clause.spares_errors and question.is_error):
        return False
    if clause.spares_crashes and question.holds_crash:
        return False
    return clause.search == NULL or (<Search>clause.search).matches(&question.subject)


cdef int fill(Clause* clause, rule, Search search, int32_t tier) except -1:
    clause.key = text_key(f"{rule.id} {rule.action} {rule.dry_run}")
    clause.outcome = OUTCOME_OF[Action(rule.rest) if rule.action is Action.SAMPLE else rule.action]
    clause.dry_run = rule.dry_run
    clause.is_wildcard = rule.pattern == EVERY_PATTERN
    clause.spares_errors = rule.spares_errors
    clause.spares_crashes = rule.withholds and not rule.errors
    clause.tier = tier if rule.action is Action.TIER_DOWN else 0
    clause.until_ns = INT64_MAX
    if rule.until is not None:
        clause.until_ns = max(min(round(rule.until.timestamp() * 1e6) * 1000, INT64_MAX), -INT64_MAX)
    clause.rate = -1 if rule.rate is None else rule.rate
    if rule.cap is not None:
        clause.cap = rule.cap.amount
        clause.caps_bytes = rule.cap.unit == "bytes"
        clause.window_ns = rule.cap.seconds * NANOS
    clause.search = <void*>search if search is not None else NULL
    return 0
