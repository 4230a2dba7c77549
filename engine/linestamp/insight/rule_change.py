"""Writes a change to the rule file, and sees whether the sidecars have taken it up."""

import fcntl
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from msgspec import Struct

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.envelope import NotConfigured
from linestamp.insight.in_force import rule_file_of
from linestamp.insight.rule_text import Fields, Mark, RuleText, meaning, rules_toml
from linestamp.insight.times import iso
from linestamp.rules.file import load_rules, parse_rules
from linestamp.settings import Settings
from linestamp.status import read_status
from linestamp_symbols.library import replace_file
lazy from linestamp.meter.prometheus_source import PrometheusSource

Liveness = Literal["live", "pending", "unseen"]

_IN_WORDS = {
    "live": "The sidecar has loaded it.",
    "pending": "Not every sidecar has loaded it yet.",
    "unseen": "No running sidecar that reads this file can be seen from here.",
}


class RuleChange(Struct):
    file: str
    changed: bool
    rules_version: str
    sidecar: Liveness
    at: str
    """Measure from here."""

    @property
    def in_words(self) -> str:
        return _IN_WORDS[self.sidecar]


def add_rules(settings: Settings, rules: Sequence[Fields], tool: str) -> RuleChange:
    """Rules that already lead their pattern are not added again."""

    def edit(text: RuleText) -> str:
        leading = {rule.pattern: rule for rule in reversed(meaning(text.rules))}
        parsed = meaning(parse_rules(rules_toml(rules), "the new rule").rules)
        new = [
            fields for fields, rule in zip(rules, parsed, strict=True) if leading.get(rule.pattern) != rule
        ]
        return text.adding(new, tool, iso(int(time.time())))

    return _change(settings, edit)


def undo_rules(settings: Settings, wanted: Callable[[Mark], bool], what: str) -> tuple[RuleChange, list[str]]:
    """Also returns the patterns of the rules that went."""
    patterns: list[str] = []

    def edit(text: RuleText) -> str:
        edited, gone = text.removing(wanted)
        if not gone:
            raise LinestampError(f"Nothing to undo: the rule file has no rule added {what}.")
        patterns.extend(rule.pattern for rule in gone)
        return edited

    return _change(settings, edit), patterns


def _change(settings: Settings, edit: Callable[[RuleText], str]) -> RuleChange:
    path = rule_file_of(settings)
    if path is None:
        raise NotConfigured(
            "No rule file is set.", "Give --rules FILE, the same file that the sidecar reads."
        )
    with _alone_in(path.resolve().parent):
        earlier_version = load_rules(path).version if path.exists() else ""
        before = path.read_bytes() if path.exists() else b""
        after = edit(RuleText(before.decode(), str(path))).encode()
        if after != before:
            try:
                replace_file(path, after)
            except OSError as error:
                raise LinestampError(
                    f"Cannot write {path}: {error.strerror}. Add the rule at its source."
                ) from None
        version = load_rules(path).version if path.exists() else ""
        try:
            liveness = _await_local(settings.state, path, version) or _await_fleet(
                settings, earlier_version, version
            )
        except _Refused as refusal:
            # Left in place, the file would keep the sidecar from starting next time.
            replace_file(path, before)
            raise LinestampError(
                f"The sidecar refused the change, so {path} is as it was: {refusal}"
            ) from None
    return RuleChange(str(path), after != before, version, liveness, _next_second())


def _next_second() -> str:
    """Waits for it, so that whatever the caller does next falls after that time."""
    moment = int(time.time()) + 1
    time.sleep(max(0, moment - time.time()))
    return iso(moment)


class _Refused(Exception):
    pass


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """The file itself is replaced, so the lock is on its folder."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _await_local(state: Path, path: Path, version: str) -> Liveness | None:
    earlier = read_status(state)
    if not (
        earlier
        and earlier.running
        and earlier.rules_path
        and Path(earlier.rules_path).resolve() == path.resolve()
    ):
        return None
    deadline = time.monotonic() + limits.RULE_RELOAD_SECONDS
    while time.monotonic() < deadline:
        status = read_status(state) or earlier
        if (status.rules_version or "") == version:
            return "live"
        if (refusal := status.reload_errors.get("rules")) not in (None, earlier.reload_errors.get("rules")):
            raise _Refused(refusal)
        time.sleep(0.1)
    if refusal:
        raise _Refused(refusal)
    return "pending"


def _await_fleet(settings: Settings, earlier_version: str, version: str) -> Liveness:
    if not settings.prometheus:
        return "unseen"
    deadline = time.monotonic() + limits.RULE_RELOAD_SECONDS
    try:
        with closing(PrometheusSource(settings)) as source:
            while earlier_version in (loaded := source.rule_versions()) and earlier_version != version:
                if time.monotonic() > deadline:
                    return "pending"
                time.sleep(0.5)
    except LinestampError:
        return "unseen"
    return "live" if version in loaded else "unseen"
