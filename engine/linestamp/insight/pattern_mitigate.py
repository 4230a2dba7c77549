"""Cut one pattern."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, field

from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.forecast import Forecaster
from linestamp.insight.in_force import SPARE_ERRORS, InForce
from linestamp.insight.mitigation_paths import (
    DISCARDING,
    EngineAction,
    MitigationPath,
    Subject,
    paths_for,
    refusal_of,
)
from linestamp.insight.rule_change import RuleChange, add_rules, undo_rules
from linestamp.insight.rule_text import rules_toml
from linestamp.insight.signature import POSITIONAL
from linestamp.insight.survey import From, Period, Survey, To, has_history, present, survey
from linestamp.insight.times import iso, parse_time
from linestamp.insight.volumes import Price, Volume, money_text, price_of, volume_of
from linestamp.meter.source import Row, Scope
from linestamp.rules.file import parse_rules
from linestamp.settings import Settings
from linestamp.units import size_text
from linestamp_symbols.model import Level

_TOOL = "pattern_mitigate"
_DEFAULT_RATE = 0.1


class Mitigation(Data, kw_only=True):
    pattern_hash: str
    pattern: str | None
    current_action: str
    seen_at_error: bool
    window: Period | None
    events: int
    bytes: int
    price_per_gb: float | None
    paths: list[MitigationPath] = field(default_factory=list)
    rule_toml: str | None = None
    applied: RuleChange | None = None
    undone: RuleChange | None = None


def pattern_mitigate(
    settings: Settings,
    *,
    pattern_hash: Annotated[str, "The pattern's hash or label.", POSITIONAL],
    action: Annotated[EngineAction | None, "The path to preview or apply."] = None,
    apply: Annotated[bool, "Write the action's rule to the rule file."] = False,
    undo: Annotated[bool, "Remove the last rule that a tool added for this pattern."] = False,
    rate: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None, "For sample: the share to keep. Default: 0.1."
    ] = None,
    until: Annotated[
        str | int | None, "When the rule ends, such as now+2h. Default for mute: now+1h."
    ] = None,
    service: Annotated[str | None, "Only this service."] = None,
    reason: Annotated[str | None, "Why; kept in the rule."] = None,
    dry_run: Annotated[bool, "Make the rule only count what it would do."] = False,
    allow_errors: Annotated[bool, "Allow discarding events at ERROR or worse."] = False,
    from_: From = None,
    to: To = None,
    price_per_gb: Price = None,
) -> Envelope[Mitigation]:
    """List the ways to cut one pattern, each with its forecast; with `action` and `apply`, write the rule.

    Run dependency_check first. `offload` and `sample` lose nothing; `mute` and `drop` discard events.
    """
    if undo and (apply or action):
        raise LinestampError("`undo` goes without `action` and `apply`.")
    if apply and action is None:
        raise LinestampError("`apply` needs an `action`. Call without both to see the paths.")
    if rate is not None and action not in (None, "sample"):
        raise LinestampError(f"`rate` goes with the action sample, not {action}.")
    with ExitStack() as stack:
        look = stack.enter_context(survey(settings, from_, to)) if has_history(settings) else None
        catalog, in_force = Catalog(settings, look.source if look else None), InForce(settings)
        subject = _subject(catalog, look, catalog.resolve(pattern_hash), service)
        name, volume = subject.pattern_hash, subject.volume
        data = Mitigation(
            pattern_hash=name,
            pattern=next(iter(catalog.labels(name)), None),
            current_action=in_force.action_of(
                volume if volume.rows else Volume([Row(name, "", service or "", "", "")])
            ),
            seen_at_error=subject.seen_at_error,
            window=look.period if look else None,
            events=volume.events,
            bytes=volume.bytes,
            price_per_gb=price_of(settings, price_per_gb),
        )
    label = data.pattern or name
    if undo:
        data.undone, _ = undo_rules(
            settings, lambda mark: mark.rule.pattern == name, f"for {label} by a tool"
        )
        return answer(_TOOL, f"Removed the last rule added for {label}. {data.undone.in_words}", data)
    warnings = list(look.warnings) if look else []
    if not volume.events:
        where = (
            "in the window" if look else "on record (no history is configured: set --state or --prometheus)"
        )
        warnings.append(f"No events of this pattern are {where}, so there is no forecast.")
    forecaster = Forecaster(settings, in_force)
    data.paths = paths_for(
        settings, subject, forecaster, rate or _DEFAULT_RATE, data.price_per_gb, allow_errors
    )
    asked = present(pattern_hash=name, service=service)
    if action is None and data.current_action in ("offload", "drop"):
        actions = [Action("savings", asked, "See what that has saved.")]
        headline = f"{label} is already at `{data.current_action}`; the other paths would send more on."
        return answer(_TOOL, headline, data, actions=actions, warnings=warnings)
    if action is None:
        actions = [
            Action("dependency_check", {"pattern_hash": name}, "First see what relies on it."),
            Action(_TOOL, asked | {"action": "offload", "apply": True}, "Offload it: nothing is lost."),
        ]
        gain = _saving(data, "offload") or " loses nothing"
        headline = f"{label} is at `{data.current_action}`. Offloading it{gain}."
        return answer(_TOOL, headline, data, actions=actions, warnings=warnings)
    if not dry_run and (refusal := refusal_of(settings, subject, action, allow_errors)):
        raise LinestampError(refusal)
    fields = _rule_fields(action, rate, until) | present(service=service, dry_run=dry_run, reason=reason)
    if action in DISCARDING and not allow_errors:
        fields["where"] = SPARE_ERRORS
    fields = {"pattern": name, **fields}
    data.rule_toml = rules_toml([fields])
    parse_rules(data.rule_toml, "the new rule")
    data.paths = [path for path in data.paths if path.action == action]
    if not apply:
        more = present(rate=rate, until=until, reason=reason, dry_run=dry_run, allow_errors=allow_errors)
        actions = [Action(_TOOL, asked | more | {"action": action, "apply": True}, "Write this rule.")]
        headline = f"Not applied: `{action}` on {label}{_saving(data, action)}."
        return answer(_TOOL, headline, data, actions=actions, warnings=warnings)
    data.applied = add_rules(settings, [fields], _TOOL)
    if not dry_run:
        data.current_action = fields["action"]
    done = (
        "Already in place" if not data.applied.changed else "Applied as a dry run" if dry_run else "Applied"
    )
    headline = f"{done}: `{action}` on {label}{_saving(data, action)}. {data.applied.in_words}"
    return answer(
        _TOOL, headline, data, actions=_after_applying(name, action, data.applied), warnings=warnings
    )


def _subject(catalog: Catalog, look: Survey | None, name: str, service: str | None) -> Subject:
    rows = look.source.totals(look.window) if look else []
    own = volume_of(row for row in rows if row.pattern_hash == name and service in (None, row.service))
    statements = catalog.statements(name)
    ever = volume_of(catalog.series(Scope(pattern_hash=[name], service=[service] if service else None)))
    worst = max([ever.worst_level, *(statement.site.level for statement in statements)])
    return Subject(name, statements, own, sum(row.bytes for row in rows), worst >= Level.ERROR)


def _rule_fields(action: str, rate: float | None, until: str | int | None) -> dict[str, Any]:
    fields: dict[str, Any] = {"action": "drop" if action == "mute" else action}
    if action == "sample":
        fields["rate"] = rate or _DEFAULT_RATE
    if until is not None or action == "mute":
        end = parse_time("now+1h" if until is None else until)
        if end <= time.time():
            raise LinestampError(f"`until` ({iso(end)}) has passed. Write a later time, such as now+2h.")
        fields["until"] = datetime.fromtimestamp(round(end), UTC)
    return fields


def _saving(data: Mitigation, action: str) -> str:
    forecast = next((path.forecast for path in data.paths if path.action == action), None)
    if forecast is None:
        return ""
    return (
        f" would have saved {size_text(forecast.saved_bytes)}"
        f"{money_text(forecast.saved_bytes, data.price_per_gb)}"
        f" in the window, {forecast.percent_of_all:g}% of all bytes"
    )


def _after_applying(name: str, action: str, change: RuleChange) -> list[Action]:
    since = {"pattern_hash": name, "from": change.at}
    actions = [Action("savings", since, "Once traffic has flowed, measure the saving.")]
    if action in ("offload", "sample"):
        actions.append(Action("retriever_query", since, "Get its withheld events back."))
    return [*actions, Action(_TOOL, {"pattern_hash": name, "undo": True}, "Undo this.")]
