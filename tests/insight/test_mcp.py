"""The official client against `linestamp mcp`."""

import base64
import json
import os
import random

import jsonschema
import msgspec
import pytest
from mcp import Client, StdioServerParameters

from linestamp import Stamper
from linestamp.insight.savings import savings
from linestamp.insight.top_patterns import top_patterns
from linestamp.mcp.server import TITLES
from linestamp.settings import Settings
from tests.support.forward import wait_until
from tests.support.histories import Kind, write_history
from tests.support.programs import LINESTAMP, linestamp

HASH = Kind("busy").hash


def server(folder, *flags):
    arguments = ["mcp", *map(str, flags)]
    return Client(StdioServerParameters(command=LINESTAMP, args=arguments, env=dict(os.environ), cwd=folder))


async def ask(client, tool, arguments=None):
    """The client itself checks each result against the tool's output schema."""
    result = await client.call_tool(tool, arguments or {})
    envelope = result.structured_content
    assert json.loads(result.content[0].text)["data"] == envelope["data"]
    assert result.is_error == (envelope["data"]["status"] == "error")
    return envelope


async def follow(client, envelope, tool, **more):
    (action,) = [action for action in envelope["actions"] if action["tool"] == tool][:1]
    return await ask(client, tool, action["args"] | more)


async def test_with_nothing_configured_each_tool_works_or_gives_the_remedy(tmp_path):
    calls = {
        "pattern_trend": {"pattern_hash": HASH},
        "event_lookup": {"line": "INFO refund 81 approved"},
        "retriever_query": {"from": "now-1h"},
        "retriever_series": {"from": "now-1h"},
        "dependency_check": {"pattern_hash": HASH},
        "pattern_mitigate": {"pattern_hash": HASH},
        "resolve_batch": {"lines": ["refund 81 approved"]},
    }
    async with server(tmp_path) as client:
        assert "Quote the percentages" in client.instructions
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == list(TITLES)
        working = set()
        for tool in tools:
            jsonschema.validate(calls.get(tool.name, {}), tool.input_schema)
            assert tool.annotations.read_only_hint and tool.description
            data = (await ask(client, tool.name, calls.get(tool.name)))["data"]
            if data["status"] == "ok":
                working.add(tool.name)
            else:
                assert (data["status"], bool(data["precondition"]), bool(data["remediation"])) == (
                    "not_configured",
                    True,
                    True,
                )
    assert working == {"event_lookup", "dependency_check", "pattern_mitigate", "resolve_batch"}
    assert not list(tmp_path.iterdir())


async def test_a_read_only_server_with_environments(tmp_path):
    write_history(tmp_path / "eu", {Kind("busy"): [5] * 60})
    (tmp_path / "linestamp.toml").write_text('rules = "rules.toml"\n[environments.eu]\nstate = "eu"\n')
    async with server(tmp_path) as client:
        top = await ask(client, "top_patterns", {"environment": "eu"})
        printed = json.loads(linestamp("top", "--environment", "eu", "--json", cwd=tmp_path).stdout)
        assert top["data"] == printed["data"]
        picture = (await client.call_tool("pattern_trend", top["actions"][1]["args"])).content[1]
        assert base64.b64decode(picture.data).startswith(b"\x89PNG")
        for tool, arguments, cause in [
            ("pattern_mitigate", {"pattern_hash": HASH, "action": "drop", "apply": "true"}, "--allow-writes"),
            ("plan", {"apply": True, "environment": "eu"}, "--allow-writes"),
            ("plan", {"undo": 1}, "--allow-writes"),
            ("top_patterns", {"environment": "us"}, "it has: eu"),
            ("top_patterns", {"limit": 0}, "limit"),
            ("top_patterns", {"state": "/"}, "no argument 'state'"),
        ]:
            assert cause in (await ask(client, tool, arguments))["summary"]["headline"]
    assert not (tmp_path / "rules.toml").exists()


