"""Times and durations as people and agents write them. In seconds, unless a name says otherwise."""

import re
import time
from datetime import UTC, datetime, timedelta

from linestamp.errors import LinestampError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNITS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_DURATION_PART = re.compile(r"(\d{1,12}(?:\.\d+)?)([wdhms])", re.ASCII)
_LAST_SECOND = 253_402_214_400  # the last day that a datetime can hold
# Smaller numbers are dates before March 1973: far more likely epoch seconds, or a date without dashes.
_FIRST_PLAUSIBLE_MILLISECOND = 10**11


def parse_duration(text: str) -> float:
    """Seconds in `30s`, `5m`, `1h30m`, `7d` or `2w`."""
    compact = "".join(text.lower().split())
    parts = _DURATION_PART.findall(compact) if len(compact) < 64 else []
    if not parts or "".join(number + unit for number, unit in parts) != compact:
        raise LinestampError(f"{text[:80]!r} is not a duration. Write it like 30s, 5m, 1h30m or 7d.")
    return sum(float(number) * _UNITS[unit] for number, unit in parts)


def parse_time_ns(value: str | int, now: float | None = None) -> int:
    """Read ISO 8601 (UTC where it has no offset), epoch milliseconds, `now`, or `now-1h`."""
    text = str(value).strip()
    if relative := re.fullmatch(r"now\s*(?:([+-])(.+))?", text, re.IGNORECASE):
        sign, duration = relative.groups()
        offset = parse_duration(duration) * (-1 if sign == "-" else 1) if sign else 0
        nanoseconds = round(((time.time() if now is None else now) + offset) * 1e6) * 1_000
    elif re.fullmatch(r"[0-9]{1,30}", text):
        if 0 < int(text) < _FIRST_PLAUSIBLE_MILLISECOND:
            raise LinestampError(
                f"{text} is too small for epoch milliseconds. If it is in seconds, write {text}000; "
                "write a date like 2027-01-31."
            )
        nanoseconds = int(text) * 1_000_000
    else:
        nanoseconds = _parse_iso_ns(text)
    if abs(nanoseconds) > _LAST_SECOND * 10**9 or nanoseconds < -(2**63):
        raise LinestampError(f"{text!r} is out of range. A number is read as epoch milliseconds.")
    return nanoseconds


def _parse_iso_ns(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise LinestampError(
            f"{text[:80]!r} is not a time. Write ISO 8601 (2027-01-31T09:00:00Z), epoch milliseconds, "
            "now, or now-1h."
        ) from None
    microseconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)
    finer = re.search(r"[.,][0-9]{6}([0-9]{1,3})", text)
    return microseconds * 1_000 + (int(finer[1].ljust(3, "0")) if finer else 0)


def parse_time(value: str | int, now: float | None = None) -> float:
    return parse_time_ns(value, now) / 1e9


def parse_window_ns(start: str | int, end: str | int = "now") -> tuple[int, int]:
    """Both ends of a window, read against one `now`."""
    now = time.time()
    first, last = parse_time_ns(start, now), parse_time_ns(end, now)
    if first >= last:
        raise LinestampError(f"`from` ({iso(first / 1e9)}) must be before `to` ({iso(last / 1e9)}).")
    return first, last


def iso(seconds: float) -> str:
    moment = _EPOCH + timedelta(seconds=seconds)
    return moment.isoformat(timespec="milliseconds" if moment.microsecond else "seconds")[:-6] + "Z"


def duration_text(seconds: float) -> str:
    """The largest unit of a duration and the next: `90` is `1m30s`, and a day and a second is `1d`."""
    left = round(seconds)
    parts: list[str] = []
    for unit in "dhms":
        count, left = divmod(left, _UNITS[unit])
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return "".join(parts[:2]) or "0s"
