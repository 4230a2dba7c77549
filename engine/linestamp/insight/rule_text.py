"""Adds rules to a rule file's text and takes them out again, leaving every other byte alone.

An added rule goes ahead of any other for its pattern, so it wins without replacing anything, and taking it
out brings the earlier behaviour back. A comment above it says which tool added it, and in which change.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec
import tomlkit

from linestamp.errors import LinestampError
from linestamp.rules.file import RULE_HEADER, parse_rules
from linestamp.rules.model import Rule

Fields = Mapping[str, Any]

_MARK = re.compile(r"\ufeff?# Added by linestamp (\w+), change (\d+)\b")


class Mark(msgspec.Struct):
    tool: str
    change: int
    rule: Rule


def rules_toml(rules: Sequence[Fields]) -> str:
    return "\n".join("[[rule]]\n" + tomlkit.dumps(fields) for fields in rules)


def meaning(rules: Sequence[Rule]) -> list[Rule]:
    """Rules without their ids, which depend on their neighbours."""
    return [msgspec.structs.replace(rule, id="") for rule in rules]


class RuleText:
    def __init__(self, text: str, name: str) -> None:
        self._bom, self._name = "\ufeff" * text.startswith("\ufeff"), name
        text = text.removeprefix("\ufeff")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = re.findall(r"[^\n]*\n|[^\n]+", text)
        self.rules = parse_rules(text, name).rules
        self._headers = [index for index, line in enumerate(self._lines) if RULE_HEADER.match(line)]
        if len(self._headers) != len(self.rules):
            raise self._cannot_edit()

    def marks(self) -> dict[int, Mark]:
        """The rules that a tool added, by their place in `rules`."""
        found = {
            place: _MARK.match(self._lines[line - 1]) for place, line in enumerate(self._headers) if line
        }
        return {
            place: Mark(mark[1], int(mark[2]), self.rules[place]) for place, mark in found.items() if mark
        }

    def adding(self, new: Sequence[Fields], tool: str, when: str) -> str:
        change = 1 + max((mark.change for mark in self.marks().values()), default=0)
        first_for = {rule.pattern: place for place, rule in reversed(list(enumerate(self.rules)))}
        lines, expected = [*self._lines, ""], [[rule] for rule in self.rules] + [[]]
        if self._lines and not self._lines[-1].endswith("\n"):
            lines[-1] = self._newline
        for fields in new:
            block = f"# Added by linestamp {tool}, change {change}, at {when}.\n{rules_toml([fields])}"
            place = first_for.get(fields["pattern"], len(self.rules))
            expected[place].insert(
                len(expected[place]) - (place < len(self.rules)), parse_rules(block).rules[0]
            )
            if place < len(self.rules):
                line = self._start_of(place)
                lines[line] = (block + "\n").replace("\n", self._newline) + lines[line]
            else:
                lines[-1] += ("\n" * any(lines) + block).replace("\n", self._newline)
        return self._checked("".join(lines), [rule for group in expected for rule in group])

    def removing(self, wanted: Callable[[Mark], bool]) -> tuple[str, list[Rule]]:
        """Without the wanted rules of the latest change that has any."""
        marks = {place: mark for place, mark in self.marks().items() if wanted(mark)}
        latest = max((mark.change for mark in marks.values()), default=0)
        gone = {place for place, mark in marks.items() if mark.change == latest}
        lines = list(self._lines)
        for place in gone:
            first = self._headers[place] - 1
            end = self._headers[place + 1] if place + 1 < len(self._headers) else len(lines)
            keys = [line for line in range(first + 1, end) if self._lines[line].strip()[:1] not in ("", "#")]
            spacers = [
                line for line in (keys[-1] + 1, first - 1) if lines[line : line + 1] == [self._newline]
            ]
            for line in [first, *keys, *spacers[:1]]:
                lines[line] = ""
        kept = [rule for place, rule in enumerate(self.rules) if place not in gone]
        return self._checked("".join(lines), kept), [self.rules[place] for place in sorted(gone)]

    def _start_of(self, place: int) -> int:
        """The line where a rule starts, with the comments that touch it."""
        line = self._headers[place]
        while line and self._lines[line - 1].lstrip().startswith("#"):
            line -= 1
        return line

    def _checked(self, text: str, expected: Sequence[Rule]) -> str:
        if meaning(parse_rules(text, self._name).rules) != meaning(expected):
            raise self._cannot_edit()
        return self._bom + text

    def _cannot_edit(self) -> LinestampError:
        return LinestampError(
            f"{self._name} is unchanged: it can be edited only where each rule is a [[rule]] table. "
            "Add the rule by hand."
        )
