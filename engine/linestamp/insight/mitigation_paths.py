"""The ways to cut one pattern: whether each is open, and what it would save."""

import re
from typing import Literal, get_args

import msgspec
from msgspec import Struct

from linestamp.insight.forecast import Forecaster
from linestamp.insight.volumes import Volume, cost_of, percent
from linestamp.settings import Settings
from linestamp_symbols.identity import HASH_LENGTH
from linestamp_symbols.model import Statement

EngineAction = Literal["offload", "sample", "compact", "tier_down", "mute", "drop", "pass"]
AT_FORWARDER = "drop_at_forwarder"
DISCARDING = ("mute", "drop", AT_FORWARDER)

_EFFECTS = {
    "offload": "Events go to the archive alone; retriever_query gets them back.",
    "sample": "A share is sent on, and the rest goes to the archive.",
    "compact": "Events are sent on as a template id and values; `linestamp expand` restores them.",
    "tier_down": "Events are sent on under a tag for a cheaper tier. The bytes stay; the price changes.",
    "mute": "Events are discarded until a set time.",
    "drop": "Events are discarded for good.",
    AT_FORWARDER: "A forwarder after the sidecar discards events by their stamp. `savings` cannot see this.",
}


class Forecast(Struct):
    """For the window's traffic, against what today's rules would send on."""

    saved_bytes: int
    percent_of_pattern: float
    percent_of_all: float
    saved_money: float | None
    basis: Literal["exact", "estimate"]


class MitigationPath(Struct):
    action: str
    where: Literal["engine", "forwarder"]
    enabled: bool
    reason: str
    discards: bool
    forecast: Forecast | None
    config: dict[str, str] | None = None


class Subject(Struct):
    """What is known of the pattern to be cut."""

    pattern_hash: str
    statements: list[Statement]
    volume: Volume
    all_bytes: int
    seen_at_error: bool


def paths_for(
    settings: Settings,
    subject: Subject,
    forecaster: Forecaster,
    rate: float,
    price: float | None,
    allow_errors: bool,
) -> list[MitigationPath]:
    standing = forecaster.as_things_stand(subject.volume.rows)
    paths = []
    for action in (*get_args(EngineAction)[:-1], AT_FORWARDER):
        refusal = refusal_of(settings, subject, action, allow_errors)
        reason, forecast = refusal or _EFFECTS[action], None
        sent = _sent_on(subject, forecaster, action, rate)
        if sent is not None and subject.volume.events:
            saved = round(standing - sent)
            basis: Literal["exact", "estimate"] = "estimate" if action in ("compact", "sample") else "exact"
            shares = percent(saved, round(standing)), percent(saved, subject.all_bytes)
            forecast = Forecast(saved, *shares, cost_of(saved, price), basis)
            if action == "compact":
                reason += " Headers shrink too, so this is a low estimate; a dry run measures it."
        elif sent is None and not refusal:
            reason += " Its text is not in a library, so measure the saving with a dry run."
        path = MitigationPath(action, "engine", not refusal, reason, action in DISCARDING, forecast)
        if action == AT_FORWARDER:
            path.where = "forwarder"
            path.config = None if refusal else _forwarder_configs(settings.stamp_field, subject.pattern_hash)
        paths.append(path)
    return paths


def refusal_of(settings: Settings, subject: Subject, action: str, allow_errors: bool) -> str | None:
    if action in DISCARDING and subject.seen_at_error and not allow_errors:
        return "The pattern occurs at ERROR or worse, so discarding it needs allow_errors."
    if settings.forward == "none":
        return "The sidecar only meters a copy of the stream (forward = none), so it can only do dry runs."
    return None


def _sent_on(subject: Subject, forecaster: Forecaster, action: str, rate: float) -> float | None:
    rows = subject.volume.rows
    if action == "sample":
        return sum(forecaster.sampled(row, rate) for row in rows)
    passed = sum(map(forecaster.passed, rows))
    if action != "compact":
        return passed if action == "tier_down" else 0
    if compacted := subject.volume.split("outcome").get("compacted"):
        return subject.volume.bytes * compacted.emitted_bytes / compacted.bytes
    if not subject.statements:
        return None
    # The literal text gives way to a marker, an id and a separator for each value.
    fragments = min(
        (wording.fragments for wording in subject.statements[0].site.wordings), key=len, default=()
    )
    shrinks_by = len("".join(fragments).encode()) - HASH_LENGTH - len(fragments)
    return max(0, passed - subject.volume.events * max(0, shrinks_by))


def _forwarder_configs(field: str, pattern_hash: str) -> dict[str, str]:
    name = msgspec.json.encode(field).decode()
    vector = msgspec.json.encode(f'.{name} != "{pattern_hash}"').decode()
    otel = msgspec.json.encode(f'attributes[{name}] == "{pattern_hash}"').decode()
    configs = {
        "vector": f"transforms:\n  drop_{pattern_hash}:\n    type: filter\n    inputs: [linestamp]\n"
        f"    condition: {vector}\n",
        "otel-collector": f"processors:\n  filter/{pattern_hash}:\n    logs:\n"
        f"      log_record:\n        - {otel}\n",
    }
    if re.fullmatch(r"[\w@.-]+", field):  # these two formats cannot quote a key
        configs = {
            "fluent-bit": f"[FILTER]\n    Name    grep\n    Match   *\n"
            f"    Exclude {field} ^{pattern_hash}$\n",
            "fluentd": f"<filter **>\n  @type grep\n  <exclude>\n    key {field}\n"
            f"    pattern /^{pattern_hash}$/\n  </exclude>\n</filter>\n",
            **configs,
        }
    return configs
