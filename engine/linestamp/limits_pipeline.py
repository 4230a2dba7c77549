"""Limits of the pipeline, the rules and the counters."""

MAX_SERIES = 20_000
"""Pattern series at one time, the overflow series aside."""
RESERVED_SERIES_SHARE = 0.2
"""The part of that room which only covered, ruled and ERROR patterns may take."""
SERIES_IDLE_SECONDS = 3600.0
"""A series with no event for this long leaves the scrape and frees its room."""
MAX_SERVICE_LABEL_BYTES = 128
"""A longer service name is cut in labels. Rules and the archive see all of it."""
SCRAPE_STEP_SERIES = 1000
"""Lines rendered between two turns of the event loop."""

MAX_RULE_FILE_BYTES = 32 << 20
"""Room for over 100,000 rules."""
MAX_CAP_WINDOWS = 65_536
"""At least this many recent (rule, pattern, service, window) budgets are kept; an older one starts anew."""
MAX_OPEN_HEADS = 4096
"""Streams of one source whose head line is remembered. Past it, all are forgotten and start anew."""

FORWARD_FRAME_BYTES = 2_000_000
"""Forwarded entries are split near this size, a third of what Fluent Bit's input takes by default."""

MAX_COMPACTED_MESSAGE_BYTES = 256 << 10
"""A longer message goes as it is."""
MAX_TEMPLATE_BYTES = 32 << 10
"""Holds a long stack trace."""
MAX_TEMPLATES = 20_000
MAX_ALL_TEMPLATE_BYTES = 12 << 20
"""Past either, lines that need a new template go as they are."""
TEMPLATE_SIGHTINGS_WHEN_CROWDED = 4
"""Once half of the room is taken, a template must have been needed this often to get in."""
TEMPLATES_PER_GRAIN = 24
"""One pattern's templates at each grain, after which its lines move on to the next, coarser one."""
TEMPLATES_PER_TRACE_GRAIN = 256
"""The same for the stack frames under one pattern, which are many and each constant."""
TEMPLATE_IDLE_SECONDS = 86_400.0
"""A template unused for this long frees its room. It stays in the state and the archive."""
MAX_ANNOUNCEMENTS = 65_536
"""At least this many recent (template, service, day) sendings are kept; an older one is repeated."""
