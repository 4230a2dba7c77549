"""pattern_mitigate and plan."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp.errors import LinestampError
from linestamp.insight import rule_change
from linestamp.insight.pattern_mitigate import pattern_mitigate
from linestamp.insight.plan import plan
from linestamp.insight.rule_text import RuleText
from linestamp.rules.file import load_rules
from linestamp.settings import Settings
from tests.support.histories import Kind, hash_of, write_history
from tests.support.programs import need

BIG, MIDDLE, SMALL, CRASH = Kind("big"), Kind("middle"), Kind("small"), Kind("crash", severity="ERROR")
BY_HAND = (
    f'# Ours.\n\n# Keep a few.\n[[rule]]\npattern = "{SMALL.hash}"  # small\naction = "sample"\nrate = 1.0\n'
)


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(rule_change, "_next_second", lambda: "now")
    write_history(tmp_path, {BIG: [400], CRASH: [300], MIDDLE: [200], SMALL: [100]})
    return Settings(state=tmp_path, rules=tmp_path / "rules.toml")


def test_every_path_has_its_forecast_and_nothing_is_written(settings):
    paths = {path.action: path for path in pattern_mitigate(settings, pattern_hash="big").data.paths}
    assert paths.keys() == {"offload", "sample", "compact", "tier_down", "mute", "drop", "drop_at_forwarder"}
    assert all(path.enabled for path in paths.values())
    assert (paths["offload"].forecast.saved_bytes, paths["tier_down"].forecast.saved_bytes) == (50_000, 0)
    assert f"Exclude pattern_hash ^{BIG.hash}$" in paths["drop_at_forwarder"].config["fluent-bit"]
    assert BIG.hash in pattern_mitigate(settings, pattern_hash="big", action="drop").data.rule_toml
    assert not settings.rules.exists()


@pytest.mark.parametrize("action", ["drop", "mute"])
def test_discarding_errors_needs_the_override(settings, action):
    with pytest.raises(LinestampError, match="allow_errors"):
        pattern_mitigate(settings, pattern_hash="crash", action=action, apply=True)
    assert not settings.rules.exists()
    pattern_mitigate(settings, pattern_hash="crash", action=action, apply=True, allow_errors=True)
    pattern_mitigate(settings, pattern_hash="big", action=action, apply=True)
    crash, big = load_rules(settings.rules).rules
    assert crash.where is None and "ERROR" in big.where
    assert (big.until is not None) == (action == "mute")


@pytest.mark.parametrize(
    "text", ["", "# only a comment\n", BY_HAND, "\ufeff" + BY_HAND.replace("\n", "\r\n")]
)
@pytest.mark.parametrize("label", ["big", "small"])
def test_a_rule_wins_and_is_undone_to_the_byte(settings, text, label):
    settings.rules.write_bytes(text.encode())
    for action in ("compact", "offload", "offload"):
        applied = pattern_mitigate(settings, pattern_hash=label, action=action, apply=True).data.applied
    assert (applied.changed, applied.sidecar) == (False, "unseen")
    for action in ("offload", "compact"):
        assert pattern_mitigate(settings, pattern_hash=label).data.current_action == action
        assert set(text.splitlines()[1:]) <= set(settings.rules.read_bytes().decode().splitlines())
        pattern_mitigate(settings, pattern_hash=label, undo=True)
    assert settings.rules.read_bytes() == text.encode()
    with pytest.raises(LinestampError, match="Nothing to undo"):
        pattern_mitigate(settings, pattern_hash=label, undo=True)


@given(st.text(min_size=1).filter(str.strip), st.booleans())
def test_any_reason_stays_one_string(reason, last_newline):
    text = RuleText(BY_HAND if last_newline else BY_HAND.rstrip(), "rules")
    fields = {"pattern": BIG.hash, "action": "drop", "reason": f"{reason}\n[[rule]]\n"}
    edited = RuleText(text.adding([fields], "plan", "now"), "rules")
    assert len(edited.rules) == 2
    assert edited.removing(lambda mark: True)[0] == BY_HAND


@pytest.mark.parametrize("text", ["[[rule]\n", f'rule = [{{pattern = "{BIG.hash}", action = "pass"}}]\n'])
def test_a_file_that_cannot_be_edited_is_left_alone(settings, text):
    settings.rules.write_text(text)
    with pytest.raises(LinestampError, match=r"rules\.toml"):
        pattern_mitigate(settings, pattern_hash="big", action="offload", apply=True)
    assert settings.rules.read_text() == text


def test_writers_at_the_same_time_lose_no_rule(settings):
    def offload(number):
        pattern_mitigate(settings, pattern_hash=hash_of(str(number)), action="offload", apply=True)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(offload, range(16)))
    assert len(load_rules(settings.rules).rules) == 16


def test_a_rule_that_the_sidecar_refuses_is_taken_back(start_sidecar):
    sidecar = start_sidecar(forward="none", rules_text="# none yet\n")
    with pytest.raises(LinestampError, match="sidecar refused"):
        pattern_mitigate(Settings(state=sidecar.state), pattern_hash=BIG.hash, action="offload", apply=True)
    assert sidecar.settings["rules"].read_text() == "# none yet\n"


@pytest.mark.parametrize("target", ["50%", "50", 50.0, 0.5, "Cut 50 %", "0,5"])
def test_plan_takes_the_fewest_patterns_and_no_error(settings, target):
    data = plan(settings, target=target).data
    assert [rule.pattern for rule in data.rules] == ["big", "middle"]
    assert (data.forecast.saved_percent, data.reached) == (50, True)


def test_a_plan_out_of_reach_says_so(settings):
    data = plan(settings, target="90%").data
    assert (data.status, data.reached, data.forecast.saved_percent) == ("partial", False, 62.5)


def test_plan_leaves_alone_what_is_relied_on(settings, tmp_path):
    (tmp_path / "alert.yml").write_text(f'expr: rate(x{{pattern_hash="{BIG.hash}"}}[5m])')
    data = plan(
        msgspec.structs.replace(settings, dashboards=(tmp_path / "alert.yml",)), exclude=["middle"]
    ).data
    assert ([rule.pattern for rule in data.rules], list(data.left_alone)) == (
        ["small"],
        [BIG.hash, MIDDLE.hash],
    )


def test_an_applied_plan_counts_toward_the_next_and_can_be_undone(settings):
    settings.rules.write_text(BY_HAND)
    plan(settings, target="20%", apply=True)
    assert plan(settings, target="20%").data.rules == []
    assert [rule.pattern for rule in plan(settings, target="40%").data.rules] == ["middle"]
    plan(settings, undo=True)
    assert settings.rules.read_text() == BY_HAND


def test_fluent_bit_drops_the_pattern_with_the_offered_filter(settings, tmp_path):
    config = pattern_mitigate(settings, pattern_hash="big").data.paths[-1].config["fluent-bit"]
    records = [{"pattern_hash": BIG.hash}, {"pattern_hash": SMALL.hash}, {"log": "unstamped"}]
    ends = "[INPUT]\n    Name stdin\n[OUTPUT]\n    Name stdout\n    Match *\n    Format json_lines\n"
    (tmp_path / "fluent-bit.conf").write_text(ends + config)
    command = [need("fluent-bit"), "-qq", "-c", tmp_path / "fluent-bit.conf"]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    printed = subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60).stdout
    assert (BIG.hash in printed, SMALL.hash in printed, "unstamped" in printed) == (False, True, True)
