from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp.errors import LinestampError
from linestamp.rules.file import load_rules, parse_rules
from linestamp.rules.model import Action, Cap, RuleSet
from linestamp.rules.values import READERS

HASH = "4Kjc7PHLWqY"
SAMPLE = f'[[rule]]\npattern = "{HASH}"\naction = "sample"\n'
DROP = f'[[rule]]\npattern = "{HASH}"\naction = "drop"\n'


def only_rule(text):
    (rule,) = parse_rules(text).rules
    return rule


def test_every_key():
    rule = only_rule(
        SAMPLE + 'rate = 0.1\nrest = "drop"\nservice = "cart"\nwhere = \'includes(text, "hit")\'\n'
        'until = 2027-03-01T00:00:00Z\nerrors = true\ndry_run = true\nreason = "noisy"\nid = "cache"\n'
    )
    assert (rule.id, rule.action, rule.rate, rule.service) == ("cache", Action.SAMPLE, 0.1, "cart")
    assert rule.until == datetime(2027, 3, 1, tzinfo=UTC)
    assert rule.discards and rule.errors and rule.dry_run


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing yet\n", "rule = []"])
def test_a_file_with_no_rules(text):
    assert parse_rules(text) == RuleSet()


def test_a_file_as_windows_saves_it(tmp_path):
    (tmp_path / "rules.toml").write_bytes(b"\xef\xbb\xbf" + DROP.replace("\n", "\r\n").encode())
    assert load_rules(tmp_path / "rules.toml") == parse_rules(DROP)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (f'[Rule]\nPattern = " {HASH} "\nACTION = "Drop"', DROP),
        (DROP + 'dry-run = "True"', DROP + "dry_run = true"),
        (SAMPLE + 'rate = "7%"', SAMPLE + "rate = 0.07"),
        (SAMPLE + "rate = 1", SAMPLE + "rate = 1.0"),
        (SAMPLE + 'cap = "2 mb / min"', SAMPLE + 'cap = "2MB/m"'),
        (DROP + "until = 2027-03-01", DROP + "until = 2027-03-01T00:00:00Z"),
        (DROP + 'until = "2027-03-01 02:00+02:00"', DROP + "until = 2027-03-01T00:00:00Z"),
        (DROP.replace("drop", "tier-down"), DROP.replace("drop", "tier_down")),
    ],
)
def test_other_spellings(typed, clean):
    assert only_rule(typed) == only_rule(clean)


@pytest.mark.parametrize(
    ("text", "cap"),
    [
        ("500/m", Cap(500, "events", 60)),
        ("1.5KiB/10s", Cap(1536, "bytes", 10)),
        ("2MB/h", Cap(2_000_000, "bytes", 3600)),
        ("0/d", Cap(0, "events", 86_400)),
    ],
)
def test_caps(text, cap):
    assert only_rule(SAMPLE + f'cap = "{text}"').cap == cap


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DROP + 'servise = "cart"', "unknown key 'servise'; did you mean 'service'?"),
        (DROP.replace("pattern", "pattern_hash"), "did you mean 'pattern'?"),
        (DROP.replace("drop", "ofload"), "did you mean 'offload'?"),
        (DROP.replace(HASH, "cart_called"), "linestamp lookup"),
        (DROP + "rate = 0.5", 'rate goes with action = "sample"'),
        (SAMPLE, "either a rate"),
        (SAMPLE + 'rate = 0.1\ncap = "5/m"', "not both"),
        (SAMPLE + "rate = 10", "from 0 to 1"),
        (SAMPLE + "rate = nan", "from 0 to 1"),
        (SAMPLE + "rate = true", "from 0 to 1"),
        (SAMPLE + "cap = 500", '"500/m"'),
        (SAMPLE + 'cap = "1.000/m"', "whole events"),
        (SAMPLE + 'cap = "5/0s"', "out of range"),
        (DROP + "until = 2027-03-01T00:00:00", "no time zone"),
        (DROP + 'until = "01/02/2027"', "2027-03-01T00:00:00Z"),
        (DROP + "where = 'text =='", "where is wrong"),
        (DROP + 'service = ""', "service is empty"),
        ('[[rule]]\naction = "drop"', "no pattern"),
        ('[[rule]]\npattern = "*"', "no action"),
    ],
)
def test_a_fault_names_the_file_the_rule_and_the_cause(text, cause):
    with pytest.raises(LinestampError) as raised:
        parse_rules(DROP + "\n" + text, "team.toml")
    assert str(raised.value).startswith("team.toml:5: rule 2: ")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DROP.replace("rule", "rules"), r"did you mean \[\[rule\]\]"),
        ('pattern = "*"', "outside a rule"),
        ("rule = 3", "table"),
        ("[[rule]]\npattern = *", "line 2"),
        (2 * (DROP + 'id = "x"\n'), "taken"),
    ],
)
def test_a_wrong_layout(text, cause):
    with pytest.raises(LinestampError, match=cause):
        parse_rules(text)


def test_ids_survive_edits_and_differ():
    scoped = SAMPLE + 'service = "cart"\n'
    before = parse_rules(
        DROP + scoped + "rate = 0.1\ndry_run = true\n" + SAMPLE + "rate = 0.5\n" + DROP + DROP
    )
    after = parse_rules(scoped + 'cap = "5/m"\nreason = "x"\n' + DROP)
    assert len({rule.id for rule in before.rules}) == 5
    assert [rule.id for rule in after.rules] == [before.rules[1].id, f"{HASH}-drop"]


def test_the_version_follows_meaning():
    assert parse_rules("# why\n" + DROP).version == parse_rules(DROP).version
    assert parse_rules(DROP + "dry_run = true").version != parse_rules(DROP).version


VALUES = st.sampled_from(
    ["1e400", "-1", "[]", "{}", "true", "12:00:00", "0001-01-01", '"%"', '"nan%"', '"*"']
)


@given(
    st.dictionaries(
        st.sampled_from(list(READERS)), VALUES | st.from_regex(r'"[ -!#-Z]{0,9}"', fullmatch=True)
    )
)
def test_any_values_give_rules_or_a_clear_error(keys):
    keys = {"pattern": '"*"', "action": '"sample"'} | keys
    try:
        assert len(parse_rules("[[rule]]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items())).rules) == 1
    except LinestampError as error:
        assert "rule 1" in str(error)
