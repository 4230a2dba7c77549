import time
from datetime import UTC, datetime

import pytest

from linestamp.pipeline.stream import Stream
from linestamp_symbols.assign import make_library
from tests.pipeline.rig import (
    NOON,
    entries,
    hash_of,
    pack,
    pipeline,
    rule,
    rules,
    run,
    sent,
    total,
    withheld,
)
from tests.support.sites import site

HEALTH = "INFO health check passed in 3 ms"
ORDER = "INFO order 81 accepted"
FAILURE = "ERROR payment gateway refused the charge"
FRAMES = ["java.lang.IllegalStateException: closed", "\tat shop.Pay.charge(Pay.java:41)", "\t... 3 more"]
TRACEBACK = ["Traceback (most recent call last):", '  File "app.py", line 3, in main', "KeyError: 'id'"]
RULE_EVENTS = "linestamp_rule_events_total"


def logs(batch):
    return [record["log"] for record in sent(batch)]


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


@pytest.mark.parametrize(
    ("action", "forwarded", "archived", "outcome"),
    [("pass", 2, 0, "passed"), ("drop", 1, 0, "dropped"), ("offload", 1, 1, "offloaded")],
)
def test_actions(action, forwarded, archived, outcome):
    pipe = pipeline(rule(action, hash_of(HEALTH)))
    batch = run(pipe, [HEALTH, ORDER])
    assert (len(sent(batch)), len(withheld(batch))) == (forwarded, archived)
    assert total(pipe, pattern_hash=hash_of(HEALTH), outcome=outcome) == total(pipe, RULE_EVENTS) == 1


def test_tier_down_retags():
    pipe = pipeline(rule("tier_down", hash_of(HEALTH)), rule("tier_down", hash_of(FAILURE), tier="slow"))
    frames = run(pipe, [HEALTH, ORDER, FAILURE, HEALTH]).forwarded
    assert {tag: count for tag, _, count in frames} == {b"app": 1, b"cold.app": 2, b"slow.app": 1}
    assert total(pipe, outcome="tiered") == 3


def test_a_hash_beats_the_wildcard_and_then_file_order_decides():
    health = hash_of(HEALTH)
    pipe = pipeline(
        rule("drop"),
        rule("offload", health, service="cart"),
        rule("pass", health),
        rule("drop", health, service="web"),
    )
    batch = run(pipe, [{"log": HEALTH, "service": "cart"}, {"log": HEALTH, "service": "web"}, ORDER])
    assert [record["service"] for record in sent(batch)] == ["web"]
    assert [row[3] for row in withheld(batch)] == ["cart"]


@pytest.mark.parametrize(
    "keys", [rule("drop"), rule("offload"), rule("sample", rate=0), rule("sample", cap="0/m")]
)
def test_the_wildcard_spares_errors_unless_told(keys):
    assert logs(run(pipeline(keys), [HEALTH, FAILURE, "FATAL disk gone"])) == [FAILURE, "FATAL disk gone"]
    assert logs(run(pipeline(keys | {"errors": True}), [FAILURE])) == []
    assert logs(run(pipeline(keys | {"pattern": hash_of(FAILURE)}), [FAILURE])) == []


def test_where():
    pipe = pipeline(rule("drop", where='tier == "gold" && (includes(text, "health") || absent == "x")'))
    records = [{"log": log, "tier": tier} for log in (HEALTH, ORDER) for tier in ("gold", "tin")]
    assert [(one["log"], one["tier"]) for one in sent(run(pipe, records))] == [
        (HEALTH, "tin"),
        (ORDER, "gold"),
        (ORDER, "tin"),
    ]


def test_until_goes_by_event_time_and_live_by_the_clock_too():
    past, future = rule("drop", until=moment(NOON + 10)), rule("drop", until=moment(time.time() + 600))
    replay = pipeline(past, live=False)
    assert [len(sent(run(replay, [HEALTH], NOON + late))) for late in (9, 10)] == [0, 1]
    assert logs(run(pipeline(past), [HEALTH])) == [HEALTH]
    assert logs(run(pipeline(future), [HEALTH])) == []


