"""What the rules do to a pattern now."""

from datetime import UTC, datetime
from pathlib import Path

from linestamp.insight.volumes import Volume
from linestamp.meter.names import ERRORS
from linestamp.meter.source import Row
from linestamp.rules.file import load_rules
from linestamp.rules.model import EVERY_PATTERN, Rule, RuleSet
from linestamp.settings import Settings
from linestamp.status import read_status

SPARE_ERRORS = " && ".join(f'severity_level != "{severity}"' for severity in ERRORS)
"""The `where` of a rule that must leave errors alone."""

_ACTION_SEEN = {"compacted": "compact", "tiered": "tier_down", "offloaded": "offload", "dropped": "drop"}


def rule_file_of(settings: Settings) -> Path | None:
    """The configured file, else the one that the sidecar on this state folder has loaded."""
    if settings.rules:
        return settings.rules
    status = read_status(settings.state)
    return Path(status.rules_path) if status and status.rules_path else None


class InForce:
    def __init__(self, settings: Settings) -> None:
        path = rule_file_of(settings)
        self.known = path is not None
        """Without a rule file, only the history shows what was done."""
        self.rules = load_rules(path).rules if path and path.exists() else ()
        self._now = datetime.now(UTC)
        self._by_pattern: dict[str, list[Rule]] = {}
        for rule in self.rules:
            self._by_pattern.setdefault(rule.pattern, []).append(rule)

    def rule_for(self, row: Row) -> Rule | None:
        error = row.severity in ERRORS
        near = [*self._by_pattern.get(row.pattern_hash, ()), *self._by_pattern.get(EVERY_PATTERN, ())]
        applicable = tuple(rule for rule in near if not (error and rule.where == SPARE_ERRORS))
        return RuleSet(applicable).rule_for(row.pattern_hash, row.service, error=error, now=self._now)

    def action_of(self, volume: Volume) -> str:
        """The action on the pattern's largest series."""
        if self.known:
            rule = self.rule_for(max(volume.rows, key=lambda row: row.bytes))
            return rule.action.value if rule else "pass"
        return next((_ACTION_SEEN[seen] for seen in volume.split("outcome") if seen in _ACTION_SEEN), "pass")
