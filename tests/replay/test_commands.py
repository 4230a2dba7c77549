import json
import os
import signal
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.programs import LINESTAMP, linestamp

HOSTILE = "2027-01-02 04:00:00 ERROR </pre><script>alert(1)</script> [bold]x\x1b]0;title\x07 {{ 7*7 }}"


@pytest.fixture
def folder(tmp_path):
    lines = [
        f"2027-01-02 03:{n // 400:02}:{n % 60:02} "
        + (
            f"DEBUG cache hit for key {n} on the shard of the eastern region"
            if n % 4
            else f"INFO order {n} paid"
        )
        for n in range(20_000)
    ]
    (tmp_path / "app.log").write_text("\n".join([*lines, HOSTILE]) + "\n")
    return tmp_path


def answer(*arguments, cwd):
    return json.loads(linestamp(*arguments, "--json", cwd=cwd).stdout)["data"]


def json_lines(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def test_the_proposal_saves_what_it_says_and_the_lines_come_back(folder):
    proposal = answer("replay", "app.log", "--propose", "rules.toml", cwd=folder)["proposal"]
    ruled = answer("replay", "app.log", "--rules", "rules.toml", "--state", "s", "--out", "out", cwd=folder)
    assert ruled["saved_bytes"] == proposal["saved_bytes"] > ruled["bytes"] / 2
    assert len(json_lines((folder / "out").read_text())) == ruled["outcomes"]["passed"] == 5001

    window = ("--state", "s", "--from", "2027-01-02T02:00", "--to", "2027-01-02T05:00")
    assert answer("query", *window, cwd=folder)["events_matched"] == 15_000
    linestamp("replay", "app.log", "--rules", "rules.toml", "--state", "s", cwd=folder)
    assert answer("query", *window, cwd=folder)["events_matched"] == 15_000
    assert answer("top", *window, cwd=folder)["total_events"] == 20_001


def test_nothing_configured_is_written_to(folder):
    (folder / "rules.toml").write_text('[[rule]]\npattern = "*"\naction = "offload"\n')
    (folder / "linestamp.toml").write_text('rules = "rules.toml"\nstate = "live"\narchive = "bucket"\n')
    before = set(folder.iterdir())
    assert answer("replay", "app.log", cwd=folder)["outcomes"]["offloaded"] == 20_000
    assert set(folder.iterdir()) == before
    linestamp("replay", "app.log", "--state", "trial", cwd=folder)
    assert set(folder.iterdir()) - before == {folder / "trial"}


def test_compacted_output_expands_to_the_input(folder):
    (folder / "rules.toml").write_text('[[rule]]\npattern = "*"\naction = "compact"\n')
    compacted = linestamp("replay", "app.log", "--rules", "rules.toml", "--out", "-", cwd=folder).stdout
    expanded = json_lines(linestamp("expand", stdin=compacted, cwd=folder).stdout)
    assert "".join(one["log"] + "\n" for one in expanded) == (folder / "app.log").read_text()


def test_a_pipe_on_one_core_samples_as_a_file_on_all(folder):
    (folder / "rules.toml").write_text('[[rule]]\npattern = "*"\naction = "sample"\nrate = 0.1\n')
    arguments = ["replay", "--rules", "rules.toml", "--out", "-", "--service", "app"]
    piped = subprocess.check_output(
        [LINESTAMP, *arguments],
        input=(folder / "app.log").read_bytes(),
        cwd=folder,
        preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}),
    )
    assert piped.decode() == linestamp(*arguments, "app.log", cwd=folder).stdout
    assert 1800 < piped.count(b"\n") < 2200


def test_an_input_is_never_overwritten(folder):
    assert "is an input too" in linestamp("replay", ".", "--out", "app.log", cwd=folder, check=False).stderr
    assert (folder / "app.log").stat().st_size


def test_log_text_stays_text_on_the_terminal_and_the_page(folder):
    table = linestamp("replay", "app.log", "--report", "report.html", cwd=folder).stdout
    assert "[bold]" in table
    assert not {"\x1b", "\x07"} & set(table)

    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed((folder / "report.html").read_text())
    assert [tag for tag, _ in tags].count("script") == 1
    assert not [one for _, one in tags if "src" in one or not one.get("href", "#").startswith("#")]
    assert HOSTILE in texts
    assert any(text.startswith("[[rule]]") for text in texts)


def test_stamp_gives_one_object_for_each_line_in_order():
    time = "2027-01-02T03:04:05Z"
    lines = [
        "ERROR could not reach the payment gateway",
        "\tat shop.Gateway.connect(Gateway.java:41)",
        "",
        f"{time} stdout P order 7 ",
        f"{time} stderr F disk quota exceeded",
        f"{time} stdout F paid in full",
        '{"msg": "order 9 paid in full"}',
    ]
    stamps = json_lines(linestamp("stamp", stdin="\r\n".join(lines)).stdout)
    assert [one["log"] for one in stamps] == lines
    assert list(stamps[0]) == ["log", "pattern_hash", "pattern", "covered"]
    names = [(one["pattern_hash"], one["pattern"]) for one in stamps]
    assert names[0] == names[1]
    assert names[3] == names[5] == names[6] != names[4]


@pytest.mark.parametrize("command", ["stamp", "replay"])
def test_ctrl_c_ends_it_quietly(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([LINESTAMP, command], **pipes) as process:
        # Either wait ends only once the command is reading.
        process.stdin.write(b"order 7 paid\n" * (1 if command == "stamp" else 100_000))
        process.stdin.flush()
        assert command == "replay" or b"order 7 paid" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert not process.stderr.read().strip()


def test_a_closed_pipe_ends_it_quietly(folder):
    done = subprocess.run(f"{LINESTAMP} stamp app.log | head -1", shell=True, cwd=folder, capture_output=True)
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")
