"""The counters of one process: by pattern, under a cap on series, and by rule."""

from time import monotonic

from linestamp import limits
from linestamp.meter.deltas import OUTCOMES, OVERFLOW, Deltas, RuleDelta, SeriesDelta
from linestamp.meter.names import SeriesName
from linestamp_symbols.model import Level

cimport cython

from linestamp.codec.span cimport span_bytes
from linestamp.meter.series cimport find_series

EXPIRIES_PER_IDLE_TIME = 60
cdef tuple SEVERITIES = tuple([level.name for level in Level])


@cython.final
@cython.no_gc
cdef class Counters:
    def __init__(self, max_series=limits.MAX_SERIES, idle_seconds=limits.SERIES_IDLE_SECONDS):
        self.patterns = SeriesTable()
        self.rules = SeriesTable()
        self.live_rules = ()
        self.max_series = max_series
        self.max_ordinary_series = max_series - int(max_series * limits.RESERVED_SERIES_SHARE)
        self.idle_seconds = idle_seconds
        # For each hash, its label and how many series bear it: one hash never shows under two labels.
        self.labels = {}

    cdef bint has_room(self, bint favoured) noexcept:
        cdef size_t taken = self.patterns.places.count - self.overflow_series
        return taken < (self.max_series if favoured else self.max_ordinary_series)

    cdef int32_t overflow(self, uint8_t severity, uint8_t outcome) except -1:
        cdef uint64_t key = series_key(0, 0, severity, outcome)
        cdef int32_t place = find_series(self.patterns, key)
        if place < 0:
            name = SeriesName(OVERFLOW, OVERFLOW, OVERFLOW, SEVERITIES[severity], OUTCOMES[outcome], False)
            place = self.patterns.add(key, name)
            self.overflow_series += 1
        return place

    cdef str known_label(self, str pattern_hash):
        return self.labels.get(pattern_hash, (None, 0))[0]

    cdef int32_t add_pattern(
        self, uint64_t key, str pattern_hash, str label, Span service, uint8_t severity, uint8_t outcome,
        bint covered,
    ) except -1:
        self.labels[pattern_hash] = (label, self.labels.get(pattern_hash, (None, 0))[1] + 1)
        spelt = span_bytes(service).decode(errors="backslashreplace")
        return self.patterns.add(
            key, SeriesName(pattern_hash, label, spelt, SEVERITIES[severity], OUTCOMES[outcome], covered)
        )

    def describe(self, number):
        return (self.rules if number % 2 else self.patterns).name(number // 2)

    def drain(self):
        now = monotonic()
        series = [
            SeriesDelta(
                name.pattern_hash, name.pattern, name.service, name.severity, name.outcome, name.covered,
                events, size, emitted,
            )
            for name, events, size, emitted in self.patterns.drain(now)
        ]
        rules = [
            RuleDelta(name.rule, name.action, name.outcome, name.dry_run, events, size, emitted)
            for name, events, size, emitted in self.rules.drain(now)
        ]
        template_bytes = self.template_bytes - self.drained_template_bytes
        self.drained_template_bytes += template_bytes
        if now >= self.next_expiry:
            self.next_expiry = now + self.idle_seconds / EXPIRIES_PER_IDLE_TIME
            self._expire(now - self.idle_seconds)
        return Deltas(series, rules, template_bytes)

    def _expire(self, double before):
        self.rules.expire(before)
        for name in self.patterns.expire(before):
            if name.pattern_hash is OVERFLOW:
                self.overflow_series -= 1
                continue
            label, bearers = self.labels.pop(name.pattern_hash)
            if bearers > 1:
                self.labels[name.pattern_hash] = (label, bearers - 1)
