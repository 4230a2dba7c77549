import json
import tracemalloc
from compression import zstd
from pathlib import Path

import pytest
from msgspec.structs import replace

from linestamp import limits
from linestamp.insight.retriever_query import retriever_query
from linestamp.insight.retriever_series import retriever_series
from linestamp.insight.signature import call
from linestamp.settings import Settings
from linestamp.status import queue_folder
from linestamp_symbols.identity import hash_text
from tests.support.archives import NOON_NS, archived_lines, withheld, write_archive
from tests.support.programs import linestamp

MINUTE_NS = 60 * 10**9
DAY = {"from": "2026-01-01", "to": "2026-01-02"}


@pytest.fixture
def settings(tmp_path):
    """260 events, ten to a minute, on both sides of noon and from two writers."""
    settings = Settings(state=tmp_path)
    events = [
        withheld(
            {
                "log": f"order {n} http_code={503 if n % 10 == 0 else 200}",
                "customer_id": "acme" if n < 30 else None,
            },
            NOON_NS + (n // 10 - 10) * MINUTE_NS,
            pattern=n % 2,
            service="cart" if n % 4 else "pay-api",
            severity=5 if n % 10 == 0 else 3,
        )
        for n in range(260)
    ]
    write_archive(settings, events[:155])
    write_archive(settings, events[155:])
    return settings


def query(settings, **arguments):
    return call(retriever_query, settings, DAY | arguments)


def series(settings, **arguments):
    return call(retriever_series, settings, DAY | arguments).data


def objects(settings, part="data"):
    return sorted((settings.state / "archive").glob(f"{part}/*/*/*"))


def orders(lines):
    return [int(line["record"]["log"].split()[1]) for line in lines]


def test_a_limit_caps_the_preview_only(settings):
    answer = query(settings, limit=25, result_target="incident-7")
    data = answer.data
    assert (data.events_matched, data.events_returned, data.truncated, answer.truncated) == (
        260,
        25,
        True,
        True,
    )
    assert orders(data.events_preview) == list(range(25))
    assert (data.by_severity, data.by_service) == ({"INFO": 234, "ERROR": 26}, {"cart": 195, "pay-api": 65})
    assert (data.by_day, data.rollup_basis) == ({"2026-01-01": 260}, "all_matches")
    [file] = Path(data.results_location.prefix).glob("*.jsonl")
    assert "/results/incident-7/" in data.results_location.uri
    assert sorted(orders(map(json.loads, file.read_text().splitlines()))) == list(range(260))
    assert query(settings).data.events_matched == 260


def test_cursors_lead_through_every_match_once(settings):
    answer = query(settings, limit=7)
    lines, location = answer.data.events_preview, answer.data.results_location
    while answer.next_cursor:
        answer = call(retriever_query, settings, answer.actions[0].args)
        assert (answer.data.events_matched, answer.data.results_location) == (260, location)
        lines += answer.data.events_preview
    assert sorted(orders(lines)) == list(range(260))
    assert [line["time"] for line in lines] == sorted(line["time"] for line in lines)
    cursor = query(settings, limit=7).next_cursor
    assert "another query" in query(settings, cursor=cursor, target="cart").summary.headline


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ({"pattern_hash": hash_text(1)}, 130),
        ({"pattern_hash": hash_text(1), "search": "http_code == 503"}, 26),
        ({"target": "pay"}, 65),
        ({"from": "2026-01-01T12:00:00Z", "to": "2026-01-01T13:01:00+01:00"}, 10),
        ({"filters": ['this.customer_id === "acme"', 'this.http_code.startsWith("5")']}, 3),
        ({"filters": ['this.severity_level == "ERROR" && this.service == "cart" // odd tens']}, 13),
        ({"filters": [f'/^order 1. /.test(this.text) && this.tenx_hash == "{hash_text(0)}"']}, 5),
        (
            {
                "filters": [
                    '[typeof std, typeof os, typeof require, typeof fetch].every(t => t == "undefined")'
                ]
            },
            260,
        ),
    ],
)
def test_scopes(settings, arguments, count):
    assert (
        query(settings, **arguments).data.events_matched
        == count
        == series(settings, **arguments).events_matched
    )


def test_a_filter_that_throws_is_counted(settings):
    answer = query(settings, filters=["this.customer_id.length"])
    assert answer.data.events_matched == 30
    assert "threw on 230 events" in answer.warnings[0]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"filters": ["this.a ==="]}, "filter 1 is not"),
        ({"filters": ["(() => { for (;;) try { for (;;); } catch {} })()"]}, "took over"),
        ({"filters": ['/(a+)+$/.test("a".repeat(60) + "b")']}, "took over"),
        ({"filters": ['"x".repeat(1e9).length']}, "needed over"),
        ({"result_target": "../data"}, "result_target"),
        ({"pattern_hash": "cart_called"}, "not a pattern hash"),
        ({"pattern": "no_such_label"}, "no_such_label"),
        ({"limit": 10_001}, "limit"),
        ({"cursor": "nonsense"}, "cursor"),
        ({"format": "aggregated", "bucket_size": "0s"}, "bucket_size"),
    ],
)
def test_bad_arguments_are_errors(settings, monkeypatch, arguments, problem):
    monkeypatch.setattr(limits, "FILTER_SECONDS", 0.1)
    answer = query(settings, **arguments)
    assert answer.data.status == "error"
    assert problem in answer.summary.headline


def test_endless_recursion_is_a_throw(settings):
    greedy = "(function again() { return again() + 1 })()"
    answer = query(settings, filters=[greedy], search='word(text, "order 7")')
    assert answer.data.events_matched == 0
    assert "threw on 1 events" in answer.warnings[0]


