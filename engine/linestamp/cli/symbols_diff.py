"""`linestamp symbols diff`."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from linestamp.cli.symbols_show import AsJson, Shown, shown
from linestamp.cli.terminal import printable, warn
from linestamp.cli.tool_output import print_json
from linestamp.insight.envelope import Data, answer
from linestamp_symbols.library import Library, load
from linestamp_symbols.lineage import diff as lineage
from linestamp_symbols.lineage.diff import Change, Verdict
lazy from linestamp.rules.file import load_rules


class Changed(msgspec.Struct):
    pattern_hash: str
    old: Shown | None
    new: Shown | None


class Orphan(msgspec.Struct):
    rule: int
    """Its place in the rule file, from 1."""
    pattern_hash: str
    action: str
    statement: Shown
    successor: str | None
    """The statement's new hash, where it lives on under another."""
    taken_by: Shown | None
    """The other statement that now has this hash, and so gets the rule."""


class Differences(Data, kw_only=True):
    counts: dict[str, int]
    added: list[Changed]
    removed: list[Changed]
    reworded: list[Changed]
    moved: list[Changed]
    level_changed: list[Changed]
    orphaned_rules: list[Orphan] | None


def count_changes(changes: list[Change]) -> dict[str, int]:
    counts = Counter(change.verdict for change in changes)
    return {str(verdict): counts[verdict] for verdict in Verdict}


def describe_changes(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {verdict.replace('_', ' ')}" for verdict, count in counts.items())


def diff(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The library in use.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The library to deploy.")],
    rules: Annotated[Path | None, typer.Option(help="Also list the rules that NEW would orphan.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if a rule is orphaned.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the statements that were added, removed, reworded or moved.

    \b
    Example:
      linestamp symbols diff v1.lib v2.lib --rules rules.toml --check
    """
    if check and not rules:
        raise typer.BadParameter("--check needs --rules.")
    before = load(old)
    changes = lineage.diff(before, load(new))
    orphans = _orphans(rules, before, changes) if rules else None
    listed: dict[Verdict, list[Changed]] = {verdict: [] for verdict in Verdict}
    for change in changes:
        if (verdict := change.verdict) is not Verdict.UNCHANGED and (latest := change.new or change.old):
            sides = (shown(each) if each else None for each in (change.old, change.new))
            listed[verdict].append(Changed(latest.pattern_hash, *sides))
    counts = count_changes(changes)
    headline = describe_changes(counts) + "."
    warnings = []
    if lost := sum(change.lost_hash for change in changes):
        warnings.append(
            f"{lost:,} statements live on under a new hash; build with --previous {old} to keep it"
        )
    if as_json:
        differences = Differences(
            counts=counts,
            added=listed[Verdict.ADDED],
            removed=listed[Verdict.REMOVED],
            reworded=listed[Verdict.REWORDED],
            moved=listed[Verdict.MOVED],
            level_changed=listed[Verdict.LEVEL_CHANGED],
            orphaned_rules=orphans,
        )
        print_json(answer("symbols_diff", headline, differences, warnings=warnings))
    else:
        lines = [
            line for verdict, group in listed.items() for each in group for line in _lines(verdict, each)
        ]
        lines += [""] * bool(lines) + [headline]
        if orphans is not None:
            lines += [f"Orphaned rules: {len(orphans) or 'none'}", *map(_orphan_line, orphans)]
        print(*map(printable, lines), sep="\n", flush=True)
        warn(warnings)
    if check and orphans:
        raise typer.Exit(1)


def _orphans(path: Path, before: Library, changes: list[Change]) -> list[Orphan]:
    """Rules in force whose statement, once the new code runs, no longer has their hash."""
    known = {each.pattern_hash: each for each in reversed(before.statements)}
    successors = {each.old.pattern_hash: each.new.pattern_hash for each in changes if each.old and each.new}
    owners = {each.new.pattern_hash: each for each in changes if each.new}
    rules, now = load_rules(path).rules, datetime.now(UTC)
    orphans = []
    for number, rule in enumerate(rules, 1):
        statement, successor = known.get(rule.pattern), successors.get(rule.pattern)
        owner = owners[rule.pattern].new if rule.pattern in owners else None
        if not statement or rule.expired(now) or successor == rule.pattern or (statement.retired and owner):
            continue
        taken_by = shown(owner) if owner else None
        orphans.append(Orphan(number, rule.pattern, rule.action, shown(statement), successor, taken_by))
    return orphans


def _lines(verdict: Verdict, change: Changed) -> list[str]:
    old, new = change.old, change.new
    title = f"{verdict.replace('_', ' '):<13} {change.pattern_hash}"
    lines = [f"{title}  {each.source}  {each.level}  {each.text}" for each in (new or old,) if each]
    if old and new:
        was = {
            Verdict.REWORDED: old.text,
            Verdict.MOVED: f"in {old.scope} {old.function}, now in {new.scope} {new.function}",
            Verdict.LEVEL_CHANGED: old.level,
        }[verdict]
        earlier_hash = old.pattern_hash if old.pattern_hash != new.pattern_hash else ""
        lines.append(f"{'was':>13} {earlier_hash:<11}  {was}")
    return lines


def _orphan_line(orphan: Orphan) -> str:
    fate = f"now has the hash {orphan.successor}" if orphan.successor else "is gone"
    line = f'  rule {orphan.rule} ({orphan.action} {orphan.pattern_hash}): "{orphan.statement.text}" {fate}'
    return line + (f"; the rule would now hit {orphan.taken_by.source}" if orphan.taken_by else "")
