"""The rules that a replay ends by proposing."""

from collections.abc import Iterable

from msgspec import Struct

from linestamp.insight.cuts import Cut, fewest_cuts, rule_fields
from linestamp.insight.rule_text import rules_toml
from linestamp.insight.volumes import Volume, percent
from linestamp.meter.source import Row
from linestamp.rules.model import RuleSet
from linestamp.units import counted, size_text

_TARGET_PERCENT = 50
_MOST_RULES = 20


class Proposal(Struct):
    rules: list[Cut]
    saved_bytes: int
    """With the rules that are configured already, and net of stamps."""
    saved_percent: float
    rules_toml: str
    in_words: str


def _as_replayed(rows: Iterable[Row]) -> float:
    return sum(row.emitted_bytes for row in rows)


def propose(total: Volume, template_bytes: int, in_force: RuleSet) -> Proposal:
    ruled = {rule.pattern: "it has a rule" for rule in in_force.rules if not rule.dry_run}
    cuts = fewest_cuts(total, _TARGET_PERCENT, _as_replayed, ruled, template_bytes)
    chosen = cuts.chosen[:_MOST_RULES]
    saved = cuts.saved_bytes_before + sum(cut.saved_bytes for cut in chosen)
    share = percent(saved, total.bytes)
    if chosen and saved > 0:
        patterns = counted(len(chosen), "more pattern" if ruled else "pattern")
        verb = "bring the cut to" if ruled else "cut"
        words = (
            f"Offloading {patterns} would {verb} {share:.0f}% ({size_text(saved)}), "
            "with nothing discarded and errors untouched."
        )
    elif cuts.reached and not chosen:
        words = f"The rules already cut {_TARGET_PERCENT}% or more."
    else:
        chosen, words = [], "No few patterns outside the errors are large enough to be worth a rule."
        saved = cuts.saved_bytes_before
    return Proposal(chosen, saved, percent(saved, total.bytes), rules_toml(rule_fields(chosen)), words)
