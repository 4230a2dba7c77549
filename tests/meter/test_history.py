import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.meter.cells import Cells
from linestamp.meter.deltas import Deltas, RuleDelta
from linestamp.meter.history import History
from linestamp.meter.history_format import DAY, FILE_NAME, HOUR
from linestamp.meter.history_reader import EmbeddedSource
from linestamp.meter.history_replay import ReplayHistory
from linestamp.meter.history_series import series_of
from linestamp.meter.source import EVERYTHING, Books, Row, Window
from tests.support.histories import START, Kind

GOLDEN = Path(__file__).with_name("golden") / "history-1.sqlite"
ALL_TIME = Window(0, 2**32)
A, B = Kind("a"), Kind("b", "café", "ERROR", "offloaded")


def deltas(**events):
    return Deltas([{"a": A, "b": B}[name].delta(count) for name, count in events.items()], [])


def reading(state):
    return closing(EmbeddedSource(Path(state) / FILE_NAME))


def events_in(state, window=ALL_TIME):
    with reading(state) as source:
        return sum(row.events for row in source.totals(window))


def replay(state, heads, events=5):
    with ReplayHistory(state, heads) as history:
        history.record(START, deltas(a=events))
    return history.replaced


def write_golden(state):
    with ReplayHistory(state, [b"first line\n"]) as history:
        history.record(START + 5, deltas(a=3, b=70_000))
        rule = RuleDelta("quiet", "offload", "offloaded", False, 2, 200, 0)
        history.record(START + HOUR + 310, Deltas([B.delta(2**33)], [rule], 40), archive_bytes=9)


@pytest.mark.parametrize("fresh", [False, True])
def test_format_1_reads_whole_and_takes_more(tmp_path, fresh):
    write_golden(tmp_path) if fresh else shutil.copy(GOLDEN, tmp_path / FILE_NAME)
    with reading(tmp_path) as source:
        assert source.totals(ALL_TIME) == [
            Row(A.hash, "a", "shop", "INFO", "passed", 3, 300, 375),
            Row(B.hash, "b", "café", "ERROR", "offloaded", 2**33 + 70_000, 100 * (2**33 + 70_000), 0),
        ]
        assert source.books(ALL_TIME) == Books(
            [RuleDelta("quiet", "offload", "offloaded", False, 2, 200, 0)], 40, 9
        )
        assert source.extent() == Window(START, START + HOUR + 320)
        assert source.grid(Window(START, START + 20), 10, EVERYTHING).values.tolist() == [[3, 0], [70_000, 0]]
    assert replay(tmp_path, [b"first line\nand more\n"]) == 1
    assert events_in(tmp_path) == 5


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    replay(tmp_path, [])
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    for opening in (History, reading):
        with pytest.raises(LinestampError, match=r"format 2.*Upgrade"):
            opening(tmp_path)


def test_a_file_that_is_no_history_is_named(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database" * 100)
    with pytest.raises(LinestampError, match=FILE_NAME):
        events_in(tmp_path)


moments = st.integers(0, 3 * HOUR // 10).map(lambda tick: START + 10 * tick)


@settings(max_examples=40)
@given(st.lists(st.tuples(moments, st.integers(1, 2**34)), max_size=30), moments, moments)
def test_any_window_sums_what_was_recorded_in_any_order(records, start, end):
    with tempfile.TemporaryDirectory() as state:
        with ReplayHistory(Path(state), []) as history:
            for moment, events in records:
                history.record(moment, deltas(a=events))
        window = Window(*sorted((start, end)))
        assert events_in(state, window) == sum(
            n for moment, n in records if window.start <= moment < window.end
        )


def test_totals_stay_right_across_restarts_and_to_the_second(tmp_path):
    now = int(time.time()) // 10 * 10 - 20
    for second in (1, 2, 7):
        history = History(tmp_path)
        history.record(now + second, deltas(a=second))
        history.record(now + second + 0.5, deltas(a=100))
        history.close()
    assert events_in(tmp_path) == 310
    assert events_in(tmp_path, Window(now + 2, now + 7)) == 102


def test_replaying_a_file_again_takes_the_earlier_replays_place(tmp_path):
    assert [replay(tmp_path, heads) for heads in ([b"one"], [b"one"], [b"one, grown", b"two"])] == [0, 1, 1]
    assert events_in(tmp_path) == 5
    assert replay(tmp_path, [b"three"]) == 0
    with pytest.raises(LinestampError, match="counted twice"):
        replay(tmp_path, [b"two"])
    assert events_in(tmp_path) == 10


def test_a_replay_that_fails_leaves_the_earlier_one(tmp_path):
    cells = Cells(10)
    cells.add(START, 0, 1000, 1000, 1000)
    replay(tmp_path, [b"one"])
    with pytest.raises(KeyboardInterrupt), ReplayHistory(tmp_path, [b"one"]) as history:
        history.add(cells, lambda _: series_of(deltas(a=1).series[0]))
        assert events_in(tmp_path) == 5
        raise KeyboardInterrupt
    assert events_in(tmp_path) == 5


def test_a_sidecars_history_thins_and_expires_but_a_replays_stays(tmp_path):
    replay(tmp_path, [])
    now = int(time.time()) // HOUR * HOUR
    history = History(tmp_path)
    for days in (40, 20, 7, 1, 0):
        history.record(now - days * DAY, deltas(b=1000))
    history.close()
    with reading(tmp_path) as source:
        assert [row.events for row in source.totals(ALL_TIME)] == [5, 4000]
        hours = [Window(start, start + HOUR) for start in (now - 20 * DAY, now - 7 * DAY, now - DAY, START)]
        assert [source.finest_step(hour) for hour in hours] == [HOUR, 300, 10, 10]
        assert not source.warnings
        assert source.totals(Window(now - 7 * DAY, now - 7 * DAY + 150))[0].events == 500
        assert "prorated" in source.warnings[0]


def test_past_its_room_the_history_loses_detail_but_no_totals(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.HISTORY_DETAIL_BYTES, 10, 1)
    with ReplayHistory(tmp_path, []) as history:
        for tick in range(0, 3 * HOUR, 100):
            history.record(START + tick, deltas(a=1))
    with reading(tmp_path) as source:
        assert [source.finest_step(Window(START, START + hours * HOUR)) for hours in (1, 3)] == [300, 10]
        assert source.grid(Window(START, START + 3 * HOUR), 10, EVERYTHING).values.sum() == pytest.approx(108)
    assert events_in(tmp_path) == 108


def test_what_could_not_be_written_is_written_later(tmp_path):
    history = History(tmp_path)
    history._database.execute("PRAGMA busy_timeout = 0")
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LinestampError, match="locked"):
            history.record(time.time(), deltas(a=1))
    history.record(time.time(), deltas(a=10))
    history.close()
    assert events_in(tmp_path) == 11


def test_the_writer_and_the_core_of_plan_load_no_numpy():
    code = "import sys, linestamp.meter.history, linestamp.insight.cuts; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
