FILE_LINE_BYTES = 64_000_000
"""A longer line of a log file is cut into several events, so that memory stays bounded."""

REPLAY_BLOCK_BYTES = 1 << 19
"""A file goes through the pipeline in blocks of this size, which stay in the processor's cache."""

REPLAY_SERIES = 200_000
"""Patterns of a replay past this many series are summed as `overflow`."""

VARIABLE_EVENTS = 50_000
"""A replay tallies the variables of this many first events, and after them of `VARIABLE_EVENTS_EACH`."""

VARIABLE_EVENTS_EACH = 200
"""Events of each pattern whose variables are tallied, however late it first occurs."""

PASTED_BYTES = 16_000_000
"""The most text that `resolve_batch` takes as an argument. A file has no limit."""

EXAMPLE_BYTES = 64_000_000
"""The most that a replay holds of those events."""

REPLAY_ARCHIVE_BYTES = 64_000_000
"""Withheld events that a replay gathers before it writes them to the archive."""

STAMP_LABELS = 100_000
"""Labels that `stamp` remembers."""
