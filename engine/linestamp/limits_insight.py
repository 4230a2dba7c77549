"""Limits of the history and of the tools that read it."""

HISTORY_DAYS = 35
"""How long a sidecar's history is kept: a month, with room to compare it week against week."""

HISTORY_DETAIL_DAYS = {10: 2, 300: 15}
"""How long a sidecar's finer buckets are kept, by their size in seconds. Hourly ones stay to the end."""

HISTORY_BY_SECOND_SECONDS = 3_600
"""How far back a window's ends are exact to the second."""

HISTORY_DETAIL_BYTES = {10: 128 << 20, 300: 128 << 20}
"""Room for the finer buckets. Past it the oldest hours lose that detail; their totals stay."""

HISTORY_PENDING_CELLS = 200_000
"""Series-in-a-bucket that a replay holds in memory before it writes them."""

REPLAY_HEAD_BYTES = 64 << 10
"""How much of a file's start tells whether it was replayed before."""

HISTORY_BACKLOG = 30
"""Drains kept in memory while the history cannot be written. Older ones go; `/metrics` still has them."""

HISTORY_READ_BUCKETS = 20_000
HISTORY_READ_BYTES = 96 << 20
"""What one series over time may read at a finer step. Past either, it uses the next coarser one."""

PROMETHEUS_SECONDS = 130
"""How long to wait for a query: a little over the server's own default, so that its refusal arrives."""

PROMETHEUS_MEMORY_SECONDS = 3_600
"""The longest gap in scrapes across which a counter is followed."""

PROMETHEUS_GAP_SECONDS = 70
"""Scrapes further apart than this leave unwatched time between them."""

PROMETHEUS_RECALL_DAYS = 14
"""A pattern with no sample for this long counts as new again."""

PROMETHEUS_RESTARTS = 24
"""Restarts in a window that each get queries of their own."""

PROMETHEUS_HASHES = 200
"""Hashes in one label matcher. For more, the query asks for all patterns."""

MAX_PATTERNS = 1_000
"""Rows in one answer. `next_cursor` leads to the rest."""

MAX_POINTS = 2_000
"""Buckets in one series."""

MAX_LINE_BYTES = 1 << 20
"""A pasted line or anchor."""

RULE_RELOAD_SECONDS = 10
"""How long to wait for a running sidecar to take up a changed rule file."""

DEPENDENCY_FILE_BYTES = 64 << 20
DEPENDENCY_FILES = 200_000
"""The largest file, and the most files, that a dependency check reads. Past either it cannot say `clear`."""

JOIN_LABELS = 300
"""The customer's labels whose values one search for a join reads."""
