"""Limits of statement matching."""

MAX_WORDING_BYTES = 2048
"""Only this much of a statement's text is compared; the remainder counts as a hole."""

MAX_WORDING_HOLES = 63
"""Likewise for holes: the text after this many is one last hole."""

KEY_SCAN_HEAD_BYTES = 2048
KEY_SCAN_TAIL_BYTES = 512
"""A statement with no distinctive opening is found by one of its words, if that stands this near to the
start or the end of the line."""

SEARCH_BUDGET_PER_BYTE = 32
SEARCH_BUDGET_BASE = 256 * 1024
"""Bytes that may be compared for one line, in all. Past that, no further statement is tried."""

MAX_NEAR_MISSES = 5
"""How many statements that did not match `explain` lists."""
