"""Whether each rule of a valid file still does anything."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from msgspec import Struct

from linestamp.rules.model import EVERY_PATTERN, Rule, RuleSet

State = Literal["active", "dry run", "expired", "shadowed", "idle"]


class Review(Struct):
    rule: Rule
    state: State
    note: str = ""


def review(rule_set: RuleSet, now: datetime, occurring: Collection[tuple[str, str]] | None) -> list[Review]:
    """`occurring` holds the hash and service of recent events; None if that is not known."""
    scopes = {
        (pattern, service)
        for pattern_hash, name in occurring or ()
        for pattern in (pattern_hash, EVERY_PATTERN)
        for service in (name, None)
    }
    reviews = []
    # The first rule that takes every event of a pattern and service, errors included or not.
    takers: dict[tuple[str, str | None, bool], Rule] = {}
    for rule in rule_set.rules:
        earlier = (
            takers.get((rule.pattern, service, spares))
            for service in (None, rule.service)
            for spares in (False, rule.spares_errors)
        )
        if rule.expired(now):
            reviews.append(Review(rule, "expired", "its until has passed"))
        elif taker := next(filter(None, earlier), None):
            reviews.append(Review(rule, "shadowed", f"{taker.id} takes its events first"))
        elif occurring is not None and (rule.pattern, rule.service) not in scopes:
            reviews.append(Review(rule, "idle", "no such event in the last day on record"))
        else:
            reviews.append(Review(rule, "dry run" if rule.dry_run else "active"))
        if not (rule.dry_run or rule.where or rule.until):
            takers.setdefault((rule.pattern, rule.service, rule.spares_errors), rule)
    return reviews
