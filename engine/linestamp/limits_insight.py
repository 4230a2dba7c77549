"""Limits of the history and of the tools that read it."""

HISTORY_DAYS = 35
"""How long a sidecar's history is kept: a month, with room to compare it week against week."""

HISTORY_DETAIL_DAYS = {10: 2, 300: 15}
"""How long a sidecar's finer buckets are kept, by their size in seconds. Hourly ones stay to the end."""

HISTORY_DETAIL_BYTES = {10: 128 << 20, 300: 128 << 20}
"""Room for the finer buckets. Past it the oldest hours lose that detail; their totals stay."""

HISTORY_PENDING_CELLS = 200_000
"""Series-in-a-bucket that a replay holds in memory before it writes them."""

REPLAY_HEAD_BYTES = 64 << 10
"""How much of a file's start tells whether it was replayed before."""

HISTORY_BACKLOG = 30
"""Drains kept in memory while the history cannot be written. Older ones go; `/metrics` still has them."""