def traffic(seed, count=2000):
    draw = random.Random(seed)
    texts = {
        "INFO cache hit for basket {} in region north, served from the warm tier": 12,
        "INFO order {} shipped": 4,
        "DEBUG polling queue {} for work": 3,
        "ERROR card {} declined": 1,
    }
    lines = [
        text.format(draw.randrange(10**6))
        for text, share in texts.items()
        for _ in range(count * share // 20)
    ]
    draw.shuffle(lines)
    return lines


async def test_both_chains_against_a_sidecar_prometheus_and_minio(
    tmp_path, start_sidecar, next_hop, start_prometheus, minio_s3
):
    sidecar = start_sidecar(
        forward=next_hop.url, rules_text="# Reviewed weekly.\n", archive=minio_s3.url, upload_seconds=1
    )
    prometheus = start_prometheus(targets=[sidecar.metrics_address])
    (tmp_path / "boards").mkdir()
    (tmp_path / "boards" / "alerts.yml").write_text('expr: \'{app="shop"} |~ "card .* declined"\'\n')
    flags = ["--state", sidecar.state, "--archive", minio_s3.url, "--prometheus", prometheus.url]
    total = "sum(linestamp_pattern_events_total)"
    async with server(tmp_path, *flags, "--dashboards", "boards", "--allow-writes") as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert {name for name in hints if hints[name].destructive_hint} == {"pattern_mitigate", "plan"}
        assert sidecar.send(traffic(1))
        prometheus.wait_for(total, 2000)
        top = await ask(client, "top_patterns")
        line = "INFO cache hit for basket 1 in region north, served from the warm tier"
        noisy = top["data"]["patterns"][0]["pattern_hash"]
        assert noisy == Stamper().stamp(line).pattern_hash

        assert (await ask(client, "dependency_check", {"line": "ERROR card 7 declined"}))["data"][
            "verdict"
        ] == "blocked"
        checked = await follow(client, top, "dependency_check", line=line)
        assert checked["data"]["verdict"] == "clear"
        applied = await follow(client, await follow(client, checked, "pattern_mitigate"), "pattern_mitigate")
        assert applied["data"]["applied"]["sidecar"] == "live"
        assert sidecar.settings["rules"].read_text().startswith("# Reviewed weekly.\n")
        assert sidecar.send(traffic(2))
        prometheus.wait_for(total, 4000)
        saved = (await follow(client, applied, "savings"))["data"]
        assert (saved["pattern_hash"], saved["saved_percent"], saved["by_rule"][0]["events"]) == (
            noisy,
            100,
            1200,
        )

        wait_until(lambda: minio_s3.keys() and not sidecar.metric("linestamp_spool_bytes"))
        looked = await ask(client, "investigate", {"anchor": noisy})
        found = (await follow(client, looked, "retriever_query", limit=25))["data"]
        assert (found["events_matched"], found["events_returned"], found["truncated"]) == (1200, 25, True)

        await follow(client, applied, "pattern_mitigate")
        assert sidecar.settings["rules"].read_text() == "# Reviewed weekly.\n"


async def test_a_plans_forecast_is_what_savings_and_the_next_hop_measure(
    tmp_path, start_sidecar, next_hop, start_prometheus
):
    sidecar = start_sidecar(forward=next_hop.url, rules_text="")
    prometheus = start_prometheus(targets=[sidecar.metrics_address])
    sources = [Settings(state=sidecar.state), Settings(state=sidecar.state, prometheus=prometheus.url)]

    def counted(events):
        wait_until(lambda: all(top_patterns(source).data.total_events == events for source in sources))

    assert sidecar.send(traffic(1, 1000))
    counted(1000)
    # After this restart the counters pass their old values before the next scrape.
    sidecar.stop()
    assert sidecar.start().send(traffic(2))
    counted(3000)
    async with server(tmp_path, "--state", sidecar.state, "--allow-writes") as client:
        planned = await follow(client, await ask(client, "plan", {"target": "70%"}), "plan")
    next_hop.frames.clear()
    lines = traffic(3)
    assert sidecar.send(lines)
    counted(5000)
    sent, received = (
        sum(len(msgspec.msgpack.encode(one)) for one in records)
        for records in ([{"log": line} for line in lines], next_hop.records())
    )
    for source in sources:
        measured = savings(source, from_=planned["data"]["applied"]["at"]).data
        assert (measured.bytes_in, measured.bytes_out) == (sent, received)
        assert measured.saved_percent == pytest.approx(planned["data"]["forecast"]["saved_percent"], rel=0.02)
        assert measured.saved_percent >= 70
    assert sum("ERROR" in line for line in next_hop.lines()) == 100
