"""The core of a plan. `replay` ends with one too, so nothing here loads numpy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from linestamp import limits
from linestamp.insight.in_force import SPARE_ERRORS
from linestamp.insight.volumes import Volume, percent, volume_of
from linestamp.meter.names import ERRORS
from linestamp.meter.source import Row
from linestamp_symbols.identity import is_hash


class Cut(Struct):
    pattern_hash: str
    pattern: str
    service: str
    action: str
    saved_bytes: int
    saved_percent: float


class Cuts(Struct):
    """Savings are bytes received less bytes sent on, as `savings` measures them."""

    chosen: list[Cut]
    left_alone: dict[str, str]
    saved_bytes_before: int
    saved_bytes: int
    reached: bool


def fewest_cuts(
    total: Volume,
    target_percent: float,
    sent_on: Callable[[Iterable[Row]], float],
    protected: Mapping[str, str] | None = None,
    template_bytes: int = 0,
) -> Cuts:
    """Offload the largest patterns, errors aside, until the target is met.

    `sent_on` gives the bytes that series send on as things stand. `protected` gives reasons, by hash.
    """
    goal = total.bytes * target_percent / 100
    saved = before = total.bytes - template_bytes - sent_on(total.rows)
    volumes = volume_of(row for row in total.rows if row.severity not in ERRORS).split("pattern_hash")
    gains = {name: sent_on(one.rows) for name, one in volumes.items() if is_hash(name)}
    chosen: list[Cut] = []
    left_alone = {}
    for name, gain in sorted(gains.items(), key=lambda item: -item[1]):
        if saved >= goal or not gain or len(chosen) == limits.MAX_PATTERNS:
            break
        if protected and name in protected:
            left_alone[name] = protected[name]
            continue
        saved += gain
        label, service = volumes[name].chief("pattern"), volumes[name].chief("service")
        chosen.append(Cut(name, label, service, "offload", round(gain), percent(gain, total.bytes)))
    return Cuts(chosen, left_alone, round(before), round(saved), saved >= goal)


def rule_fields(chosen: Sequence[Cut], service: str | None = None) -> list[dict[str, Any]]:
    """For `rule_text.rules_toml`."""
    common = {"action": "offload", **({"service": service} if service else {}), "where": SPARE_ERRORS}
    return [
        {"pattern": cut.pattern_hash, **common, "reason": f"high volume: {cut.pattern}"} for cut in chosen
    ]
