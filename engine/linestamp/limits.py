"""Every limit of the engine, and why it is there. Those that a user can change are settings."""

# --- Statement matching ---

# Only this much of a statement's text is compared; the remainder counts as a hole.
MAX_WORDING_BYTES = 2048
# Likewise for holes: the text after this many is one last hole.
MAX_WORDING_HOLES = 63
# A statement with no distinctive opening is found by one of its words, if that stands this near to the
# start or the end of the line.
KEY_SCAN_HEAD_BYTES = 2048
KEY_SCAN_TAIL_BYTES = 512
# Bytes that may be compared for one line, in all. Past that, no further statement is tried.
SEARCH_BUDGET_PER_BYTE = 32
SEARCH_BUDGET_BASE = 256 * 1024
# How many statements that did not match `explain` lists.
MAX_NEAR_MISSES = 5

# --- The pipeline, the rules and the counters ---

# Pattern series at one time, the overflow series aside.
MAX_SERIES = 20_000
# The part of that room which only covered, ruled and ERROR patterns may take.
RESERVED_SERIES_SHARE = 0.2
# A series with no event for this long leaves the scrape and frees its room.
SERIES_IDLE_SECONDS = 3600.0
# A longer service name is cut in labels. Rules and the archive see all of it.
MAX_SERVICE_LABEL_BYTES = 128
# Lines rendered between two turns of the event loop.
SCRAPE_STEP_SERIES = 1000

# Room for over 100,000 rules.
MAX_RULE_FILE_BYTES = 32 << 20
# At least this many recent (rule, pattern, service, window) budgets are kept; an older one starts anew.
MAX_CAP_WINDOWS = 65_536
# Streams of one source whose head line is remembered. Past it, all are forgotten and start anew.
MAX_OPEN_HEADS = 4096

# Forwarded entries are split near this size, a third of what Fluent Bit's input takes by default.
FORWARD_FRAME_BYTES = 2_000_000

# A longer message goes as it is.
MAX_COMPACTED_MESSAGE_BYTES = 256 << 10
# Holds a long stack trace.
MAX_TEMPLATE_BYTES = 32 << 10
# Past either, lines that need a new template go as they are.
MAX_TEMPLATES = 20_000
MAX_ALL_TEMPLATE_BYTES = 12 << 20
# Once half of the room is taken, a template must have been needed this often to get in.
TEMPLATE_SIGHTINGS_WHEN_CROWDED = 4
# One pattern's templates at each grain, after which its lines move on to the next, coarser one.
TEMPLATES_PER_GRAIN = 24
# The same for the stack frames under one pattern, which are many and each constant.
TEMPLATES_PER_TRACE_GRAIN = 256
# A template unused for this long frees its room. It stays in the state and the archive.
TEMPLATE_IDLE_SECONDS = 86_400.0
# At least this many recent (template, service, day) sendings are kept; an older one is repeated.
MAX_ANNOUNCEMENTS = 65_536

# --- The Forward protocol and the sidecar ---

# Fluent Bit unpacks 64 levels, counting the entry and an empty container, and drops what is deeper.
RECORD_DEPTH = 62
# Kubernetes tags hold a whole file path, which is some 300 bytes.
TAG_BYTES = 4096
# Chunk ids are 24 or 32 bytes, and Fluent Bit reads an ack of at most 512.
CHUNK_ID_BYTES = 256
# An event costs memory however small it is, so a frame holds at most one for each of this many bytes of
# `max_frame_mb` (a million by default), though never fewer than FRAME_EVENTS.
FRAME_BYTES_PER_EVENT = 64
FRAME_EVENTS = 100_000
# A handshake message or an ack. Fluent Bit's own limit is 1,024.
CONTROL_BYTES = 4096
# An event that has come back this often is in a routing loop. A retry cannot look like that.
LOOP_LAPS = 4
# How many sent frames and tags are remembered for that check.
LOOP_MEMORY = 4096

