"""Counters with every kind of accident, loaded into a real Prometheus."""

import http.server
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from benchmarks.incidents import simulate
from linestamp.errors import LinestampError
from linestamp.insight.discover_join import discover_join
from linestamp.insight.investigate import investigate
from linestamp.insight.pattern_trend import pattern_trend
from linestamp.insight.savings import savings
from linestamp.insight.top_patterns import top_patterns
from linestamp.meter.prometheus_source import PrometheusSource
from linestamp.meter.source import Scope, Window
from linestamp.settings import Settings
from tests.support.histories import STAMP_BYTES, Kind, write_history
from tests.support.programs import free_port
from tests.support.prometheus import running_prometheus

START = (int(time.time()) - 8 * 3600) // 3600 * 3600
HOURS = Window(START, START + 4 * 3600)
SCRAPES = np.arange(START + 5, HOURS.end, 10)
ODD_SERVICE = 'a"b\\c|d.*'
INCIDENT = next(
    run for seed in range(99) if len((run := simulate(seed, "cascade")).counts) < 30 and run.seconds < 8000
)


def counters(case, kind, times, totals, instance="a", service_label="service"):
    service = kind.service.replace("\\", "\\\\").replace('"', '\\"')
    labels = (
        f'case="{case}",instance="{instance}",pattern_hash="{kind.hash}",pattern="{kind.label}",'
        f'{service_label}="{service}",severity="{kind.severity}",outcome="passed"'
    )
    sizes = {"events": 1, "bytes": kind.size, "emitted_bytes": kind.size + STAMP_BYTES}
    return {
        f"linestamp_pattern_{name}_total{{{labels}}}": [
            (t, n * size) for t, n in zip(times, totals, strict=True)
        ]
        for name, size in sizes.items()
    }


def started(case, times, boots, instance="a"):
    name = f'linestamp_start_time_seconds{{case="{case}",instance="{instance}"}}'
    return {name: [(t, max(boot for boot in boots if boot < t)) for t in times]}