@pytest.mark.parametrize(
    "keys",
    [rule("drop"), rule("sample", rate=0.3), rule("sample", cap="7/m"), rule("compact"), rule("tier_down")],
)
def test_a_dry_run_counts_what_the_rule_would_do(keys):
    lines = [f"INFO the order {n} was accepted by the warehouse" for n in range(50)]
    dry, real = pipeline(keys | {"dry_run": True}, live=False), pipeline(keys, live=False)
    assert run(dry, lines).forwarded == run(pipeline(), lines).forwarded
    run(real, lines)
    seen = [
        {(d.outcome, d.events, d.bytes, d.emitted_bytes) for d in pipe.counters.drain().rules}
        for pipe in (dry, real)
    ]
    assert seen[0] == seen[1] != set()
    assert total(dry, outcome="passed") == total(dry, RULE_EVENTS, dry_run="true") == 50
    assert dry.templates.pending() == {}


def test_a_dry_run_hides_no_real_rule():
    pipe = pipeline(rule("drop", hash_of(HEALTH), dry_run=True), rule("offload"))
    assert len(withheld(run(pipe, [HEALTH]))) == 1
    assert total(pipe, RULE_EVENTS, dry_run="true", outcome="dropped") == 1


def test_sampling_thins_identical_lines_and_repeats_for_a_retry():
    pipe, data = pipeline(rule("sample", rate=0.05)), entries([HEALTH] * 10_000)
    first = pipe.process(b"app", data, salt=b"chunk")
    assert 430 < len(sent(first)) < 570 and len(sent(first)) + first.withheld_events == 10_000
    assert {record["sample_rate"] for record in sent(first)} == {0.05}
    numbered = entries({"log": HEALTH, "n": n} for n in range(500))
    kept = [pipe.process(b"app", numbered, salt=salt).forwarded for salt in (b"a", b"b", b"a")]
    assert kept[0] == kept[2] != kept[1]


@pytest.mark.parametrize("salted", [False, True])
def test_sampling_thins_identical_one_record_frames(salted):
    pipe = pipeline(rule("sample", rate=0.1, rest="drop"))
    for number in range(4000):
        run(pipe, [HEALTH], salt=b"%d" % number if salted else None)
    assert 340 < total(pipe, outcome="passed") == 4000 - total(pipe, outcome="dropped") < 460


def test_sampling_a_file_does_not_depend_on_its_batches():
    records = [{"log": HEALTH, "n": n} for n in range(300)]
    whole, parts = (pipeline(rule("sample", rate=0.2), live=False) for _ in range(2))
    assert sent(run(whole, records)) == sent(run(parts, records[:77])) + sent(run(parts, records[77:]))


def test_a_records_own_sample_rate_is_kept():
    (out,) = sent(run(pipeline(rule("sample", rate=1)), [{"log": HEALTH, "sample_rate": 44_100}]))
    assert (out["sample_rate"], out["linestamp_sample_rate"]) == (44_100, 1.0)


def test_a_cap_is_per_pattern_service_and_window_of_event_time():
    pipe = pipeline(rule("sample", cap="3/m"))
    records = [{"log": log, "service": name} for log in (HEALTH, ORDER) for name in "ab"] * 2
    assert [len(sent(run(pipe, records, NOON + late))) for late in (0, 60, 59, 1, 119)] == [8, 8, 4, 0, 4]


def test_a_cap_on_bytes():
    size = len(pack({"log": HEALTH}))
    assert len(sent(run(pipeline(rule("sample", cap=f"{5 * size + 3}B/s")), [HEALTH] * 9))) == 5


def test_a_cap_holds_with_batches_in_flight_and_an_abandoned_one_leaves_no_trace():
    pipe, data = pipeline(rule("sample", cap="10/m")), entries([HEALTH] * 7)
    first, second = pipe.process(b"app", data), pipe.process(b"app", data)
    assert (len(sent(first)), len(sent(second)), total(pipe)) == (7, 3, 0)
    second.commit()
    second.abandon()
    first.abandon()
    assert len(sent(pipe.process(b"app", data))) == 7  # and this one is simply let go
    assert [len(sent(run(pipe, [HEALTH] * 7))) for _ in range(2)] == [7, 0]
    assert total(pipe, outcome="passed") == 10


def test_implausible_times_cannot_dodge_a_cap():
    pipe = pipeline(rule("sample", cap="2/366d"))
    assert sum(len(sent(run(pipe, [HEALTH], when))) for when in (1, 10**8, 4 * 10**9, 41 * 10**8)) == 2


def test_a_reload_keeps_counters_and_caps():
    pipe = pipeline(rule("sample", cap="3/m"))
    run(pipe, [HEALTH] * 2)
    pipe.rules = rules(rule("drop", hash_of(ORDER)), rule("sample", cap="3/m"))
    assert logs(run(pipe, [HEALTH, ORDER, HEALTH])) == [HEALTH]
    assert total(pipe, RULE_EVENTS, rule="all-sample") == 4


