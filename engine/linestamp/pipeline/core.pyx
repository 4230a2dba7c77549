"""The pipeline that the sidecar and `replay` share.

`identify` is pure and runs without the GIL. `decide` changes shared state, in order, and runs one at a time.
Nothing is counted until the batch is committed.
"""

from threading import Lock, local

from linestamp import limits
from linestamp.match.loading import load_reader
from linestamp.match.service import service_of_tag
from linestamp.meter.deltas import OUTCOMES
from linestamp.meter.names import RuleName
from linestamp.rules.model import RuleSet

cimport cython

from linestamp.codec.base62 cimport HASH_CHARS, write_hash
from linestamp.codec.simd cimport prefetch
from linestamp.codec.span cimport Span, span, span_bytes
from linestamp.codec.table cimport mix_keys, table_home
from linestamp.codec.xxh3 cimport xxh3
from linestamp.match.line cimport ERROR
from linestamp.match.trace cimport is_orphan
from linestamp.meter.counters cimport series_key
from linestamp.meter.series cimport NO_SERIES, PASSED, SeriesTable, find_series, prefetch_series, series_at
from linestamp.pipeline.event cimport TIME_FILLED, TIMELESS, fits_event_time
from linestamp.pipeline.stream cimport lead_of
from linestamp.rules.rulebook cimport NO_RULE


cdef enum:
    LOOK_AHEAD = 3  # events


