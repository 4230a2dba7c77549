"""The value of each key of a rule, as people type it. A wrong one raises `ValueError` with the cause."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

from linestamp.rules.model import EVERY_PATTERN, Action, Cap
from linestamp.user_files import nearest
lazy from linestamp.search.syntax import SearchError, parse

HASH = re.compile(r"[0-9A-Za-z]{11}")
NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,63}")
CAP = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]*)\s*/\s*(\d{0,6})\s*([a-z]+)")
BYTE_UNITS = {"b": 1, "byte": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("b", 1000), ("ib", 1024))
}
EVENT_UNITS = ("", "event", "events", "line", "lines")
PERIODS = {
    spelling: seconds
    for seconds, spellings in (
        (1, "s sec secs second seconds"),
        (60, "m min mins minute minutes"),
        (3600, "h hr hour hours"),
        (86_400, "d day days"),
    )
    for spelling in spellings.split()
}
LONGEST_PERIOD = 366 * 86_400
LARGEST_CAP = 1 << 60


def text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text in quotes, not {value}")
    return value


def filled_text(value: object) -> str:
    if not (stripped := text(value).strip()):
        raise ValueError("is empty; leave the key out instead")
    return stripped


def pattern(value: object) -> str:
    stripped = text(value).strip()
    if stripped != EVERY_PATTERN and not HASH.fullmatch(stripped):
        raise ValueError(
            f'must be a pattern_hash (11 letters and digits) or "*", not {stripped!r}; '
            "`linestamp lookup` finds the hash of a label or a line"
        )
    return stripped


def choice(value: object, choices: list[str]) -> str:
    spelt = re.sub("[- ]", "_", text(value).strip().lower())
    if spelt not in choices:
        meant = nearest(spelt, choices, cutoff=0.6)
        hint = f"; did you mean {meant!r}?" if meant else ""
        raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}{hint}")
    return spelt


def rate(value: object) -> float:
    try:
        spelt = str(value).strip()
        share = float(Decimal(spelt[:-1]) / 100) if spelt.endswith("%") else float(spelt)
    except ValueError, ArithmeticError:
        share = -1
    if not 0 <= share <= 1:
        raise ValueError(f'is the share to keep, from 0 to 1 (0.1 or "10%"), not {value!r}')
    return share


def cap(value: object) -> Cap:
    found = CAP.fullmatch(str(value).strip().lower())
    if not found or found[4] not in PERIODS or not (found[2] in BYTE_UNITS or found[2] in EVENT_UNITS):
        raise ValueError(f'must read like "500/m" or "2MB/m", with s, m, h or d as the period, not {value!r}')
    amount = Decimal(found[1]) * BYTE_UNITS.get(found[2], 1)
    seconds = int(found[3] or 1) * PERIODS[found[4]]
    if found[2] in EVENT_UNITS and "." in found[1]:
        raise ValueError(f"counts whole events, so {value!r} needs a longer period or no point")
    if amount > LARGEST_CAP or not 0 < seconds <= LONGEST_PERIOD:
        raise ValueError(f"{value!r} is out of range; the period is from a second to a year")
    return Cap(int(amount), "bytes" if found[2] in BYTE_UNITS else "events", seconds)


def until(value: object) -> datetime:
    moment = value
    if isinstance(value, str):
        spelt = value.strip().upper()
        try:
            moment = (date if len(spelt) <= len("2027-03-01") else datetime).fromisoformat(spelt)
        except ValueError:
            moment = None
    if isinstance(moment, datetime):
        if moment.tzinfo is None:
            raise ValueError(f"{value} names no time zone; write {moment.isoformat()}Z for UTC")
        return moment
    if isinstance(moment, date):
        return datetime.combine(moment, time(), UTC)
    raise ValueError(f"must be a time such as 2027-03-01T00:00:00Z, not {str(value)!r}")


def switch(value: object) -> bool:
    if (spelt := str(value).strip().lower()) not in ("true", "false"):
        raise ValueError(f"must be true or false, not {value!r}")
    return spelt == "true"


def name(value: object) -> str:
    if not NAME.fullmatch(stripped := text(value).strip()):
        raise ValueError(f"must be up to 64 letters, digits and _.:- characters, not {value!r}")
    return stripped


def where(value: object) -> str:
    try:
        parse(expression := filled_text(value))
    except SearchError as error:
        raise ValueError(f"is wrong: {error}") from error
    return expression


ACTIONS = [action.value for action in Action]
READERS: dict[str, Callable[[object], Any]] = {
    "pattern": pattern,
    "action": lambda value: Action(choice(value, ACTIONS)),
    "rate": rate,
    "cap": cap,
    "rest": lambda value: choice(value, ["offload", "drop"]),
    "tier": lambda value: name(text(value).removesuffix(".")),
    "service": filled_text,
    "where": where,
    "until": until,
    "errors": switch,
    "dry_run": switch,
    "reason": text,
    "id": name,
}
