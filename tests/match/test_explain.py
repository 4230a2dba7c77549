import json
import subprocess
import sys

import pytest

from linestamp_symbols.library import Library, save
from tests.support.statements import stamper_of, statement

STAMP = "2026-03-01 10:15:02,114"
SAVED = statement("Saved the cart of {} after {d} tries")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (f"{STAMP} ERROR Saved the cart of ann after 3 tries", "logs at INFO and the line is ERROR"),
        ("Saved the cart of ann after 3 attempts", "does not have 'tries'"),
        ("Saved the cart of ann after many tries", "prints a number"),
        ("Saved the cart of ann after 3 tries and left", "goes on after 'tries'"),
        ("She said Saved the cart of ann after 3 tries", "inside the message"),
    ],
)
def test_near_misses_say_why(line, reason):
    explanation = stamper_of(SAVED, "Nothing like the other one").explain(line)
    assert not explanation.covered
    [miss] = explanation.near_misses
    assert miss.pattern_hash == SAVED.pattern_hash
    assert reason in miss.reason


def test_every_candidate_has_a_verdict():
    library = {
        "chosen": SAVED,
        "twin": statement("Saved the cart of {} after {d} tries", line=20, born=1),
        "less_evidence": statement("Saved the cart of {} after {d} tries", scope="shop.mail"),
        "outranked": statement("Saved the cart of {}"),
        "too_short": statement("Saved {}", scope="mail.sender"),
    }
    explanation = stamper_of(*library.values()).explain(
        f"{STAMP} INFO shop.cart - Saved the cart of ann after 3 tries"
    )
    assert {each.verdict: each.pattern_hash for each in explanation.candidates} == {
        verdict: each.pattern_hash for verdict, each in library.items()
    }
    assert explanation.statement.evidence == ("logger", "level")
    assert explanation.header.logger == "shop.cart"


@pytest.fixture
def run(tmp_path):
    save(Library((SAVED,)), tmp_path / "app.lib")

    def run(*arguments, **options):
        command = [sys.executable, "-m", "linestamp", "explain", "--library", "app.lib", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return run


def test_the_command_names_the_place_and_keeps_text_as_text(run):
    result = run("Saved the cart of a\x07n after 3 tries")
    assert f"{SAVED.pattern_hash} {SAVED.pattern}: printed at shop/cart.py:10" in result.stdout
    assert "\x07" not in result.stdout


def test_the_command_gives_the_envelope(run):
    envelope = json.loads(run("-", "--json", input="\ufeffSaved the cart of ann after 3 tries\r\n").stdout)
    assert (envelope["tool"], envelope["data"]["status"]) == ("explain", "ok")
    assert envelope["data"]["statement"]["line"] == 10
    assert envelope["data"]["variables"] == ["ann", "3"]


def test_the_command_refuses_an_empty_line(run):
    result = run(" ")
    assert (result.returncode, result.stderr) == (1, "linestamp: The line is empty.\n")
