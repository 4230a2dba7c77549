"""What the counters hand to the history: growth since the last drain."""

from msgspec import Struct

OUTCOMES = ("passed", "compacted", "tiered", "offloaded", "dropped")
OVERFLOW = "overflow"
"""The `pattern_hash`, `pattern` and `service` of the series that take what the series cap turns away."""


class SeriesDelta(Struct, frozen=True, gc=False):
    pattern_hash: str
    pattern: str
    service: str
    severity: str
    outcome: str
    covered: bool
    events: int
    bytes: int
    emitted_bytes: int


class RuleDelta(Struct, frozen=True, gc=False):
    """For a dry run, `outcome` and `emitted_bytes` are what the rule would have caused."""

    rule: str
    action: str
    outcome: str
    dry_run: bool
    events: int
    bytes: int
    emitted_bytes: int


class Deltas(Struct, frozen=True):
    series: list[SeriesDelta]
    rules: list[RuleDelta]
    template_bytes: int = 0
    """The template records sent to the next hop. No series includes them."""
