"""Which rules to copy when a change of library renames lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from linestamp.rules.model import Action, Rule

Renames = Mapping[tuple[str, str], int]
"""How many lines of a sample have each old hash and new hash."""
Outcome = Literal["carried", "widened", "would widen", "has rules", "unchanged", "not in sample"]


class Move(Struct, frozen=True):
    place: int
    """The rule's index in its file."""
    rule: Rule
    outcome: Outcome
    to: str = ""
    lines: int = 0
    other_lines: int = 0
    """Lines of the new hash that had no such rule."""

    @property
    def is_copied(self) -> bool:
        return self.outcome in ("carried", "widened")


def plan_moves(rules: Mapping[int, Rule], renames: Renames, *, widen: bool) -> Iterator[Move]:
    """A move for each rule and each hash that its lines get, in the order of the rules."""
    ruled: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in rules.values():
        ruled[rule.pattern].append(effect_of(rule))
    heirs: defaultdict[str, list[str]] = defaultdict(list)
    sources: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (old, new), count in sorted(renames.items()):
        heirs[old].append(new)
        sources[new][old] = count

    for place, rule in rules.items():
        if rule.pattern not in heirs:
            yield Move(place, rule, "not in sample")
        for new in heirs.get(rule.pattern, ()):
            others = [old for old in sources[new] if ruled.get(old) != ruled[rule.pattern]]
            outcome: Outcome
            if new == rule.pattern:
                outcome = "unchanged"
            elif new in ruled:
                outcome = "has rules"
            elif not others:
                outcome = "carried"
            elif _is_harmless(rule) or (widen and not _overrules(others, ruled)):
                outcome = "widened"
            else:
                outcome = "would widen"
            other_lines = sum(sources[new][old] for old in others)
            yield Move(place, rule, outcome, new, sources[new][rule.pattern], other_lines)


def effect_of(rule: Rule) -> Rule:
    """What a rule does, whatever it is called and whichever lines it names."""
    return replace(rule, id="", pattern="", reason="")


def _is_harmless(rule: Rule) -> bool:
    """Whether downstream still gets every event, as and where it did."""
    return rule.dry_run or rule.action is Action.PASS


def _overrules(others: Sequence[str], ruled: Mapping[str, list[Rule]]) -> bool:
    """Nobody can tell which of two rules the user wants for the lines of both."""
    return any(old in ruled for old in others)
