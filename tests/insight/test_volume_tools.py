"""top_patterns, pattern_trend, event_lookup and savings."""

import io
import json
import time

import pytest
from PIL import Image

from linestamp import Stamper
from linestamp.errors import LinestampError
from linestamp.insight.event_lookup import event_lookup
from linestamp.insight.pattern_trend import pattern_trend
from linestamp.insight.savings import savings
from linestamp.insight.top_patterns import top_patterns
from linestamp.meter.deltas import Deltas
from linestamp.meter.history import History
from linestamp.meter.history_format import DAY
from linestamp.meter.history_replay import ReplayHistory
from linestamp.settings import Settings
from linestamp.status import Status, write_status
from tests.support.histories import START, Kind, hash_of, write_history
from tests.support.programs import linestamp

THIS_WEEK = START + 7 * DAY
HOUR = {"from_": THIS_WEEK * 1000, "to": (THIS_WEEK + 3600) * 1000}
BUSY, GONE, WAKES = Kind("busy"), Kind("gone"), Kind("wakes", "pay", "ERROR")
HELD, FRESH = Kind("held", outcome="offloaded"), Kind("fresh")


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    state = tmp_path_factory.mktemp("state")
    seldom = [int(tick % 50 == 0) for tick in range(360)]
    write_history(state, {BUSY: [100] * 360, GONE: [20] * 360, WAKES: seldom, HELD: [50] * 360})
    spike = [0] * 200 + [700] + [0] * 159
    write_history(state, {BUSY: [150] * 360, WAKES: [5] * 360, HELD: [50] * 360, FRESH: spike}, THIS_WEEK)
    return Settings(state=state)


def test_top_ranks_by_bytes_and_compares_with_last_week(settings):
    data = top_patterns(settings, **HOUR).data
    assert data.baseline.against == "last_week"
    assert [
        (one.pattern, one.events, one.change.kind, one.change.percent, one.action) for one in data.patterns
    ] == [
        ("busy", 54_000, "rise", 50, "pass"),
        ("held", 18_000, "steady", 0, "offload"),
        ("wakes", 1_800, "emerging", None, "pass"),
        ("fresh", 700, "new", None, "pass"),
        ("gone", 0, "fall", -100, "pass"),
    ]
    assert sum(one.share_percent for one in data.patterns) == pytest.approx(100, abs=0.02)
    assert all(sum(one.trend) == one.bytes for one in data.patterns)


def test_a_fall_to_zero_shows_even_off_the_page(settings):
    assert [one.pattern for one in top_patterns(settings, limit=1, **HOUR).data.fallen] == ["gone"]
    assert pattern_trend(settings, pattern_hash=GONE.hash, **HOUR).data.change.percent == -100


@pytest.mark.parametrize(
    ("filters", "labels"),
    [
        ({"service": "pay"}, ["wakes"]),
        ({"severity": "error, fatal"}, ["wakes"]),
        ({"cohort": "withheld"}, ["held"]),
        ({"new_only": True}, ["fresh"]),
    ],
)
def test_filters(settings, filters, labels):
    assert [one.pattern for one in top_patterns(settings, **filters, **HOUR).data.patterns] == labels


def test_the_cursor_leads_to_the_rest(settings):
    first = top_patterns(settings, limit=3, **HOUR)
    rest = top_patterns(settings, limit=3, cursor=first.next_cursor)
    assert (first.truncated, rest.truncated) == (True, False)
    assert first.data.patterns + rest.data.patterns == top_patterns(settings, **HOUR).data.patterns


def test_money_has_its_price_or_is_null(settings):
    assert top_patterns(settings, **HOUR).data.patterns[0].cost is None
    assert savings(settings, **HOUR).data.money is None
    priced = top_patterns(settings, price_per_gb=2, **HOUR)
    assert (priced.data.patterns[0].cost, priced.data.price_per_gb) == (54_000 * 125 * 2 / 1e9, 2)
    assert "at 2 a GB" in priced.summary.headline


def test_a_replayed_history_is_the_default_window_and_an_empty_window_points_at_it(settings):
    whole = top_patterns(settings).data
    assert whole.window.seconds == 7 * DAY + 3600
    empty = top_patterns(settings, from_="now-1h", service="pay")
    assert empty.data.status == "empty"
    assert empty.actions[0].args == {"service": "pay", "from": whole.window.start, "to": whole.window.end}


