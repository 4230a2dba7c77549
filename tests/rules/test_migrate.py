import json

import pytest

from linestamp import Stamper
from linestamp.rules.file import load_rules
from linestamp.rules.migration import plan_moves
from linestamp.rules.model import Action, Rule
from linestamp_symbols.assign import make_library
from linestamp_symbols.library import save
from tests.support.programs import linestamp
from tests.support.sites import site

WARMED, ACCEPTED, REJECTED = LINES = (
    "INFO cache warmed with 81 entries",
    "INFO card payment was accepted by the bank",
    "INFO card payment was rejected by the bank",
)


@pytest.fixture
def shop(tmp_path):
    save(
        make_library([site("cache warmed with {} entries"), site("card payment was {} by the bank")]),
        tmp_path / "shop.lib",
    )
    warmed, accepted = (Stamper().stamp(line).pattern_hash for line in (WARMED, ACCEPTED))
    (tmp_path / "rules.toml").write_bytes(
        f'\ufeff# Costly.\r\n[[rule]]\r\nid = "warm"\r\npattern = "{warmed}"  # see the bill\r\n'
        f'action = "sample"\r\ncap = "500/m"\r\n\r\n'
        f'[[rule]]\r\npattern = "{accepted}"\r\naction = "drop"\r\n'.encode()
    )
    (tmp_path / "app.log").write_text("\n".join(LINES * 3))
    return tmp_path


def migrate(shop, *flags, log="app.log"):
    arguments = ("rules", "migrate", log, "--rules", "rules.toml", "--library", "shop.lib", *flags)
    return linestamp(*arguments, cwd=shop, stdin="\n".join(LINES))


def new_hash(shop, line):
    return Stamper(shop / "shop.lib").stamp(line).pattern_hash


def test_rules_are_copied_once_and_a_drop_is_not_widened(shop):
    before = (shop / "rules.toml").read_bytes()
    done = migrate(shop)
    assert (after := (shop / "rules.toml").read_bytes()).startswith(before)
    old, _, copy = load_rules(shop / "rules.toml").rules
    assert (copy.pattern, copy.action, copy.cap) == (new_hash(shop, WARMED), "sample", old.cap)
    assert "Rule 2 (drop" in done.stderr
    assert "was not copied: it would bind 3 other lines" in done.stderr
    migrate(shop)
    assert (shop / "rules.toml").read_bytes() == after


def test_widening_is_asked_for_and_reported(shop):
    before = (shop / "rules.toml").read_bytes()
    assert "now also binds 1 other" in migrate(shop, "--widen", "--out", "new.toml", log="-").stderr
    assert load_rules(shop / "new.toml").rules[-1].pattern == new_hash(shop, REJECTED)
    data = json.loads(migrate(shop, "--dry-run", "--json").stdout)["data"]
    assert (data["lines"], [each["outcome"] for each in data["rules"]]) == (9, ["carried", "would widen"])
    assert (shop / "rules.toml").read_bytes() == before


@pytest.mark.parametrize(
    ("actions", "renames", "outcomes"),
    [
        ({"a": "drop"}, "aX aY", ["carried", "carried"]),
        ({"a": "drop", "b": "drop"}, "aX bX", ["carried", "carried"]),
        ({"a": "drop", "b": "pass"}, "aX bX", ["would widen", "widened"]),
        ({"a": "drop", "b": "offload"}, "aX bX", ["would widen", "would widen"]),
        ({"a": "drop", "X": "pass"}, "aX", ["has rules", "not in sample"]),
        ({"a": "drop"}, "aa", ["unchanged"]),
    ],
)
def test_even_with_widen_no_rule_overrules_another(actions, renames, outcomes):
    rules = [Rule(id=pattern, pattern=pattern, action=Action(action)) for pattern, action in actions.items()]
    moves = plan_moves(dict(enumerate(rules)), {tuple(pair): 1 for pair in renames.split()}, widen=True)
    assert [move.outcome for move in moves] == outcomes
