"""Read and check a rule file."""

import re
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.rules.model import EVERY_PATTERN, Action, Rule, RuleSet
from linestamp.rules.values import ACTIONS, READERS
from linestamp.user_files import nearest

ACTION_OF_KEY = {"rate": Action.SAMPLE, "cap": Action.SAMPLE, "rest": Action.SAMPLE, "tier": Action.TIER_DOWN}
RULE_HEADER = re.compile(r"\s*\[\[\s*rule\s*\]\]", re.IGNORECASE)
FAULTS_SHOWN = 20


def load_rules(path: Path | None) -> RuleSet:
    if path is None:
        return RuleSet()
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(limits.MAX_RULE_FILE_BYTES + 1)
    except OSError as error:
        raise LinestampError(f"cannot read rule file {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LinestampError(f"rule file {path} is not UTF-8 text; save it as UTF-8") from error
    if len(text) > limits.MAX_RULE_FILE_BYTES:
        raise LinestampError(f"rule file {path} is over the limit of {limits.MAX_RULE_FILE_BYTES >> 20} MiB")
    return parse_rules(text, str(path))


def parse_rules(text: str, name: str = "rules") -> RuleSet:
    """`name` stands for the file in error messages, which list every faulty rule."""
    tables = _rule_tables(text, name)
    rules: list[Rule] = []
    faults: dict[int, str] = {}
    uses: Counter[str] = Counter()
    for index, table in enumerate(tables):
        try:
            fields = _checked(_read_keys(table))
            fields["id"] = _unique_id(fields, uses)
            rules.append(Rule(**fields))
        except ValueError as error:
            faults[index] = str(error)
    if faults:
        raise LinestampError(_report(faults, text, name, len(tables)))
    return RuleSet(tuple(rules), xxhash.xxh3_64_hexdigest(msgspec.json.encode(rules))[:12] if rules else "")


def _rule_tables(text: str, name: str) -> list[dict[str, Any]]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise LinestampError(f"rule file {name} is not valid TOML: {error}") from error
    if len(document) > 1 and all(key.lower() == "rule" for key in document):
        raise LinestampError(f"{name}: spell every [[rule]] in lower case, or their order is lost")
    tables: list[Any] = []
    for key, value in document.items():
        if key.lower() in READERS:
            raise LinestampError(f"{name}: {key!r} stands outside a rule; put a [[rule]] line above it")
        if key.lower() != "rule":
            raise LinestampError(f"{name}: unknown key {key!r}; did you mean [[rule]]?")
        tables = value if isinstance(value, list) else [value]
    if not all(isinstance(table, dict) for table in tables):
        raise LinestampError(f"{name}: write each rule as a [[rule]] table")
    return tables


def _read_keys(table: dict[str, Any]) -> dict[str, Any]:
    fields = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        if key not in READERS:
            meant = "pattern" if "hash" in key else nearest(key, READERS)
            raise ValueError(f"unknown key {typed!r}; did you mean {meant!r}?")
        if key in fields:
            raise ValueError(f"{key} is given twice")
        try:
            fields[key] = READERS[key](value)
        except ValueError as error:
            raise ValueError(f"{key} {error}") from error
    return fields


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    if "pattern" not in fields:
        raise ValueError('no pattern; give a pattern_hash, or "*" for every pattern')
    if "action" not in fields:
        raise ValueError(f"no action; give one of {', '.join(ACTIONS)}")
    for key, action in ACTION_OF_KEY.items():
        if key in fields and fields["action"] is not action:
            raise ValueError(f'{key} goes with action = "{action}", not "{fields["action"]}"')
    if fields["action"] is Action.SAMPLE and ("rate" in fields) == ("cap" in fields):
        raise ValueError('sample needs either a rate (0.1) or a cap ("500/m"), and not both')
    return fields


def _unique_id(fields: dict[str, Any], uses: Counter[str]) -> str:
    """The same rule keeps its id when it is moved, retuned, extended or taken out of its dry run."""
    if "id" in fields:
        rule_id: str = fields["id"]
        if uses[rule_id]:
            raise ValueError(f"id {rule_id!r} is taken by an earlier rule")
    else:
        rule_id = f"{'all' if fields['pattern'] == EVERY_PATTERN else fields['pattern']}-{fields['action']}"
        if "service" in fields or "where" in fields:
            scope = msgspec.json.encode([fields.get("service"), fields.get("where")])
            rule_id += "-" + xxhash.xxh3_64_hexdigest(scope)[:8]
    stem = rule_id
    while uses[rule_id]:
        uses[stem] += 1
        rule_id = f"{stem}-{uses[stem]}"
    uses[rule_id] += 1
    return rule_id


def _report(faults: dict[int, str], text: str, name: str, rule_count: int) -> str:
    lines = [number for number, line in enumerate(text.split("\n"), 1) if RULE_HEADER.match(line)]
    report = [
        f"{name}{f':{lines[index]}' if len(lines) == rule_count else ''}: rule {index + 1}: {cause}"
        for index, cause in list(faults.items())[:FAULTS_SHOWN]
    ]
    if len(faults) > FAULTS_SHOWN:
        report.append(f"and {len(faults) - FAULTS_SHOWN} more faulty rules")
    return "\n".join(report)
