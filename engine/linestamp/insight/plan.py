"""The fewest rules that reach a saving."""

import re
from typing import Annotated

from msgspec import Struct, field

from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.cuts import Cut, fewest_cuts, rule_fields
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.forecast import Forecaster
from linestamp.insight.in_force import InForce
from linestamp.insight.references import Target, scan
from linestamp.insight.rule_change import RuleChange, add_rules, undo_rules
from linestamp.insight.rule_text import rules_toml
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import From, Period, To, present, survey
from linestamp.insight.volumes import Price, Volume, cost_of, money_text, percent, price_of, volume_of
from linestamp.meter.deltas import OVERFLOW
from linestamp.rules import model
from linestamp.settings import Settings
from linestamp.units import counted, size_text

_RULES_LISTED = 50


class PlanForecast(Struct):
    """What `savings` would show for the window's traffic, under today's rules and the new ones."""

    bytes_in: int
    bytes_out: int
    saved_bytes: int
    saved_percent: float
    saved_percent_before: float
    saved_money: float | None
    price_per_gb: float | None


class Plan(Data, kw_only=True):
    window: Period | None = None
    target_percent: float | None = None
    reached: bool = False
    forecast: PlanForecast | None = None
    rule_count: int = 0
    rules: list[Cut] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)
    rules_toml: str = ""
    applied: RuleChange | None = None
    undone: RuleChange | None = None


def plan(
    settings: Settings,
    *,
    target: Annotated[str | float, "The share of bytes to cut, such as 50%.", POSITIONAL] = "50%",
    service: Annotated[str | None, "Plan for this service's bytes alone."] = None,
    exclude: Annotated[list[str] | None, "Hashes or labels to leave alone."] = None,
    apply: Annotated[bool, "Write the rules to the rule file."] = False,
    undo: Annotated[bool, "Remove the rules of the last plan that was applied."] = False,
    from_: From = None,
    to: To = None,
    price_per_gb: Price = None,
) -> Envelope[Plan]:
    """Propose rules on the fewest patterns that cut a share of the bytes received; with `apply`, write them.

    Events are offloaded to the archive, so none is discarded, and those at ERROR or worse are untouched.
    Patterns that have a `pass` rule, or that the configured dashboards refer to, are left alone.
    """
    if undo:
        if apply:
            raise LinestampError("`undo` goes without `apply`.")
        change, gone = undo_rules(settings, lambda mark: mark.tool == "plan", "by plan")
        headline = f"Removed the {counted(len(gone), 'rule')} of the last plan. {change.in_words}"
        return answer("plan", headline, Plan(undone=change, rule_count=len(gone)))
    goal = _percent_of(target)
    asked = present(target=f"{goal:g}%", service=service, exclude=exclude)
    with survey(settings, from_, to) as look:
        data = Plan(window=look.period, target_percent=goal)
        total = volume_of(row for row in look.source.totals(look.window) if service in (None, row.service))
        if not total.events:
            return look.nothing("plan", data, "to plan for ", asked)
        catalog, in_force = Catalog(settings, look.source), InForce(settings)
        templates = 0 if service else look.source.books(look.window).template_bytes
        protected = _protected(settings, catalog, in_force, total, exclude or [], look.warnings)
    cuts = fewest_cuts(total, goal, Forecaster(settings, in_force).as_things_stand, protected, templates)
    price, saved, chosen = price_of(settings, price_per_gb), cuts.saved_bytes, cuts.chosen
    shares = percent(saved, total.bytes), percent(cuts.saved_bytes_before, total.bytes)
    data.forecast = PlanForecast(
        total.bytes, total.bytes - saved, saved, *shares, cost_of(saved, price), price
    )
    data.reached, data.status = cuts.reached, "ok" if cuts.reached else "partial"
    data.rule_count, data.rules = len(chosen), chosen[:_RULES_LISTED]
    data.left_alone = dict(list(cuts.left_alone.items())[:_RULES_LISTED])
    fields = rule_fields(chosen, service)
    data.rules_toml = rules_toml(fields)
    headline, actions = _headline(data, data.forecast), []
    if apply and chosen:
        data.applied = add_rules(settings, fields, "plan")
        headline = f"Applied. {headline} {data.applied.in_words}"
        actions = [
            Action(
                "savings",
                present(service=service) | {"from": data.applied.at},
                "Once traffic has flowed, measure it.",
            ),
            Action("plan", {"undo": True}, "Undo this."),
        ]
    elif chosen:
        actions = [
            Action(
                "dependency_check",
                {"pattern_hash": chosen[0].pattern_hash},
                "See what relies on each pattern.",
            ),
            Action("plan", asked | look.arguments | {"apply": True}, "Write these rules."),
        ]
    return answer(
        "plan", headline, data, actions=actions, warnings=look.warnings, truncated=len(chosen) > _RULES_LISTED
    )


def _percent_of(target: str | float) -> float:
    found = re.fullmatch(
        r"(?:cut\s*)?(\d{0,3}[.,]?\d{1,17})\s*(%|percent)?", str(target).strip().lower(), re.ASCII
    )
    value = float(found[1].replace(",", ".")) if found else 0
    if found and not found[2] and value < 1:
        value *= 100
    if not 0 < value <= 100:
        raise LinestampError(
            f"{str(target)[:40]!r} is not a share to cut. Write it like 50%, from above 0 to 100."
        )
    return value


def _protected(
    settings: Settings,
    catalog: Catalog,
    in_force: InForce,
    total: Volume,
    exclude: list[str],
    warnings: list[str],
) -> dict[str, str]:
    """The patterns to leave alone, each with the reason."""
    protected = {}
    if settings.dashboards:
        volumes = total.split("pattern_hash")
        volumes.pop(OVERFLOW, None)
        targets = [
            Target.of(name, [one.chief("pattern")], catalog.statements(name)) for name, one in volumes.items()
        ]
        found = scan(settings.dashboards, targets)
        protected = {one.pattern_hash: f"{one.file}:{one.line} refers to it" for one in found.references}
        warnings += [f"Not checked for references: {problem}" for problem in found.unread[:5]]
    for rule in in_force.rules:
        if rule.action is model.Action.PASS and not rule.dry_run:
            protected[rule.pattern] = "it has a pass rule"
    return protected | {catalog.resolve(name): "excluded" for name in exclude}


def _headline(data: Plan, forecast: PlanForecast) -> str:
    result = (
        f"{forecast.saved_percent:g}% of {size_text(forecast.bytes_in)}: "
        f"{size_text(forecast.saved_bytes)}{money_text(forecast.saved_bytes, forecast.price_per_gb)}"
    )
    if not data.rule_count and data.reached:
        return f"No new rule is needed. Today's rules save {result}."
    text = f"Offloading {counted(data.rule_count, 'pattern')} saves {result}, with nothing discarded."
    return (
        text
        if data.reached
        else f"{text} {data.target_percent:g}% is out of reach with errors and protected patterns untouched."
    )
