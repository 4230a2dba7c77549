"""The labels of a series."""

from msgspec import Struct

ERRORS = ("ERROR", "FATAL")


class SeriesName(Struct, frozen=True, gc=False):
    pattern_hash: str
    pattern: str
    service: str
    severity: str
    outcome: str
    covered: bool


class RuleName(Struct, frozen=True, gc=False):
    rule: str
    action: str
    outcome: str
    dry_run: bool


class LiveRule(Struct, frozen=True, gc=False):
    """A loaded rule, whether or not it has met an event."""

    rule: str
    action: str
    pattern_hash: str
    dry_run: bool
