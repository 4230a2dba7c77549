import asyncio
import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from linestamp.archive.store import open_store
from linestamp.archive.templates import put_templates
from linestamp.errors import LinestampError
from linestamp.rules.expand import Expander
from linestamp.rules.template_files import find_template, save_templates
from linestamp.settings import Settings
from tests.pipeline.rig import hash_of, pipeline, rule, run, sent
from tests.support.programs import linestamp

LINES = [f"2023-11-15 12:00:0{n} INFO the warehouse accepted order {n}711 from café {n}" for n in range(3)]


def jsonl(rows, ending="\n"):
    return "".join(json.dumps(row) + ending for row in rows)


def logs(done):
    return [json.loads(line)["log"] for line in done.stdout.splitlines()]


@pytest.fixture
def compacted():
    template, *rows = sent(run(pipeline(rule("compact"), live=False), LINES))
    return template, rows


def test_expand_finds_templates_anywhere_in_its_input(compacted, tmp_path):
    template, rows = compacted
    assert logs(linestamp("expand", stdin=jsonl([*rows, template]), cwd=tmp_path)) == LINES
    (tmp_path / "a.jsonl").write_text(jsonl(rows, "\r\n").rstrip(), encoding="utf-8-sig")
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(jsonl([template]).encode()))
    assert logs(linestamp("expand", "a.jsonl", "b.jsonl.gz", cwd=tmp_path)) == LINES


def test_expand_finds_templates_in_the_state_or_the_archive(compacted, tmp_path):
    template, rows = compacted
    templates = {template["linestamp_template"]: template["template"]}
    save_templates(tmp_path / "state", templates)
    asyncio.run(put_templates(open_store(Settings(archive=str(tmp_path / "archive"))), templates))
    for place in ("state", "archive"):
        assert logs(linestamp("expand", f"--{place}", place, stdin=jsonl(rows), cwd=tmp_path)) == LINES
    bare = linestamp("expand", "--state", "state", stdin=f"{rows[0]['log']}\nplain\n\n", cwd=tmp_path)
    assert bare.stdout == f"{LINES[0]}\nplain\n\n"


def test_a_missing_or_altered_template_is_an_error_and_loses_nothing(compacted, tmp_path):
    template, rows = compacted
    given = jsonl([template | {"template": "something else"}, *rows])
    done = linestamp("expand", stdin=given, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, given)
    assert f"template {template['linestamp_template']} is missing" in done.stderr


def test_a_damaged_line_and_a_newer_format_are_errors(compacted, tmp_path):
    template, rows = compacted
    cut = rows[0] | {"log": rows[0]["log"][:-2]}
    for given, cause in (([template, cut], "does not fit"), ([template | {"version": 2}], "newer")):
        done = linestamp("expand", stdin=jsonl(given), cwd=tmp_path, check=False)
        assert done.returncode == 1 and cause in done.stderr


def test_a_record_out_of_reach_is_not_passed_over_in_silence(compacted):
    template, rows = compacted
    expander = Expander(Settings())
    lines = [
        json.dumps({"_source": rows[0]}),
        json.dumps({"line": json.dumps(rows[1])}),
        json.dumps(rows[2]) + ",",
    ]
    assert (
        len(list(expander.expand(map(str.encode, [json.dumps(template), *lines])))) == expander.failures == 3
    )


def test_the_state_file_is_pinned_and_a_newer_one_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "templates.sqlite")) as database:
        database.executescript(
            "CREATE TABLE templates (id TEXT PRIMARY KEY, text TEXT NOT NULL);"
            "INSERT INTO templates VALUES ('old', 'kept %d'); PRAGMA user_version = 1"
        )
        save_templates(tmp_path, {"old": "changed", "new": "a\0b"})
        assert [find_template(tmp_path, name) for name in ("old", "new", "x")] == ["kept %d", "a\0b", None]
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(LinestampError, match="newer"):
        find_template(tmp_path, "old")


def test_check_shows_what_each_rule_is_good_for(tmp_path):
    live = hash_of(LINES[0])
    (tmp_path / "app.log").write_text("\n".join(LINES), encoding="utf-8")
    (tmp_path / "rules.toml").write_text(
        f"""rule = [
            {{pattern = "{live}", action = "drop", until = 2020-01-01}},
            {{pattern = "{live}", action = "sample", cap = "5/m"}},
            {{pattern = "{live}", action = "drop", service = "app"}},
            {{pattern = "4Kjc7PHLWqY", action = "drop"}},
            {{pattern = "*", action = "offload"}},
            {{pattern = "*", action = "compact", dry_run = true}},
        ]"""
    )
    assert "idle" not in linestamp("rules", "check", "rules.toml", cwd=tmp_path).stdout
    linestamp("replay", "app.log", "--state", "state", cwd=tmp_path)
    done = linestamp("rules", "check", "--rules", "rules.toml", "--state", "state", "--json", cwd=tmp_path)
    states = [one["state"] for one in json.loads(done.stdout)["rules"]]
    assert states == ["expired", "active", "shadowed", "idle", "active", "dry run"]


def test_check_fails_on_a_wrong_file(tmp_path):
    (tmp_path / "rules.toml").write_text('[[rule]]\npattern = "*"\nacton = "drop"')
    done = linestamp("rules", "check", "rules.toml", cwd=tmp_path, check=False)
    assert done.returncode == 1 and "rules.toml:1: rule 1" in done.stderr and "'action'" in done.stderr
