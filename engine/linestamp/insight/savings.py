"""What the rules saved, as measured."""

from typing import Annotated

from msgspec import Struct, field

from linestamp.insight.catalog import Catalog
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.in_force import InForce
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import From, Period, To, survey
from linestamp.insight.volumes import (
    Price,
    Volume,
    cost_of,
    money_text,
    percent,
    price_of,
    significant,
    volume_of,
)
from linestamp.meter.deltas import RuleDelta
from linestamp.meter.source import Books
from linestamp.rules.model import Rule
from linestamp.settings import Settings
from linestamp.units import size_text

_RULES_SHOWN = 50


class OutcomeSaving(Struct):
    outcome: str
    events: int
    bytes_in: int
    bytes_out: int


class RuleSaving(Struct):
    rule: str
    pattern_hash: str | None
    action: str
    dry_run: bool
    events: int = 0
    bytes_in: int = 0
    bytes_out: int = 0
    saved_bytes: int = 0


class Money(Struct):
    """`archive_cost` is for a month of keeping what the window added."""

    price_per_gb: float
    saved: float | None
    archive_price_per_gb: float | None
    archive_cost: float | None
    net_saved: float | None


class Savings(Data, kw_only=True):
    history: str
    window: Period
    watched_percent: float
    pattern_hash: str | None = None
    bytes_in: int = 0
    bytes_out: int = 0
    saved_bytes: int = 0
    saved_percent: float = 0
    stamp_bytes: int = 0
    template_bytes: int = 0
    archive_bytes: int = 0
    saved_bytes_net_of_archive: int = 0
    money: Money | None = None
    by_outcome: list[OutcomeSaving] = field(default_factory=list)
    by_rule: list[RuleSaving] = field(default_factory=list)
    idle_rules: list[str] = field(default_factory=list)


def savings(
    settings: Settings,
    *,
    pattern_hash: Annotated[str | None, "Only this pattern: a hash or label.", POSITIONAL] = None,
    from_: From = None,
    to: To = None,
    service: Annotated[str | None, "Only this service."] = None,
    price_per_gb: Price = None,
) -> Envelope[Savings]:
    """Measure bytes in against bytes out, by outcome and by rule.

    `bytes_out` is all that the next hop got, stamps and templates included, so with no rules the saving is
    below zero. Only counted events are used: time that nobody watched adds nothing. A dry run's figures are
    what it would have saved, and are in no total.
    """
    with survey(settings, from_, to) as look:
        name = Catalog(settings, look.source).resolve(pattern_hash) if pattern_hash else None
        everything = volume_of(look.source.totals(look.window))
        total = volume_of(
            row
            for row in everything.rows
            if name in (None, row.pattern_hash) and service in (None, row.service)
        )
        watched = percent(look.watched_seconds(look.window), look.window.seconds)
        data = Savings(
            history=look.source.name, window=look.period, watched_percent=watched, pattern_hash=name
        )
        if not total.events:
            return look.nothing("savings", data, "to measure ", {"pattern_hash": name, "service": service})
        books = look.source.books(look.window)
        _add_totals(data, total, everything, books)
        price = price_of(settings, price_per_gb)
        data.money = _money(data, price, settings.archive_price_per_gb)
        rules = {rule.id: rule for rule in InForce(settings).rules}
        by_rule = [
            one
            for one in _by_rule(books.rules, rules)
            if name in (None, one.pattern_hash)
            and (service is None or (one.rule in rules and rules[one.rule].service == service))
        ]
        data.by_rule = by_rule[:_RULES_SHOWN]
        if name is None and service is None:
            data.idle_rules = sorted(rules.keys() - {one.rule for one in by_rule})[:_RULES_SHOWN]
        outcomes = total.split("outcome")
        actions = []
        if "offloaded" in outcomes:
            largest = {"pattern_hash": outcomes["offloaded"].chief("pattern_hash"), **look.arguments}
            actions.append(Action("retriever_query", largest, "Get withheld events back."))
            if not books.archive_bytes:
                look.warnings.append(
                    "No archive writes are on record in the window, so their size is left out."
                )
        actions.append(
            Action("top_patterns", {"cohort": "kept", **look.arguments}, "See what is still sent on.")
        )
        if watched < 99:
            look.warnings.append(
                f"Only {watched:g}% of the window was watched. The rest is not counted at all."
            )
        cut = len(by_rule) > _RULES_SHOWN
        return answer(
            "savings", _headline(data, price), data, actions=actions, warnings=look.warnings, truncated=cut
        )


def _add_totals(data: Savings, total: Volume, everything: Volume, books: Books) -> None:
    outcomes, all_outcomes = total.split("outcome"), everything.split("outcome")

    def share_of(outcome: str) -> float:
        """Overheads are not counted by pattern, so a part of the traffic bears its share of them."""
        if len(total.rows) == len(everything.rows):
            return 1
        return outcomes[outcome].bytes / (all_outcomes[outcome].bytes or 1) if outcome in outcomes else 0

    data.template_bytes = round(books.template_bytes * share_of("compacted"))
    data.archive_bytes = round(books.archive_bytes * share_of("offloaded"))
    data.stamp_bytes = sum(
        row.emitted_bytes - row.bytes for row in total.rows if row.outcome in ("passed", "tiered")
    )
    data.bytes_in, data.bytes_out = total.bytes, total.emitted_bytes + data.template_bytes
    data.saved_bytes = data.bytes_in - data.bytes_out
    data.saved_percent = percent(data.saved_bytes, data.bytes_in)
    data.saved_bytes_net_of_archive = data.saved_bytes - data.archive_bytes
    data.by_outcome = [
        OutcomeSaving(name, one.events, one.bytes, one.emitted_bytes) for name, one in outcomes.items()
    ]


def _money(data: Savings, price: float | None, archive_price: float | None) -> Money | None:
    if price is None:
        return None
    saved, storage = cost_of(data.saved_bytes, price) or 0, cost_of(data.archive_bytes, archive_price)
    unpriced = storage is None and data.archive_bytes > 0
    return Money(
        price, saved, archive_price, storage, None if unpriced else significant(saved - (storage or 0), 6)
    )


def _by_rule(counted: list[RuleDelta], rules: dict[str, Rule]) -> list[RuleSaving]:
    found: dict[tuple[str, bool], RuleSaving] = {}
    for one in counted:
        pattern = rules[one.rule].pattern if one.rule in rules else None
        saving = found.setdefault(
            (one.rule, one.dry_run), RuleSaving(one.rule, pattern, one.action, one.dry_run)
        )
        saving.events += one.events
        saving.bytes_in += one.bytes
        saving.bytes_out += one.emitted_bytes
        saving.saved_bytes = saving.bytes_in - saving.bytes_out
    return sorted(found.values(), key=lambda saving: (-saving.saved_bytes, saving.rule))


def _headline(data: Savings, price: float | None) -> str:
    size = abs(data.saved_bytes)
    result = size_text(size) + money_text(size, price) + (" saved" if data.saved_bytes >= 0 else " added")
    text = (
        f"{size_text(data.bytes_in)} in and {size_text(data.bytes_out)} out in "
        f"{data.window.in_words}: {result}, {abs(data.saved_percent):g}%."
    )
    return text + (f" The archive grew by {size_text(data.archive_bytes)}." if data.archive_bytes else "")
