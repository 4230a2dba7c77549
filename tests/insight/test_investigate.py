import json

import msgspec
import numpy as np
import pytest

from benchmarks.incidents import simulate
from linestamp.errors import LinestampError
from linestamp.insight.investigate import investigate
from linestamp.insight.times import iso
from linestamp.meter.deltas import Deltas
from linestamp.meter.history import History
from linestamp.settings import Settings
from tests.support.histories import START, Kind, write_history
from tests.support.programs import linestamp

TIME = np.arange(0, 7200, 10)
ONSET = 5000
ANCHOR = Kind("anchor", "checkout", "ERROR")
FIRST, SECOND = Kind("pool_exhausted", "db", "WARN"), Kind("heartbeat", "db")


def step(before, after, at, time=TIME):
    return np.where(time < at, before, after)


def history(state, rates, time=TIME):
    """`rates` are in events a second. Steady, periodic and bursty patterns come with them."""
    random = np.random.default_rng(1)
    rates = {
        Kind("steady"): 5 + 0 * time,
        Kind("wave"): 3 + 2 * np.sin(time / 100),
        Kind("job"): 0.1 + 20 * (time % 600 == 80),
        Kind("bursts"): 1 + 9 * (random.random(len(time)) < 0.02),
    } | rates
    write_history(state, {kind: random.poisson(10 * rate) for kind, rate in rates.items()})
    return Settings(state=state)


def cascade(time=TIME, onset=ONSET):
    return {
        ANCHOR: step(0.2, 6, onset, time),
        FIRST: step(0.002, 0.5, onset - 180, time),
        SECOND: step(8, 0, onset - 60, time),
        Kind("same_time"): step(1, 30, onset, time),
        Kind("later"): step(0, 40, onset + 120, time),
    }


@pytest.mark.parametrize("anchor", [ANCHOR.hash, "anchor", "Checkout", "environment"])
def test_those_that_moved_first_form_the_chain(tmp_path, anchor):
    envelope = investigate(history(tmp_path, cascade()), anchor=anchor)
    data = envelope.data
    assert (data.shape, data.symptom.pattern) == ("acute", "anchor")
    assert [(one.pattern, one.lead_seconds, one.direction) for one in data.chain] == [
        ("pool_exhausted", 180, "up"),
        ("heartbeat", 60, "down"),
    ]
    assert all(0.6 < one.confidence == pytest.approx(one.stat * one.lag * one.chain) for one in data.chain)
    assert {(one.pattern, one.lead_seconds) for one in data.moved_with} == {("same_time", 0), ("later", -120)}
    assert envelope.actions[0].args["pattern_hash"] == FIRST.hash


def test_a_tiny_baseline_is_never_a_divisor_and_is_still_reported(tmp_path):
    envelope = investigate(
        history(tmp_path, cascade()), anchor=FIRST.hash, from_=iso(START + 3600), to=iso(START + 7200)
    )
    (found,) = [one for one in envelope.data.emerging if one.pattern_hash == FIRST.hash]
    assert (found.change.kind, found.change.percent) == ("emerging", None)
    assert found.change.current_rate == pytest.approx(0.5, rel=0.1)
    assert "%" not in envelope.summary.headline


@pytest.mark.parametrize("anchor", ["crash", "shop", "environment"])
@pytest.mark.parametrize("since", [0, 3600])
def test_a_crash_loop_of_eight_errors_an_hour_is_flagged(tmp_path, anchor, since):
    crashes = (since <= TIME) & (TIME % 450 == 200)
    write_history(tmp_path, {Kind("steady"): 50 + 0 * TIME, Kind("crash", severity="ERROR"): crashes})
    envelope = investigate(Settings(state=tmp_path), anchor=anchor)
    (found,) = envelope.data.emerging
    assert (found.pattern, found.change.kind, found.change.percent) == ("crash", "new", None)
    assert found.events_per_hour == pytest.approx(8, rel=0.1)
    assert (envelope.data.status, "crash" in envelope.summary.headline) == ("ok", True)


@pytest.mark.parametrize("anchor", ["steady", "wave", "job", "bursts"])
def test_a_flat_anchor_returns_nothing_whatever_else_moves(tmp_path, anchor):
    data = investigate(history(tmp_path, cascade()), anchor=anchor).data
    assert (data.shape, data.status, data.chain, data.emerging) == ("flat", "empty", [], [])


