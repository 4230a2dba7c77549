import json
import shutil

from tests.support.forward import wait_until
from tests.support.programs import linestamp

SAMPLE_AND_CAP = """
[[rule]]
pattern = "*"
action = "sample"
cap = "40/m"
where = 'includes(text, "cache")'

[[rule]]
pattern = "*"
action = "sample"
rate = 0.25
"""


def test_compacted_lines_come_back_from_the_archive_alone(start_sidecar, next_hop, tmp_path):
    rules = '[[rule]]\npattern = "*"\naction = "compact"'
    sidecar = start_sidecar(forward=next_hop.url, rules_text=rules, archive=tmp_path / "archive")
    lines = []

    def send_one_more():
        lines.append(f"INFO the warehouse accepted order {len(lines)} from 10.0.3.17\n")
        assert sidecar.send([{"log": lines[-1]}])
        return next_hop.records()[-1]["log"].startswith("~")

    wait_until(send_one_more)
    sidecar.kill()
    shutil.rmtree(sidecar.state)
    export = "\n".join(json.dumps(record) for record in next_hop.records() if "log" in record)
    done = linestamp("expand", "--archive", tmp_path / "archive", stdin=export, cwd=tmp_path)
    assert len(lines) > 1 and [json.loads(row)["log"] for row in done.stdout.splitlines()] == lines


def test_replay_predicts_the_sidecars_shares(start_sidecar, next_hop, tmp_path):
    lines = [f"2023-11-15 12:00:07 INFO {text}" for text in ("cache hit", "order accepted")] * 2000
    (tmp_path / "app.log").write_text("\n".join(lines))
    (tmp_path / "predicted.toml").write_text(SAMPLE_AND_CAP)
    linestamp("replay", "app.log", "--rules", "predicted.toml", "--out", "out.jsonl", cwd=tmp_path)
    predicted = [json.loads(row)["log"] for row in (tmp_path / "out.jsonl").read_text().splitlines()]
    sidecar = start_sidecar(forward=next_hop.url, rules_text=SAMPLE_AND_CAP)
    for start in range(0, len(lines), 500):
        assert sidecar.send([{"log": line} for line in lines[start : start + 500]], seconds=1_700_049_607)
    for kept in (predicted, [record["log"] for record in next_hop.records()]):
        assert kept.count(lines[0]) == 40 and 400 < kept.count(lines[1]) < 600
    assert sidecar.metric("linestamp_rule_events_total") == len(lines)