def test_trend_has_the_series_the_spike_and_a_chart(settings):
    envelope = pattern_trend(settings, pattern_hash="fresh", bucket_size="1m", **HOUR)
    data = envelope.data
    assert (len(data.series.events), sum(data.series.events)) == (60, 700)
    assert [spike.start[11:] for spike in data.spikes] == ["00:33:00Z"]
    assert data.first_seen[11:] == "00:33:20Z"
    assert data.peak_rate == pytest.approx(700 / 60, 1e-3) != data.average_rate
    assert Image.open(io.BytesIO(envelope.images[0].data)).format == "PNG"


def test_time_that_nobody_watched_is_neither_a_fall_nor_a_saving(tmp_path):
    now = int(time.time()) // 300 * 300
    history = History(tmp_path)
    for tick in (*range(-1200, -900, 10), *range(-600, -300, 10)):
        history.record(now + tick, Deltas([BUSY.delta(10)], []))
    history.close()
    settings, window = Settings(state=tmp_path), {"from_": (now - 1200) * 1000, "to": now * 1000}
    trend = pattern_trend(settings, pattern_hash="busy", bucket_size="5m", **window).data
    assert (trend.series.events, trend.average_rate) == ([300, None, 300], 1)
    saved = savings(settings, **window)
    assert (saved.data.saved_bytes, saved.data.watched_percent) == (-600 * 25, 50)
    assert top_patterns(settings, from_=(now - 300) * 1000, to=now * 1000).data.status == "empty"


def test_a_sidecar_that_has_only_just_started_is_empty_and_not_unconfigured(tmp_path):
    write_status(tmp_path, Status())
    assert top_patterns(Settings(state=tmp_path)).data.status == "empty"


def test_savings_are_net_of_stamps_templates_and_storage(tmp_path):
    with ReplayHistory(tmp_path, []) as history:
        history.record(
            START, Deltas([BUSY.delta(10**6), HELD.delta(10**7)], [], 5 * 10**6), archive_bytes=10**8
        )
    data = savings(Settings(state=tmp_path, price_per_gb=1, archive_price_per_gb=0.1)).data
    assert (data.stamp_bytes, data.saved_bytes) == (25 * 10**6, 970 * 10**6)
    assert data.money.net_saved == pytest.approx(0.96)


def test_lookup_takes_a_line_a_label_or_a_hash(tmp_path):
    name = Stamper().stamp("INFO refund 81 approved").pattern_hash
    with ReplayHistory(tmp_path, []) as history:
        history.record(START, Deltas([Kind("refund_ok", one).delta(4, name) for one in ("eu", "us")], []))
    for given in ("\ufeffINFO refund 99 approved\r\n", "refund_ok", f" {name}\n"):
        data = event_lookup(Settings(state=tmp_path), line=given).data
        assert (data.pattern_hash, data.events, [one.service for one in data.services]) == (
            name,
            8,
            ["eu", "us"],
        )


def test_a_label_that_two_patterns_share_is_refused_with_their_hashes(tmp_path):
    with ReplayHistory(tmp_path, []) as history:
        history.record(START, Deltas([BUSY.delta(1, hash_of(one)) for one in "xy"], []))
    with pytest.raises(LinestampError, match=hash_of("y")):
        pattern_trend(Settings(state=tmp_path), pattern_hash="busy")


@pytest.mark.parametrize(
    "command", ["top", "trend hostile", "lookup hostile", "plan", "mitigate hostile", "investigate"]
)
def test_text_from_logs_is_never_an_escape_or_markup(tmp_path, command):
    write_history(tmp_path, {Kind("hostile", "\x1b]0;x\x07[bold]a[/x]\u202e"): [1] * 200 + [90] * 60})
    done = linestamp(*command.split(), "--state", tmp_path)
    assert not {"\x1b", "\x07", "\u202e"} & set(done.stdout + done.stderr)
    assert command.split()[0] not in ("top", "lookup", "plan") or "[bold]a[/x]" in done.stdout


def test_the_command_prints_the_tools_envelope(settings):
    printed = json.loads(linestamp("top", "--state", settings.state, "--limit", 1, "--json").stdout)
    assert (printed["tool"], printed["view"], printed["truncated"]) == ("top_patterns", "summary", True)
    assert printed["data"]["patterns"][0]["pattern_hash"] == BUSY.hash