def test_a_drift_lists_what_grows_with_it(tmp_path):
    rates = {ANCHOR: 1 + TIME / 2000, Kind("leak"): 2 + TIME / 1000, Kind("free"): 9 - TIME / 1000}
    data = investigate(history(tmp_path, rates), anchor="anchor").data
    assert (data.shape, data.chain) == ("drift", [])
    assert [(one.pattern, one.direction) for one in data.drifting] == [("leak", "up"), ("free", "down")]


def test_a_crowd_that_moves_as_one_gets_a_low_chain_score(tmp_path):
    crowd = {Kind(f"crowd_{n}"): step(1, 10, ONSET - 60) for n in range(40)}
    chain = investigate(history(tmp_path, cascade() | crowd), anchor="anchor").data.chain
    assert chain[0].pattern == FIRST.label and chain[0].chain > 0.8
    assert all(link.chain < 0.4 for link in chain[1:])


def test_an_incident_is_found_in_days_of_history(tmp_path):
    time = np.arange(0, 2 * 86_400, 10)
    rates = {kind: np.where(time < 101_000, rate, rate[0]) for kind, rate in cascade(time, 100_000).items()}
    data = investigate(history(tmp_path, rates, time), anchor="anchor").data
    assert ([link.lead_seconds for link in data.chain], data.resolution_seconds) == ([180, 60], 10)


def test_a_sidecars_downtime_is_no_incident(tmp_path):
    writer = History(tmp_path)
    for moment in (*range(0, 2000, 10), *range(2600, 3600, 10)):
        writer.record(START + moment, Deltas([ANCHOR.delta(100), FIRST.delta(50)], []))
    writer.close()
    assert investigate(Settings(state=tmp_path), to=iso(START + 3700)).data.shape == "flat"


def test_a_misspelt_service_is_refused_with_the_nearest(tmp_path):
    with pytest.raises(LinestampError, match="Did you mean checkout"):
        investigate(history(tmp_path, cascade()), anchor="chekout")


@pytest.mark.parametrize("buckets", [1, 3, 14, 30, 45, 70])
def test_any_short_history_gets_an_answer(tmp_path, buckets):
    time = TIME[:buckets]
    envelope = investigate(history(tmp_path, cascade(time, 6 * buckets), time))
    assert msgspec.json.decode(msgspec.json.encode(envelope))["data"]["status"] in ("ok", "empty")


def test_a_simulated_incident_replayed_from_a_log_file(tmp_path):
    run = next(
        run
        for seed in range(99)
        if len((run := simulate(seed, "cascade")).counts) < 30 and run.seconds < 4000
    )
    words = ["amber", "birch", "cedar", "delta", "ember", "flint"]
    texts = {
        kind: f"{kind.severity} {words[n // 6]} {words[n % 6]} step done" for n, kind in enumerate(run.counts)
    }
    lines = (
        f"{iso(START + 10 * tick)} {texts[kind]} id={tick}\n" * counts[tick]
        for tick in range(run.seconds // 10)
        for kind, counts in run.counts.items()
    )
    (tmp_path / "app.log").write_text("".join(lines))
    for _ in range(2):
        linestamp("replay", tmp_path / "app.log", "--state", tmp_path / "state")

    def ask(*command):
        return json.loads(linestamp(*command, "--state", tmp_path / "state", "--json").stdout)["data"]

    assert ask("top")["total_events"] == sum(counts.sum() for counts in run.counts.values())
    head = ask("investigate", "--anchor", f"{texts[run.anchor]} id=7")["chain"][0]
    assert head["pattern_hash"] == ask("lookup", f"{texts[run.causes[0]]} id=7")["pattern_hash"]


@pytest.mark.parametrize("onset", [5000, 6480])
@pytest.mark.parametrize("period", [200, 320])
def test_a_flapping_incident_is_timed_on_its_first_pulse(tmp_path, onset, period):
    def flapping(before, during, at):
        return np.where((at <= TIME) & ((TIME - at) % period < period / 2), during, before)

    rates = {ANCHOR: flapping(0, 1.5, onset), FIRST: flapping(4, 80, onset - 300)}
    data = investigate(history(tmp_path, rates), anchor=ANCHOR.hash).data
    assert [(one.pattern, one.lead_seconds) for one in data.chain] == [("pool_exhausted", 300)]
