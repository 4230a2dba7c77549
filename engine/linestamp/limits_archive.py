"""Limits of the search language, the archive and retrieval."""

# A search may list a couple of thousand ids; anything longer is a mistake.
SEARCH_CHARS = 65_536
# Parentheses and negations within one another. Evaluation recurses this deep.
SEARCH_DEPTH = 64

# A frame is the least that a query can read. Smaller ones compress worse; larger ones waste reads.
FRAME_BYTES = 192 << 10
# Events, frames and indexes that a writer holds before it uploads them. It also bounds an object's size.
WRITER_MEMORY_BYTES = 16 << 20
# The most that an index takes, as a share of the compressed data; and of that, its filter of common words.
INDEX_SHARE = 0.198
COMMON_FILTER_SHARE = 0.06
# Times before 2000, or over a day ahead of the clock, come from a broken clock or parser.
EARLIEST_PLAUSIBLE_NS = 946_684_800 * 10**9
PLAUSIBLE_LEAD_NS = 86_400 * 10**9

# A stalled store must fail soon enough for its caller to report it and try again.
STORE_CONNECT_SECONDS = 5
STORE_READ_SECONDS = 30

# Objects that a query works on at once, and requests that it keeps in flight.
CONCURRENT_OBJECTS = 16
CONCURRENT_REQUESTS = 32
# One ranged read. A query holds a few of them at a time.
READ_BYTES = 1 << 20
# An archive line. The largest event that the sidecar takes fits, even with every byte escaped.
ARCHIVE_LINE_BYTES = 500 * 10**6
# Compressed data that a query with no search, pattern or target reads before it stops, as partial.
UNSCOPED_SCAN_BYTES = 2 * 10**9
# The full result is written in files of about this size.
RESULT_FILE_BYTES = 16 << 20
PREVIEW_EVENTS = 10_000
# A preview of very long events ends early; its cursor leads on.
PREVIEW_BYTES = 32 << 20
# Buckets with events, over all the groups of a series.
SERIES_POINTS = 500_000
# Services and patterns that a query counts apart.
ROLLUP_KEYS = 100_000
# Of those, and of a series' groups, how many an answer names. The rest are summed.
NAMED_GROUPS = 1_000
NAMED_PATTERNS = 50
# Entries in the `debug` report, and objects named as unreadable.
DEBUG_ENTRIES = 2_000
NAMED_OBJECTS = 100

# JavaScript filters: their number and length, CPU time for each frame's events, and heap.
FILTERS = 32
FILTER_CHARS = 16_384
FILTER_SECONDS = 3
FILTER_MEMORY_BYTES = 250 * 10**6
