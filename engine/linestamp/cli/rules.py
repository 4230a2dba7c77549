"""`linestamp rules`."""

import sys
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from linestamp.cli.migrate import migrate
from linestamp.cli.options import with_settings
from linestamp.cli.terminal import print_table, printable
from linestamp.errors import LinestampError
from linestamp.meter.deltas import OVERFLOW
from linestamp.rules.file import load_rules
from linestamp.rules.model import Action, Rule
from linestamp.rules.review import Review, review
from linestamp.settings import Settings
from linestamp_symbols.library import load_all
lazy from linestamp.insight.survey import open_source
lazy from linestamp.meter.source import Window

IDLE_SECONDS = 86_400
RULES_SHOWN = 200

app = typer.Typer()


@app.callback()
def rules() -> None:
    """Check a rule file, or migrate it to a new library.

    \b
    Example:
      linestamp rules check rules.toml
    """


@app.command()
@with_settings("rules", "library", "state", "prometheus")
def check(
    file: Annotated[Path | None, typer.Argument(help="The rule file. Default: the rules setting.")] = None,
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print every rule and its state as JSON.")] = False,
    settings: Settings,
) -> None:
    """Check a rule file, and show expired and idle rules.

    Fails only if a sidecar would refuse the file. Idle rules are found from the history, if there is one.

    \b
    Example:
      linestamp rules check rules.toml --library shop.lib --state /var/lib/linestamp
    """
    if (path := file or settings.rules) is None:
        raise LinestampError("name a rule file: linestamp rules check rules.toml")
    rule_set = load_rules(path)
    occurring, unknown_because = _occurring(settings)
    reviews = review(rule_set, datetime.now(UTC), occurring)
    _add_statements(reviews, settings)
    if as_json:
        document = {"file": str(path), "version": rule_set.version, "rules": reviews}
        sys.stdout.buffer.write(msgspec.json.encode(document) + b"\n")
        return
    states = ", ".join(f"{count:,} {state}" for state, count in Counter(one.state for one in reviews).items())
    summary = f"{states}. Version {rule_set.version}." if reviews else "no rules, so everything passes."
    print(printable(f"{path} is valid: {summary}"))
    if not reviews:
        return
    shown = reviews
    if len(reviews) > RULES_SHOWN:
        shown = sorted(reviews, key=lambda one: one.state == "active")[:RULES_SHOWN]
    print_table(
        ["Rule", "State", "~Does", "~Note"],
        ((one.rule.id, one.state, _describe(one.rule), one.note) for one in shown),
    )
    if len(shown) < len(reviews):
        print(f"and {len(reviews) - len(shown):,} more; --json lists them all")
    if unknown_because:
        print(printable(f"Traffic was not checked: {unknown_because}"))


app.command()(migrate)


def _occurring(settings: Settings) -> tuple[set[tuple[str, str]] | None, str]:
    """The hashes and services of the last day on record, or why they are not known."""
    try:
        with closing(open_source(settings)) as source:
            extent = source.extent()
            rows = source.totals(Window(extent.end - IDLE_SECONDS, extent.end)) if extent else []
    except LinestampError as error:
        return None, str(error)
    if not rows:
        return None, "the history is empty."
    return {(row.pattern_hash, row.service) for row in rows if row.pattern_hash != OVERFLOW}, ""


def _add_statements(reviews: list[Review], settings: Settings) -> None:
    statements = sorted(load_all(settings.library).statements, key=lambda one: not one.retired)
    by_hash = {statement.pattern_hash: statement for statement in statements}
    for one in reviews:
        if statement := by_hash.get(one.rule.pattern):
            origin = statement.pattern + (" (retired statement)" if statement.retired else "")
            one.note = "; ".join(filter(None, (one.note, origin)))


def _describe(rule: Rule) -> str:
    parts = [rule.action.value]
    if rule.rate is not None:
        parts.append(f"{rule.rate * 100:g}%")
    if rule.cap:
        parts.append(f"{rule.cap.amount:,} {rule.cap.unit} per {rule.cap.seconds} s")
    if rule.action is Action.SAMPLE:
        parts.append(f"({rule.rest} the rest)")
    if rule.action is Action.TIER_DOWN:
        parts.append(f"to {rule.tier}")
    if rule.spares_errors:
        parts.append("below ERROR")
    conditions = {"in": rule.service, "where": rule.where, "until": rule.until and rule.until.isoformat()}
    return " ".join(parts + [f"{word} {value}" for word, value in conditions.items() if value])