# A sender may stay silent this long within a handshake or a large frame: at most, and while others wait.
SILENCE_SECONDS = 60.0
CROWDED_SILENCE_SECONDS = 5.0
# Events of a sender that asks for no ack are in memory alone for at most this long.
PROMPT_SECONDS = 1.0
# Pauses between attempts to reach the next hop and the archive: the first, and the longest.
RECONNECT_SECONDS = (0.05, 2.0)
UPLOAD_RETRY_SECONDS = (0.25, 15.0)
# The spool leaves this much of its disk free (at most a tenth), so that uploads and history go on.
DISK_HEADROOM_BYTES = 64 * 1024 * 1024
# The same complaint is logged at most once in this time; the error counter has them all.
COMPLAINT_SECONDS = 10.0

# --- The search language, the archive and retrieval ---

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

# --- The history and the tools ---

# How long a sidecar's history is kept: a month, with room to compare it week against week.
HISTORY_DAYS = 35
# How long a sidecar's finer buckets are kept, by their size in seconds. Hourly ones stay to the end.
HISTORY_DETAIL_DAYS = {10: 2, 300: 15}
# How far back a window's ends are exact to the second.
HISTORY_BY_SECOND_SECONDS = 3_600
# Room for the finer buckets. Past it the oldest hours lose that detail; their totals stay.
HISTORY_DETAIL_BYTES = {10: 128 << 20, 300: 128 << 20}
# Series-in-a-bucket that a replay holds in memory before it writes them.
HISTORY_PENDING_CELLS = 200_000
# How much of a file's start tells whether it was replayed before.
REPLAY_HEAD_BYTES = 64 << 10
# Drains kept in memory while the history cannot be written. Older ones go; `/metrics` still has them.
HISTORY_BACKLOG = 30
# What one series over time may read at a finer step. Past either, it uses the next coarser one.
HISTORY_READ_BUCKETS = 20_000
HISTORY_READ_BYTES = 96 << 20
# How long to wait for a query: a little over the server's own default, so that its refusal arrives.
PROMETHEUS_SECONDS = 130
# The longest gap in scrapes across which a counter is followed.
PROMETHEUS_MEMORY_SECONDS = 3_600
# Scrapes further apart than this leave unwatched time between them.
PROMETHEUS_GAP_SECONDS = 70
# A pattern with no sample for this long counts as new again.
PROMETHEUS_RECALL_DAYS = 14
# Restarts in a window that each get queries of their own.
PROMETHEUS_RESTARTS = 24
# Hashes in one label matcher. For more, the query asks for all patterns.
PROMETHEUS_HASHES = 200
# Rows in one answer. `next_cursor` leads to the rest.
MAX_PATTERNS = 1_000
# Buckets in one series.
MAX_POINTS = 2_000
# A pasted line or anchor.
MAX_LINE_BYTES = 1 << 20
# How long to wait for a running sidecar to take up a changed rule file.
RULE_RELOAD_SECONDS = 10
# The largest file, and the most files, that a dependency check reads. Past either it cannot say `clear`.
DEPENDENCY_FILE_BYTES = 64 << 20
DEPENDENCY_FILES = 200_000
# The customer's labels whose values one search for a join reads.
JOIN_LABELS = 300

# --- Log files ---

# A longer line of a log file is cut into several events, so that memory stays bounded.
FILE_LINE_BYTES = 64_000_000
# A file goes through the pipeline in blocks of this size, which stay in the processor's cache.
REPLAY_BLOCK_BYTES = 1 << 19
# Patterns of a replay past this many series are summed as `overflow`.
REPLAY_SERIES = 200_000
# A replay tallies the variables of this many first events, and after them of `VARIABLE_EVENTS_EACH`.
VARIABLE_EVENTS = 50_000
# Events of each pattern whose variables are tallied, however late it first occurs.
VARIABLE_EVENTS_EACH = 200
# The most text that `resolve_batch` takes as an argument. A file has no limit.
PASTED_BYTES = 16_000_000
# The most that a replay holds of those events.
EXAMPLE_BYTES = 64_000_000
# Withheld events that a replay gathers before it writes them to the archive.
REPLAY_ARCHIVE_BYTES = 64_000_000
# Labels that `stamp` remembers.
STAMP_LABELS = 100_000
