import itertools
import subprocess
import time

from prometheus_client import CollectorRegistry, Gauge

from linestamp.meter.cells import Cells
from linestamp.meter.counters import Counters
from linestamp.meter.export import scrape
from tests.pipeline.rig import NOON, entries, hash_of, pipeline, raw_text, rule, run, samples, sent, total
from tests.support.programs import need
from tests.support.sites import site

EVENTS = "linestamp_pattern_events_total"
WORDS = ["".join(letters) for letters in itertools.product("bdgkmprs", "aeiou", "lnrtv")]


def shapes(count):
    return [
        f"INFO the {a} meets {b} and {c}"
        for (a, b, c), _ in zip(itertools.product(WORDS, repeat=3), range(count), strict=False)
    ]


def test_past_the_cap_the_books_balance_and_rules_bind():
    lines, covered = shapes(50_000), [site("the warehouse accepted the order {}")]
    pipe = pipeline(rule("drop", hash_of(lines[-1])), sites=covered, counters=Counters(1000))
    assert len(sent(run(pipe, lines))) == 49_999
    run(pipe, ["ERROR disk is on fire", "INFO the warehouse accepted the order 7"])
    found = samples(pipe, EVENTS)
    assert len(found) <= 1000 and sum(one.value for one in found) == 50_002
    apart = {one.labels["pattern_hash"] for one in found}
    reserved = {
        hash_of(lines[-1]),
        hash_of("ERROR disk is on fire"),
        hash_of("INFO the warehouse accepted the order 7", covered),
    }
    assert reserved | {"overflow"} <= apart
    assert total(pipe, "linestamp_events_total", covered="true") == 1


def test_rules_bind_when_even_the_reserved_room_is_gone():
    pipe = pipeline(rule("drop", hash_of("INFO ping")), counters=Counters(5))
    assert len(sent(run(pipe, [line.replace("INFO", "ERROR") for line in shapes(9)] + ["INFO ping"]))) == 9
    assert total(pipe, pattern_hash="overflow", outcome="dropped") == 1


def test_idle_series_expire_but_not_under_an_open_batch():
    pipe = pipeline(counters=Counters(10, idle_seconds=0.01))
    old, new = shapes(16)[:8], shapes(16)[8:]
    run(pipe, old)
    held = pipe.process(b"app", entries(old[:1]))
    assert len(pipe.counters.drain().series) == 8
    time.sleep(0.02)
    assert pipe.counters.drain().series == []
    run(pipe, new[:7])
    held.commit()
    assert total(pipe, pattern_hash=hash_of(old[0])) == 2
    assert len(samples(pipe, EVENTS)) == 8 and total(pipe, pattern_hash="overflow") == 0


def test_cells_add_up_by_event_time():
    pipe = pipeline()
    batch = pipe.process(b"app", b"".join(entries(["INFO ping"], NOON + late) for late in (11, 0, 12, 3, 35)))
    cells = Cells(10)
    batch.tally(cells)
    batch.commit()
    counts = [(start - NOON, list(columns[1][1])) for start, columns in cells.buckets()]
    assert counts == [(0, [2]), (10, [2]), (30, [1])] and total(pipe) == 5
    assert [pipe.counters.describe(number).pattern_hash for number in cells.spans()] == [hash_of("INFO ping")]


def test_a_rule_for_a_hash_that_no_longer_occurs_is_idle():
    pipe = pipeline(
        rule("drop", hash_of("INFO ping")), rule("drop", "4Kjc7PHLWqY"), rule("drop", "zzzzzzzzzzz")
    )
    run(pipe, ["INFO ping"])
    assert [one.value for one in samples(pipe, "linestamp_rule_idle")] == [0, 1, 1]


def test_no_value_from_a_line_reaches_a_label():
    pipe = pipeline()
    run(
        pipe,
        ["INFO login failed for mallory with hunter2 at secretcorp", {"card": "visa4111", "who": "mallory"}],
    )
    text = b"".join(scrape(pipe.counters)).lower()
    assert b"failed" in text and not any(
        word in text for word in (b"mallory", b"hunter", b"secretcorp", b"4111")
    )


def test_the_scrape_stays_valid_whatever_the_bytes():
    pipe, registry = pipeline(rule("offload")), CollectorRegistry()
    Gauge("linestamp_other", "The caller's own.", registry=registry).set(3)
    names = [b'a"b\\c\nd', b"caf\xe9", b"caf\xe8", b"x" * 127 + "é1".encode(), b"x" * 127 + "é2".encode()]
    run(pipe, [{"log": raw_text(b"caf\xe9 order 7"), "service": raw_text(name)} for name in names])
    found = samples(pipe, EVENTS)
    assert len({one.labels["service"] for one in found}) == len(found) and total(pipe) == 5
    text = b"".join(scrape(pipe.counters, registry))
    assert b"linestamp_other 3.0" in text
    subprocess.run([need("promtool"), "check", "metrics"], input=text, check=True)
