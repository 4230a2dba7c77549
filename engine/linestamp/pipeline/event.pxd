"""The ledger: one `Event` for each log record of a batch, in order. Group markers have none.

Its spans point into the caller's entries, and hold only as long as those do.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.clock cimport NANOS
from linestamp.codec.span cimport Span


cdef enum:  # Event.flags
    CONTINUATION = 1  # set by `decide`
    TIME_FILLED = 2  # the entry's time was 0
    TIMELESS = 4  # and the line has none either
    NOT_A_MAP = 8
    ALREADY_COMPACTED = 16  # by an earlier sidecar, whose stamp it needs
    SERVICE_COPIED = 32
    HOLDS_CRASH = 64  # below a first line that is routine


cdef struct Event:
    # Set by `identify`. A continuation gets its head's hash, statement and severity in `decide`.
    int64_t time_ns
    uint64_t hash
    uint64_t service_key
    uint64_t stream
    Span time  # as encoded; any metadata lies between it and the record
    Span record  # as it came; its size is the event's bytes
    Span text  # the raw message; data is NULL when there is none
    Span service
    const uint8_t* text_head
    Span stamp  # an existing stamp field, key and value
    int32_t statement  # -1 when uncovered
    uint32_t twins  # an index into `Identified.twins`, where a count and that many hashes stand; or 0
    uint32_t group  # one more than an index into `Identified.groups`; or 0
    uint8_t severity
    uint8_t role
    uint8_t flags

    # Set by `decide`.
    uint8_t outcome  # an index into `meter.deltas.OUTCOMES`
    int32_t rule  # an index into `RuleSet.rules`, or -1
    uint32_t emitted
    int32_t series  # a place in `Counters.patterns`
    int32_t rule_series
    int32_t dry_series
    uint32_t dry_emitted


cdef struct Group:
    # Whole marker entries. `closing` is empty if the batch ends first.
    Span opening
    Span closing
    Span attributes  # the opening marker's record, if it holds any value


cdef inline bint fits_event_time(int64_t time_ns) noexcept nogil:
    """From 1970 up to the seconds that mean a group marker."""
    return 0 <= time_ns < 0xFFFFFFFELL * NANOS


cdef inline Span metadata_of(const Event* event) noexcept nogil:
    cdef const uint8_t* start = event.time.data + event.time.size
    return Span(start, event.record.data - start)
