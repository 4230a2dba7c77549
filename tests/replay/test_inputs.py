"""The same events give the same answer, in whatever form people keep them."""

import bz2
import gzip
import json
import lzma
import random
from compression import zstd

import pytest

from linestamp.errors import LinestampError
from linestamp.insight.resolve_batch import resolve_batch
from linestamp.replay.files import find_files
from linestamp.settings import Settings

MESSAGES = [f"order {n} shipped to depot {n % 3}" for n in range(30)] + ["disk quota exceeded"] * 4
STAMP = "2027-01-02T03:04:05.000000006Z"
LINES = [f"2027-01-02 03:04:05,678 INFO {message}" for message in MESSAGES]
PLAIN = "".join(line + "\n" for line in LINES).encode()


def joined(lines):
    return "\n".join(lines).encode()


FORMS = {
    "crlf": PLAIN.replace(b"\n", b"\r\n"),
    "bom": b"\xef\xbb\xbf" + PLAIN,
    "empty lines": b"\n" + PLAIN.replace(b"\n", b"\n \n"),
    "no last newline": PLAIN[:-1],
    "copytruncate hole": b"\0" * 600_000 + PLAIN,
    "crash hole": PLAIN.replace(b"\n", b"\n" + b"\0" * 5000, 1),
    "gzip members": gzip.compress(PLAIN[:100]) + gzip.compress(PLAIN[100:]),
    "zstd": zstd.compress(PLAIN),
    "bzip2": bz2.compress(PLAIN),
    "xz": lzma.compress(PLAIN),
    "json": joined(json.dumps({"time": STAMP, "level": "info", "msg": text}) for text in MESSAGES),
    "cri": joined(f"{STAMP} stdout F {line}" for line in LINES),
    "cri parts": joined(f"{STAMP} stdout P {line[:35]}\n{STAMP} stdout F {line[35:]}" for line in LINES),
    "docker": joined(json.dumps({"log": line + "\n", "stream": "stdout", "time": STAMP}) for line in LINES),
    "kubectl --timestamps": joined(f"{STAMP} {line}" for line in LINES),
    "kubectl --prefix": joined(f"[pod/shop-5d9c7b6f4-x2x9z/shop] {line}" for line in LINES),
    "syslog": joined(f"Jan  2 03:04:05 node7 shop[81]: {text}" for text in MESSAGES),
}


def resolve(tmp_path, content):
    (tmp_path / "app.log").write_bytes(content)
    return resolve_batch(Settings(), file=str(tmp_path / "app.log"))


def counts(envelope):
    return {one.pattern_hash: one.count for one in envelope.data.patterns}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_patterns(form, tmp_path):
    expected = counts(resolve(tmp_path, PLAIN))
    assert sorted(expected.values()) == [4, 30]
    answer = resolve(tmp_path, FORMS[form])
    assert counts(answer) == expected
    assert "-01-02T03:04:05" in answer.data.first_time


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN.decode().encode("utf-16"), "UTF-16"),
        (PLAIN.decode().encode("utf-16-le"), "UTF-16"),
        (PLAIN.decode().encode("utf-16-be"), "UTF-16"),
        (gzip.compress(PLAIN.decode().encode("utf-16")), "UTF-16"),
        (random.Random(1).randbytes(5000), "binary"),
        (b"%PDF-1.7\n", "PDF"),
        (json.dumps([{"msg": text} for text in MESSAGES]).encode(), "JSON array"),
        (json.dumps({"events": MESSAGES}, indent=2).encode(), "indented JSON"),
        (PLAIN.replace(b"\n", b"\r"), "CR alone"),
    ],
)
def test_what_is_no_log_is_refused_with_the_cause(content, cause, tmp_path):
    with pytest.raises(LinestampError, match=f"app.log .*{cause}"):
        resolve(tmp_path, content)


def test_stray_bytes_are_still_events(tmp_path):
    assert resolve(tmp_path, PLAIN + b"caf\xe9 order 7\n\xff\xfe\x00\n").data.events == len(LINES) + 2


def test_a_cut_gzip_gives_what_it_holds_and_says_so(tmp_path):
    answer = resolve(tmp_path, gzip.compress(PLAIN)[:-4])
    assert (answer.data.status, answer.data.events) == ("partial", len(LINES))
    assert "cut short" in answer.warnings[0]


def test_an_empty_file_is_an_honest_empty_answer(tmp_path):
    assert resolve(tmp_path, b"").data.status == "empty"


def test_a_folder_is_read_oldest_first_and_each_file_once(tmp_path):
    names = ["app.log.10.gz", "app.log.2.gz", "app.log.1", "app.log", "web-2026-12-31.log", "web.log"]
    for name in names:
        (tmp_path / name).write_bytes(PLAIN)
    found = find_files([tmp_path])
    assert [file.name for file in found] == [str(tmp_path / name) for name in names]
    assert {file.tag for file in found} == {"app", "web"}

    (tmp_path / "link.log").symlink_to("app.log")
    (tmp_path / "wtmp").write_bytes(b"\1\0\0\2" * 100)
    answer = resolve_batch(Settings(), file=str(tmp_path))
    assert answer.data.events == len(names) * len(LINES)
    assert "wtmp holds binary data" in answer.warnings[0]


def test_every_line_is_accounted_for_with_its_variables():
    data = resolve_batch(Settings(), lines=LINES, limit=1).data
    (shipped,) = data.patterns
    assert (data.events, shipped.count, data.unlisted.events) == (34, 30, 4)
    assert shipped.severity_mix == {"INFO": 30}
    assert [variable.distinct for variable in shipped.variables] == [30, 3]
    assert shipped.variables[1].top_values[0].count == 10
