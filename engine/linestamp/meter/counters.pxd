from libc.stdint cimport int32_t, uint8_t, uint64_t

from linestamp.codec.span cimport Span
from linestamp.codec.table cimport mix_keys
from linestamp.meter.series cimport SeriesTable


cdef class Counters:
    cdef readonly SeriesTable patterns
    cdef readonly SeriesTable rules
    cdef readonly uint64_t template_bytes
    cdef readonly uint64_t covered_events
    cdef readonly uint64_t uncovered_events
    cdef public object live_rules
    cdef uint64_t drained_template_bytes
    cdef size_t max_series
    cdef size_t max_ordinary_series
    cdef size_t overflow_series
    cdef double idle_seconds
    cdef double next_expiry
    cdef dict labels

    cdef bint has_room(self, bint favoured) noexcept
    cdef int32_t overflow(self, uint8_t severity, uint8_t outcome) except -1
    cdef str known_label(self, str pattern_hash)
    cdef int32_t add_pattern(
        self, uint64_t key, str pattern_hash, str label, Span service, uint8_t severity, uint8_t outcome,
        bint covered,
    ) except -1


cdef inline uint64_t pattern_number(int32_t place) noexcept nogil:
    """Patterns and rules share one range of numbers in `Cells`. See `Counters.describe`."""
    return 2 * <uint64_t>place


cdef inline uint64_t rule_number(int32_t place) noexcept nogil:
    return 2 * <uint64_t>place + 1


cdef inline uint64_t series_key(
    uint64_t pattern_hash, uint64_t service_key, uint8_t severity, uint8_t outcome
) noexcept nogil:
    return mix_keys(pattern_hash, service_key + (severity << 3 | outcome))
