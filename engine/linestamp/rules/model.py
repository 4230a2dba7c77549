"""What a rule says, once its file has been checked."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct

EVERY_PATTERN = "*"


class Action(StrEnum):
    PASS = "pass"
    DROP = "drop"
    OFFLOAD = "offload"
    SAMPLE = "sample"
    COMPACT = "compact"
    TIER_DOWN = "tier_down"


class Cap(Struct, frozen=True):
    """At most `amount` events or bytes in each window of `seconds`."""

    amount: int
    unit: Literal["events", "bytes"]
    seconds: int


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    """Names the rule in metrics and history. Only `pattern`, `action`, `service` and `where` change it."""
    pattern: str
    action: Action
    rate: float | None = None
    cap: Cap | None = None
    rest: Literal["offload", "drop"] = "offload"
    tier: str = "cold"
    service: str | None = None
    where: str | None = None
    until: datetime | None = None
    errors: bool = False
    dry_run: bool = False
    reason: str = ""

    @property
    def discards(self) -> bool:
        """Whether the action loses events for good."""
        return self.action is Action.DROP or (self.action is Action.SAMPLE and self.rest == "drop")

    @property
    def withholds(self) -> bool:
        """Whether the action keeps events from the next hop."""
        return self.action in (Action.DROP, Action.OFFLOAD, Action.SAMPLE)

    @property
    def spares_errors(self) -> bool:
        return self.pattern == EVERY_PATTERN and self.withholds and not self.errors

    def expired(self, now: datetime) -> bool:
        return self.until is not None and self.until <= now


class RuleSet(Struct, frozen=True):
    rules: tuple[Rule, ...] = ()
    """In file order."""
    version: str = ""
    """A digest of what the rules say; comments and layout leave it alone. Empty for no rules."""

    @property
    def changes_traffic(self) -> bool:
        """Whether any rule does more than count."""
        return any(not rule.dry_run and rule.action is not Action.PASS for rule in self.rules)

    @property
    def needs_archive(self) -> bool:
        """Whether events or templates can reach the archive. A drop can: it offloads doubtful twins."""
        return any(
            not rule.dry_run and (rule.withholds or rule.action is Action.COMPACT) for rule in self.rules
        )

    def rule_for(self, pattern_hash: str, service: str, *, error: bool, now: datetime) -> Rule | None:
        """For display: the first rule in force that can apply, whatever its `where` says of one event."""
        for pattern in (pattern_hash, EVERY_PATTERN):
            for rule in self.rules:
                if rule.pattern != pattern or rule.dry_run or rule.expired(now):
                    continue
                if not (error and rule.spares_errors) and rule.service in (None, service):
                    return rule
        return None