def all_series():
    ones, steady = np.arange(1, len(SCRAPES) + 1), Kind("steady")
    series = {}
    for case in ("burst", "fleet", "expiry", "renamed"):
        series |= started(case, SCRAPES, [START])
    series |= counters("burst", steady, SCRAPES, ones)
    series |= counters("burst", Kind("burst"), SCRAPES[900:1260], [700] * 360)
    series |= counters("fleet", Kind("steady", ODD_SERVICE), SCRAPES, ones)
    series |= counters("fleet", Kind("steady", ODD_SERVICE), SCRAPES[100:500], 3 * ones[:400], "b")
    series |= started("fleet", SCRAPES[100:500], [SCRAPES[99]], "b")
    series |= counters("expiry", Kind("job"), np.r_[SCRAPES[:360], SCRAPES[720:1080]], [700] * 720)
    series |= counters("renamed", steady, SCRAPES, ones, service_label='service="sidecar",exported_service')
    series |= counters("bare", steady, SCRAPES, np.r_[ones[:1000], ones[:440]])
    # One restart after which the counter is already past its old value, and one after which it is not.
    series |= started("restart", SCRAPES, [START, SCRAPES[10] - 1, SCRAPES[1000] - 1])
    series |= counters("restart", steady, SCRAPES, np.r_[ones[:10], 500 + ones[:990], ones[:440]])
    gap = np.r_[0:500, 620 : len(SCRAPES)]
    series |= started("outage", SCRAPES[gap], [START]) | counters("outage", steady, SCRAPES[gap], ones[gap])
    series |= started("late", SCRAPES[100:], [START - 10**6])
    series |= counters("late", steady, SCRAPES[100:], 10**9 + ones[:-100])
    times = SCRAPES[: INCIDENT.seconds // 10]
    series |= started("incident", times, [START])
    for kind, counts in INCIDENT.counts.items():
        born = np.cumsum(counts) > 0
        series |= counters("incident", kind, times[born], np.cumsum(counts)[born])
    services = sorted({kind.service for kind in INCIDENT.counts})
    for metric, label, values in [
        ("same", "component", services),
        ("half", "component", [*services, *(f"other{n}" for n in range(len(services)))]),
        ("half_alias", "app", [*services, *(f"other{n}" for n in range(len(services)))]),
    ]:
        series |= {f'{metric}{{{label}="{value}"}}': [(START + 60, 1)] for value in values}
    return series


@pytest.fixture(scope="module")
def settings_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prometheus")
    with running_prometheus(folder, series=all_series(), flags=["--query.max-samples=20000"]) as server:
        yield lambda case: Settings(prometheus=server.url, prometheus_selector=f'case="{case}"', state=folder)


@pytest.mark.parametrize(
    ("case", "events"),
    [
        ("fleet", 1440 + 1200),
        ("expiry", 1400),
        ("bare", 1440),
        ("restart", 1940),
        ("outage", 1440),
        ("late", 1339),
    ],
)
def test_growth_is_exact(settings_of, case, events):
    with closing(PrometheusSource(settings_of(case))) as source:
        (row,) = source.totals(HOURS)
        assert (row.events, row.bytes) == (events, events * 100)
        assert source.grid(HOURS, 10, Scope(service=[row.service])).values.sum() == events
        middle = START + 4321
        parts = source.totals(Window(START - 77, middle)) + source.totals(Window(middle, HOURS.end + 999))
        assert sum(part.events for part in parts) == events


def test_a_burst_between_two_scrapes_is_counted_and_new(settings_of):
    top = top_patterns(settings_of("burst"), from_=(START + 7200) * 1000, to=HOURS.end * 1000).data
    assert [(one.pattern, one.events, one.new) for one in top.patterns] == [
        ("steady", 720, False),
        ("burst", 700, True),
    ]


def test_a_scrape_jobs_own_service_label_is_not_ours(settings_of):
    assert [one.service for one in top_patterns(settings_of("renamed"), service="shop").data.patterns] == [
        "shop"
    ]


def test_both_sources_give_the_same_answers(settings_of, tmp_path):
    write_history(tmp_path, INCIDENT.counts, START)
    window = {"from_": (START + 600) * 1000, "to": (START + INCIDENT.seconds) * 1000}
    answers = []
    for settings in (settings_of("incident"), Settings(state=tmp_path)):
        found = investigate(settings, anchor=INCIDENT.anchor.hash, **window).data
        answers.append(
            (
                top_patterns(settings, **window).data.patterns,
                savings(settings, **window).data.by_outcome,
                pattern_trend(settings, pattern_hash="anchor", **window).data,
                found,
            )
        )
        assert found.chain[0].pattern_hash == INCIDENT.causes[0].hash
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("metric", "label"), [("same", "component"), ("half", None), ("half_alias", "app")])
def test_a_join_needs_enough_shared_values(settings_of, metric, label):
    data = discover_join(settings_of("incident"), metric=metric).data
    assert (data.join and data.join.their_label) == label
    assert data.result == ("joined" if label else "no_join_available")


def test_our_own_series_are_never_the_join(settings_of):
    assert {join.their_label for join in discover_join(settings_of("incident")).data.candidates} == {
        "app",
        "component",
    }


def test_headers_are_sent_and_secrets_are_not_shown():
    seen = []

    class Refuses(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["X-Scope-OrgID"])
            self.send_error(401)

        do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Refuses) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://me:hunter2@127.0.0.1:{server.server_port}"
        with pytest.raises(LinestampError, match="prometheus_headers") as refusal:
            top_patterns(Settings(prometheus=url, prometheus_headers=("X-Scope-OrgID: team 7",)))
        server.shutdown()
    assert set(seen) == {"team 7"}
    assert "hunter2" not in str(refusal.value)


def test_an_unreachable_server_is_an_error_and_not_an_empty_answer():
    with pytest.raises(LinestampError, match="Cannot reach Prometheus"):
        top_patterns(Settings(prometheus=f"http://127.0.0.1:{free_port()}"))