def test_formats(settings):
    count = query(settings, format="count").data
    assert (count.events_matched, count.events_preview, count.truncated) == (260, [], False)
    buckets = query(settings, format="aggregated", bucket_size="10m").data.buckets
    assert [(point.time[11:16], point.count) for point in buckets] == [
        ("11:50", 100),
        ("12:00", 100),
        ("12:10", 60),
    ]
    [matrix] = query(settings, format="ephemeral_series", bucket_size="1h").data.result
    assert matrix.values == [(NOON_NS / 1e9 - 3600, "100"), (NOON_NS / 1e9, "160")]


def test_series_by_group(settings, monkeypatch):
    def counts(group_by):
        found = series(settings, group_by=group_by, bucket_size="1h").series
        return {each.group: [point.count for point in each.points] for each in found}

    assert counts(None) == {None: [100, 160]}
    assert counts("http_code") == {"200": [90, 144], "503": [10, 16]}
    monkeypatch.setattr(limits, "NAMED_GROUPS", 1)
    assert counts("severity_level") == {"INFO": [90, 144], "(other)": [10, 16]}


def test_empty_and_unconfigured_differ(settings, tmp_path):
    assert query(settings, search='text == "nothing"').data.status == "empty"
    assert query(Settings(archive=str(tmp_path / "slip"))).data.status == "not_configured"


def test_debug_reports_decisions_and_reads(settings):
    steps = query(settings, pattern_hash=hash_text(9), debug=True).data.diagnostics.debug
    assert [step["kept"] for step in steps if step["step"] == "bloom"] == [0, 0, 0]
    assert all(step["key"].startswith("index/") for step in steps)


def test_offload_status_follows_the_rules(settings, tmp_path):
    (tmp_path / "rules.toml").write_text(f'[[rule]]\npattern = "{hash_text(1)}"\naction = "offload"')
    status = query(replace(settings, rules=tmp_path / "rules.toml")).data.offload_status
    assert {pattern: each.is_offloaded for pattern, each in status.items()} == {
        hash_text(0): False,
        hash_text(1): True,
    }


def test_no_damage_to_an_index_changes_the_answer(settings):
    path = objects(settings, "index")[0]
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in range(0, len(whole), 9)]
    for damaged in [b"", whole[:20], whole[:-1], *flipped]:
        path.write_bytes(damaged)
        answer = query(settings, search='service == "none" || word(text, "order")', format="count")
        assert (answer.data.status, answer.data.events_matched) == ("ok", 260)
        assert "was not used" in answer.warnings[0]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:99] + b"??" + data[101:]]
)
def test_a_damaged_object_is_named(settings, damage):
    path = objects(settings)[0]
    path.write_bytes(damage(path.read_bytes()))
    answer = query(settings)
    assert (answer.data.status, answer.data.partial_results, answer.data.events_matched) == (
        "partial",
        True,
        160,
    )
    assert path.name in answer.warnings[0]


def test_an_object_that_another_tool_rewrote_is_scanned(settings):
    lines = archived_lines(settings.state / "archive")
    folder = objects(settings)[-1].parent
    for path in objects(settings):
        path.unlink()
    text = "\r\n\r\n".join(json.dumps(line, sort_keys=True) for line in lines).encode()
    (folder / "merged.jsonl.zst").write_bytes(
        zstd.ZstdCompressor().compress(text, zstd.ZstdCompressor.FLUSH_FRAME)
    )
    data = query(settings, search="http_code == 503").data
    assert (data.status, data.events_matched, data.diagnostics.objects_unindexed) == ("ok", 26, 1)


def test_events_in_the_spool_make_it_partial(settings):
    spool = queue_folder(settings.state, "archive")
    spool.mkdir(parents=True)
    (spool / f"{NOON_NS}.spool").write_bytes(b"x" * 500)
    answer = query(settings)
    assert (answer.data.status, answer.data.events_matched) == ("partial", 260)
    assert "still in the spool" in answer.warnings[0]


def test_only_an_unscoped_query_has_a_budget(settings, monkeypatch):
    monkeypatch.setattr(limits, "UNSCOPED_SCAN_BYTES", 1)
    data = query(settings).data
    assert (data.status, data.events_matched, data.rollup_basis) == ("partial", 100, "events_read")
    assert query(settings, search='text != ""').data.status == "ok"


def test_memory_does_not_grow_with_the_matches(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RESULT_FILE_BYTES", 1 << 20)
    settings = Settings(state=tmp_path)
    write_archive(settings, [withheld("x" * 900) * 1000] * 250)
    tracemalloc.start()
    try:
        data = query(settings).data
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    written = sum(path.stat().st_size for path in Path(data.results_location.prefix).iterdir())
    assert data.events_matched == 250_000
    assert peak < written / 2


def test_the_commands(settings):
    write_archive(settings, [withheld("evil \x1b[2J[red]\nforged")])
    flags = ["--state", settings.state, "--from", "2026-01-01"]
    shown = linestamp("query", *flags, "--search", 'word(text, "evil")').stdout
    assert r"cart  evil \x1b[2J[red]\nforged" in shown
    assert "pay-api" in linestamp("series", *flags, "--group-by", "service").stdout
    answer = json.loads(linestamp("query", *flags, "--filter", "this.http_code > 500", "--json").stdout)
    assert (answer["tool"], answer["data"]["events_matched"]) == ("retriever_query", 26)
    refused = linestamp("query", *flags, "--search", "a = 1", check=False)
    assert refused.returncode == 1
    assert "column 3" in refused.stderr
