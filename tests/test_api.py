import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from linestamp import LinestampError, Stamper
from linestamp_symbols.library import Library, save
from linestamp_symbols.model import Level
from tests.support.statements import statement

ADDED = statement("Added {d} items to cart {}")
FAILED = statement("Could not charge the card", level=Level.ERROR)
LINE = "2026-03-01T10:15:02.114Z INFO shop.cart - Added 2 items to cart c81"


@pytest.fixture
def stamper(tmp_path):
    save(Library((ADDED, FAILED)), tmp_path / "app.lib")
    return Stamper(str(tmp_path / "app.lib"))


def test_a_covered_line(stamper):
    stamp = stamper.stamp(LINE, service="cart")
    assert (stamp.pattern_hash, stamp.pattern, stamp.covered) == (ADDED.pattern_hash, ADDED.pattern, True)
    assert (stamp.severity, stamp.service) == ("INFO", "cart")
    assert stamp.time == datetime(2026, 3, 1, 10, 15, 2, 114000, UTC)
    assert (stamp.template, stamp.variables) == ("Added {} items to cart {}", ("2", "c81"))
    assert stamp.statement == stamper.statement(stamp.pattern_hash) == ADDED


def test_an_uncovered_line_has_the_same_hash_with_any_library(stamper):
    stamp = stamper.stamp("refund 81 approved")
    assert (stamp.covered, stamp.statement, stamp.time) == (False, None, None)
    assert (stamp.template, stamp.variables) == ("refund {} approved", ("81",))
    assert stamp.pattern_hash == Stamper().stamp("refund 82 approved").pattern_hash
    assert stamper.statement(stamp.pattern_hash) is None


@pytest.mark.parametrize(
    "event", [LINE.encode(), "\ufeff" + LINE + "\r\n", LINE.encode() + b"\xe9", {"log": LINE, "at": object()}]
)
def test_text_bytes_and_records_agree(stamper, event):
    assert stamper.stamp(event).pattern_hash == ADDED.pattern_hash


def test_hashes_agree_with_stamps(stamper):
    lines = [LINE, "", "refund 81 approved", "Could not charge the card"]
    expected = [stamper.stamp(line).pattern_hash for line in lines]
    assert stamper.hashes("\n".join(lines).encode()) == expected
    assert stamper.hashes(("\ufeff" + "\r\n".join(lines) + "\r\n").encode()) == expected


def test_a_trace_follows_its_head(stamper):
    trace = ["Traceback (most recent call last):", '  File "a.py", line 1, in f', "    g()", "KeyError: 7"]
    stamps = list(stamper.stamp_all(["ERROR Could not charge the card", *trace, LINE]))
    assert [each.statement for each in stamps] == [FAILED] * 5 + [ADDED]
    assert [each.continuation for each in stamps] == [False, True, True, True, True, False]


def test_message_keys():
    assert (
        Stamper(message_keys=["text"]).stamp({"text": "refund 81 approved"}).template == "refund {} approved"
    )


def test_threads_share_a_stamper(stamper):
    texts = [
        f"Added {number} items to cart c\nrefund {number} approved\n".encode() * 500 for number in range(16)
    ]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(stamper.hashes, texts)) == [stamper.hashes(texts[0])] * 16


def test_errors(stamper, tmp_path):
    with pytest.raises(LinestampError, match=r"absent\.lib does not exist"):
        Stamper([tmp_path / "absent.lib"])
    with pytest.raises(TypeError, match="not int"):
        stamper.stamp(7)
    with pytest.raises(TypeError, match="use stamp"):
        stamper.stamp_all(LINE)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, linestamp; print([name for name in sys.modules if name.startswith('linestamp')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['linestamp']\n"