def test_a_trace_takes_the_hash_and_fate_of_its_head():
    assert {one["pattern_hash"] for one in sent(run(pipeline(), [FAILURE, *FRAMES]))} == {hash_of(FAILURE)}
    pipe = pipeline(rule("offload", hash_of(FAILURE)))
    assert logs(run(pipe, [FAILURE, *FRAMES, ORDER])) == [ORDER]
    assert total(pipe, severity="ERROR", outcome="offloaded") == 4


def test_a_capped_trace_stays_whole():
    pipe = pipeline(rule("sample", hash_of(FAILURE), cap="2/m"))
    assert logs(run(pipe, [FAILURE, *FRAMES] * 3)) == [FAILURE, *FRAMES] * 2


@pytest.mark.parametrize("trace", [TRACEBACK, FRAMES, FRAMES[1:]])
@pytest.mark.parametrize("pattern", ["*", "health"])
def test_a_crash_never_inherits_the_drop_of_a_health_check(trace, pattern):
    pipe = pipeline(rule("drop", hash_of(HEALTH) if pattern == "health" else "*"))
    assert logs(run(pipe, [HEALTH, *trace, HEALTH])) == trace


@pytest.mark.parametrize("trace", [TRACEBACK, ["panic: boom", "", "goroutine 1 [running]:"]])
@pytest.mark.parametrize("pattern", ["*", "health"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_crash_that_a_forwarder_joined_to_a_health_check_passes(trace, pattern, end):
    pattern = hash_of(HEALTH) if pattern == "health" else "*"
    joined = end.join([HEALTH, "  db: ok", *trace])
    lines = [joined, end.join([HEALTH, "  db: ok", ""]), HEALTH]
    assert logs(run(pipeline(rule("drop", pattern)), lines)) == [joined]
    assert logs(run(pipeline(rule("drop", pattern, errors=True)), lines)) == []


def test_a_trace_that_was_logged_with_a_warning_shares_its_fate():
    joined = "\n".join(["WARN retrying the charge", *TRACEBACK])
    assert logs(run(pipeline(rule("drop")), [joined])) == []


def test_a_message_under_its_header_has_the_level_of_that_header():
    failure = ["fail: Shop.Cart[0]", "      Checkout of 4 crashed", "      System.Exception: boom"]
    routine = ["info: Shop.Cart[0]", "      Basket 4 holds 3 items"]
    assert logs(run(pipeline(rule("drop")), [*routine, *failure, *routine])) == failure


def test_a_head_binds_only_within_a_frame_or_an_ordered_stream():
    pipe, stream = pipeline(rule("drop", errors=True)), Stream()
    run(pipe, [FAILURE, FRAMES[0]])
    assert logs(run(pipe, FRAMES[1:])) == FRAMES[1:]
    run(pipe, [FAILURE, FRAMES[0]], stream=stream)
    assert logs(run(pipe, FRAMES[1:], tag=b"other", stream=stream)) == FRAMES[1:]
    assert logs(run(pipe, FRAMES[1:], stream=stream)) == []


def test_stdout_does_not_interrupt_a_trace_on_stderr():
    records = [{"log": FAILURE, "stream": "stderr"}, {"log": ORDER, "stream": "stdout"}]
    records += [{"log": line, "stream": "stderr"} for line in FRAMES]
    assert logs(run(pipeline(rule("drop", hash_of(FAILURE))), records)) == [ORDER]


@pytest.mark.parametrize(
    ("other", "outcome"),
    [
        (None, "offloaded"),
        (rule("compact"), "offloaded"),
        (rule("drop", dry_run=True), "offloaded"),
        (rule("sample", rate=1, rest="drop"), "offloaded"),
        (rule("sample", rate=0, rest="drop"), "dropped"),
        (rule("drop"), "dropped"),
    ],
)
def test_twins_are_discarded_only_if_every_candidate_is(other, outcome):
    twins = [site("connection to the database {} was reset", scope) for scope in ("shop.Cart", "shop.Stock")]
    line = "connection to the database main was reset"
    chosen = hash_of(line, twins)
    (rest,) = {statement.pattern_hash for statement in make_library(twins).statements} - {chosen}
    pipe = pipeline(rule("drop", chosen), *([other | {"pattern": rest}] if other else []), sites=twins)
    batch = run(pipe, [line])
    assert total(pipe, outcome=outcome) == 1 and batch.withheld_events == (outcome == "offloaded")
