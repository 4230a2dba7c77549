"""`linestamp rules migrate`."""

import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
import typer

from linestamp.cli.options import with_settings
from linestamp.cli.symbols_show import AsJson, shown
from linestamp.cli.terminal import print_table, printable, progress, warn
from linestamp.cli.tool_output import print_json
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Data, answer
from linestamp.insight.rule_text import RuleText
from linestamp.insight.times import iso
from linestamp.match.loading import load_matcher
from linestamp.match.matcher import Matcher
from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.stream import Stream
from linestamp.replay.blocks import Block, Intake, read_blocks
from linestamp.replay.files import LogFile, find_files
from linestamp.replay.turns import InTurn, work_in_turns
from linestamp.rules.file import load_rules
from linestamp.rules.migration import Move, Renames, effect_of, plan_moves
from linestamp.rules.model import EVERY_PATTERN, Rule
from linestamp.settings import Settings
from linestamp_symbols.identity import hash_text
from linestamp_symbols.library import replace_file


class Migrated(msgspec.Struct):
    rule: int
    """Its place in the rule file, from 1."""
    action: str
    old_hash: str
    new_hash: str | None
    outcome: str
    lines: int
    other_lines: int
    statement: str


class Migration(Data, kw_only=True):
    lines: int
    added: int
    written: str | None
    rules: list[Migrated]


@with_settings("rules", "library")
def migrate(
    settings: Settings,
    logs: Annotated[list[Path], typer.Argument(metavar="LOG", help="A sample of logs; - is standard input.")],
    old_library: Annotated[
        list[Path] | None,
        typer.Option(metavar="LIB", help="What the rules were written for. Repeatable. Default: no library."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Write here, and leave the rule file as it is.")] = None,
    widen: Annotated[
        bool, typer.Option("--widen", help="Copy a rule even if it then binds more lines.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the outcome and write nothing.")] = False,
    service: Annotated[str | None, typer.Option(help="For lines that name no service.")] = None,
    as_json: AsJson = False,
) -> None:
    """Copy rules to the hashes that their lines get under a new library.

    The old rules stay, so the file is right both before and after the library is deployed.

    \b
    Example:
      linestamp rules migrate app.log --rules rules.toml --library app.lib
    """
    if settings.rules is None or not (settings.library or old_library):
        raise LinestampError("give the rule file with --rules, and the new library with --library")
    now = datetime.now(UTC)
    rules = {
        place: rule for place, rule in enumerate(load_rules(settings.rules).rules) if not rule.expired(now)
    }
    before = load_matcher(msgspec.structs.replace(settings, library=tuple(old_library or ())))
    after, intake = load_matcher(settings), Intake()
    renames = _renames(settings, before, after, find_files(logs, service), intake)
    if not renames:
        raise LinestampError("the sample has no log lines")
    by_hash = {place: rule for place, rule in rules.items() if rule.pattern != EVERY_PATTERN}
    moves = list(plan_moves(by_hash, renames, widen=widen))
    text, added = _with_copies(settings.rules, moves)
    target = None if dry_run or not (added or out) else out or settings.rules
    if target:
        replace_file(target, text.encode())

    rows = [_row(move, after) for move in moves]
    headline = f"Rules {'to add' if dry_run else 'added'}: {added:,}." + (
        f" Wrote {target}." if target else ""
    )
    warnings = [*intake.warnings, *_warnings(moves, list(rules.values()))]
    if as_json:
        written = printable(str(target)) if target else None
        migration = Migration(lines=sum(renames.values()), added=added, written=written, rules=rows)
        print_json(answer("rules_migrate", printable(headline), migration, warnings=warnings))
        return
    if rows:
        print_table(
            [">Rule", "Action", "From", "To", "Outcome", ">Lines", ">Others", "~Statement"],
            ([cell or "" for cell in msgspec.structs.astuple(row)] for row in rows),
        )
    print(printable(headline), flush=True)
    warn(warnings)


def _renames(
    settings: Settings, before: Matcher, after: Matcher, files: list[LogFile], intake: Intake
) -> Renames:
    old_pipeline, new_pipeline = (Pipeline(settings, matcher, live=False) for matcher in (before, after))
    old_streams: defaultdict[Stream, Stream] = defaultdict(Stream)
    counts: Counter[tuple[int, int]] = Counter()

    def compare(block: Block, in_turn: InTurn) -> None:
        old, new = block.identify(old_pipeline), block.identify(new_pipeline)
        with in_turn():
            old_streams[block.stream].bind_traces(old)
            block.stream.bind_traces(new)
            counts.update(zip(old.hashes, new.hashes, strict=True))
            update(intake.position)

    with progress("Reading", sum(file.size or 0 for file in files) or None) as update:
        work_in_turns(read_blocks(files, intake), compare)
    return Counter({(hash_text(old), hash_text(new)): lines for (old, new), lines in counts.items()})


def _with_copies(path: Path, moves: list[Move]) -> tuple[str, int]:
    text = path.read_bytes().decode()
    copies = {(move.to, effect_of(move.rule)): move for move in moves if move.is_copied}
    if not copies:
        return text, 0
    editor = RuleText(text, str(path))
    (tables,) = tomllib.loads(text.removeprefix("\ufeff")).values()

    def copy(move: Move) -> dict[str, Any]:
        fields = {key.lower(): value for key, value in tables[move.place].items() if key.lower() != "id"}
        return fields | {"pattern": move.to}

    return editor.adding([copy(move) for move in copies.values()], "migrate", iso(int(time.time()))), len(
        copies
    )


def _row(move: Move, matcher: Matcher) -> Migrated:
    statement = matcher.statement_of(move.to) if move.to else None
    names = (move.place + 1, move.rule.action.value, move.rule.pattern, move.to or None, move.outcome)
    return Migrated(*names, move.lines, move.other_lines, shown(statement).text if statement else "")


def _warnings(moves: list[Move], rules: list[Rule]) -> Iterator[str]:
    has_catch_all = any(rule.pattern == EVERY_PATTERN and not rule.dry_run for rule in rules)
    for move in moves:
        rule = f"Rule {move.place + 1} ({move.rule.action} {move.rule.pattern})"
        others = f"{move.other_lines:,} other lines of the sample, which are also {move.to}"
        if move.outcome == "would widen":
            fallback = ' Until then its lines fall under the "*" rule.' * has_catch_all
            remedy = f"Add it with a `where`, or use --widen.{fallback}"
            yield f"{rule} was not copied: it would bind {others}. {remedy}"
        elif move.outcome == "widened" or (move.outcome == "unchanged" and move.other_lines):
            yield f"{rule} now also binds {others}."
    if any(move.outcome == "carried" and move.rule.discards for move in moves):
        yield "A copied rule discards every line of its statement, also with values that the sample lacks."
