"""The keys of an archive."""

import re
from datetime import UTC, datetime, timedelta

from linestamp import limits

HOUR_NS = 3600 * 10**9
MILLISECOND_NS = 10**6
# Implausible times go to the first hour of 1970: a real date keeps the partition column's type.
STRAY_HOUR = 0
DATA_SUFFIX = ".jsonl.zst"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SPAN_IN_NAME = re.compile(r"/t(-?\d+)_(-?\d+)_[0-9a-f]+\.jsonl\.zst$")
# Up to here, listing each hour costs less than a listing that runs past the window's end.
HOURS_LISTED_APART = 4


def partition(hour: int) -> str:
    return f"data/{EPOCH + timedelta(hours=hour):dt=%Y-%m-%d/hour=%H}/"


def data_key(hour: int, first_ms: int, last_ms: int, digest: str) -> str:
    return f"{partition(hour)}t{first_ms}_{last_ms}_{digest}{DATA_SUFFIX}"


def index_key(data_key: str) -> str:
    return f"index/{data_key.removeprefix('data/').removesuffix(DATA_SUFFIX)}.idx"


def overlaps(first_ms: int, last_ms: int, start_ns: int, end_ns: int) -> bool:
    return first_ms * MILLISECOND_NS < end_ns and start_ns < (last_ms + 1) * MILLISECOND_NS


def may_overlap(key: str, start_ns: int, end_ns: int) -> bool:
    """Whether a key names an object that may hold events of the window."""
    span = SPAN_IN_NAME.search(key)
    return overlaps(int(span[1]), int(span[2]), start_ns, end_ns) if span else key.endswith(DATA_SUFFIX)


def partition_ranges(start_ns: int, end_ns: int) -> list[tuple[str, str]]:
    """The first and last partition of each listing that a window needs."""
    hours = range(max(start_ns, limits.EARLIEST_PLAUSIBLE_NS) // HOUR_NS, (end_ns - 1) // HOUR_NS + 1)
    ranges = [(hour, hour) for hour in hours] if len(hours) <= HOURS_LISTED_APART else [(hours[0], hours[-1])]
    return [(partition(first), partition(last)) for first, last in [(STRAY_HOUR, STRAY_HOUR), *ranges]]
