"""The ledger: one `Event` for each log record of a batch, in order. Group markers have none."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from linestamp.codec.span cimport Span


cdef struct Event:
    # Set by `identify`. A continuation gets its head's hash, statement and severity in `decide`.
    int64_t time_ns
    uint64_t hash
    int32_t statement  # -1 when uncovered
    uint8_t severity
    Span record  # as it came; its size is the event's bytes
    Span text  # the raw message; data is NULL when there is none
    Span service
    # Set by `decide`.
    uint8_t outcome  # an index into `meter.deltas.OUTCOMES`
    int32_t rule  # an index into `RuleSet.rules`, or -1
    uint32_t emitted
    # Set by `commit`: the argument of `Counters.describe`.
    int32_t series