@cython.final
cdef class Pipeline:
    def __init__(
        self, settings, Matcher matcher not None, rules=None, *, Counters counters=None, bint live=True,
        bint forward=True, bint keep_metadata=False,
    ):
        self.settings, self.matcher, self.live = settings, matcher, live
        self.counters = counters or Counters(settings.max_series)
        self.templates = Templates(durable_at_once=not live)
        self.rules = rules or RuleSet()
        self.books = Books()
        self.books.caps.limit = limits.MAX_CAP_WINDOWS
        self.books.announcements.limit = limits.MAX_ANNOUNCEMENTS
        self.judge = Judge(live)
        self.dispatcher = Dispatcher(self.templates, settings, forward, keep_metadata)
        self.frame_stream = Stream()
        self.per_thread = local()
        self.label_reader = load_reader(settings)
        self.lock = Lock()
        self.max_service_label = limits.MAX_SERVICE_LABEL_BYTES

    @property
    def rulebook(self):
        return self.book

    @rulebook.setter
    def rulebook(self, Rulebook book not None):
        self.book = book
        self.counters.live_rules = book.live_rules

    @property
    def rules(self):
        return self.book.rule_set

    @rules.setter
    def rules(self, rules):
        self.rulebook = Rulebook(rules, self.settings)

    def process(self, bytes tag not None, entries, Stream stream=None, bytes salt=None):
        return self.decide(self.identify(tag, entries, stream.default_time_ns if stream else 0), stream, salt)

    cpdef Identified identify(self, bytes tag, object entries, int64_t now_ns=0):
        cdef Identified identified = Identified.__new__(Identified)
        identified.matcher = self.matcher
        cdef Reader reader = getattr(self.per_thread, "reader", None)
        if reader is None:
            reader = self.per_thread.reader = load_reader(self.settings)
        identified.read(reader, tag, service_of_tag(tag), entries, now_ns)
        return identified

    cpdef Batch decide(self, Identified identified, Stream stream=None, bytes salt=None):
        if identified is None or identified.decided:
            raise ValueError("entries are decided once")
        identified.decided = True
        cdef Batch batch = Batch.__new__(Batch)
        batch.identified, batch.ledger = identified, identified.ledger
        batch.counters, batch.books = self.counters, self.books
        with self.lock:
            self.batches += 1
            batch.serial = self.batches
            if stream is None:
                stream = self.frame_stream
                stream.forget()
                stream.last_time_ns = 0
            self.judge.seed = 0 if salt is None else mix_keys(xxh3(salt, len(salt)), identified.tag_key)
            self.judge.draws = self.unsalted_draws if salt is None else 0
            try:
                self.decide_events(batch, self.book, stream)
            finally:
                self.judge.batch = self.dispatcher.batch = None
            if salt is None:
                self.unsalted_draws = self.judge.draws
        if self.live:
            identified.entries = None  # the caller may now reuse its buffer
        return batch

    cdef int decide_events(self, Batch batch, Rulebook book, Stream stream) except -1:
        cdef Judge judge = self.judge
        cdef Dispatcher dispatcher = self.dispatcher
        cdef Identified identified = batch.identified
        cdef SeriesTable patterns = self.counters.patterns
        cdef Event* event
        cdef Lead* lead = NULL
        cdef uint8_t dry_outcome
        cdef size_t place
        if stream.rulebook is not book:
            stream.forget()
            stream.rulebook = book
        judge.batch, judge.rulebook = batch, book
        dispatcher.begin(batch, book)
        fill_times(identified, stream, self.live)
        for place in range(identified.count):
            event = &identified.ledger[place]
            # Matching has pushed the counters out of the cache. Most events pass, so guess that.
            if place + 2 * LOOK_AHEAD < identified.count:
                prefetch(table_home(&patterns.places, passing_key(event + 2 * LOOK_AHEAD)))
                prefetch_series(patterns, passing_key(event + LOOK_AHEAD))
            lead = lead_of(stream, identified, event, lead)
            judge.decide(event, lead)
            dispatcher.send(event, &lead.fate)
            event.series = self.pattern_series(batch, event, lead)
            event.rule_series = event.dry_series = NO_SERIES
            if event.rule != NO_RULE:
                event.rule_series = self.rule_series(event.rule, event.outcome)
            if lead.dry_fate.rule != NO_RULE:
                dry_outcome = dispatcher.rehearse(event, &lead.dry_fate)
                event.dry_series = self.rule_series(lead.dry_fate.rule, dry_outcome)
            batch.count += 1
        return dispatcher.finish()

    cdef int32_t pattern_series(self, Batch batch, const Event* event, const Lead* lead) except -1:
        """Find or start the event's series, and pin it."""
        cdef Span service = span(event.service.data, min(event.service.size, self.max_service_label))
        cdef uint64_t service_key = event.service_key
        if service.size < event.service.size:
            service_key = xxh3(service.data, service.size)
        cdef uint64_t key = series_key(event.hash, service_key, event.severity, event.outcome)
        cdef int32_t place = find_series(self.counters.patterns, key)
        cdef uint8_t digits[HASH_CHARS]
        if place != NO_SERIES:
            pass
        elif self.counters.has_room(
            event.statement >= 0 or event.severity >= ERROR
            or names_pattern(self.judge.rulebook, lead.fate.rule)
            or names_pattern(self.judge.rulebook, lead.dry_fate.rule)
        ):
            write_hash(digits, event.hash)
            pattern_hash = span_bytes(span(digits, HASH_CHARS)).decode()
            label = self.counters.known_label(pattern_hash) or self.label(batch.identified, event)
            place = self.counters.add_pattern(
                key, pattern_hash, label, service, event.severity, event.outcome, event.statement >= 0
            )
        else:
            place = self.counters.overflow(event.severity, event.outcome)
        series_at(self.counters.patterns, place).pins += 1
        return place

    cdef int32_t rule_series(self, int32_t rule, uint8_t outcome) except -1:
        cdef uint64_t key = self.judge.rulebook.clauses[rule].key + outcome
        cdef int32_t place = find_series(self.counters.rules, key)
        if place == NO_SERIES:
            live = self.judge.rulebook.live_rules[rule]
            name = RuleName(live.rule, live.action, OUTCOMES[outcome], live.dry_run)
            place = self.counters.rules.add(key, name)
        series_at(self.counters.rules, place).pins += 1
        return place

    cdef str label(self, Identified identified, const Event* event):
        """The label of a head line, whose entries must still be there."""
        return identified.label(self.label_reader, event)


cdef inline uint64_t passing_key(const Event* event) noexcept:
    return series_key(event.hash, event.service_key, event.severity, PASSED)


cdef inline bint names_pattern(Rulebook book, int32_t rule) noexcept:
    return rule != NO_RULE and not book.clauses[rule].is_wildcard


cdef void fill_times(Identified identified, Stream stream, bint live) noexcept:
    """In a file, a line with no time is as old as its neighbour. Live, only a stack frame is."""
    cdef Event* event
    cdef size_t place = 0
    cdef bint inherits
    cdef int64_t now_ns = stream.default_time_ns or identified.arrival_ns
    while not live and stream.last_time_ns == 0 and place < identified.count:
        stream.last_time_ns = identified.ledger[place].time_ns
        place += 1
    for place in range(identified.count):
        event = &identified.ledger[place]
        if live and event.flags & TIME_FILLED and not fits_event_time(event.time_ns):
            event.flags |= TIMELESS  # Fluent Bit would ack such a time and lose the rest of the frame
        if event.flags & TIMELESS:
            inherits = stream.last_time_ns != 0 and (is_orphan(event.role) or not live)
            event.time_ns = stream.last_time_ns if inherits else now_ns
        stream.last_time_ns = event.time_ns
