"""`symbols build`, `diff` and `show`, as a user runs them."""

import json

import pytest

from linestamp_symbols.library import load
from tests.support.programs import linestamp
from tests.support.sites import texts, write_tree

FIRST = """
    import logging
    def warm(n):
        logging.info("cache warmed with %d entries", n)
        logging.debug("heartbeat \\x1b]0;title")
    def pay(order):
        logging.info("order %s paid in full", order)
"""
SECOND = """
    import logging
    def warm(n):
        logging.info("cache was warmed with %d entries", n)
    def settle(order):
        logging.info("order %s paid in full", order)
        audit(order, "invoice queued")
"""


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    write_tree(
        folder, {"v1/cart.py": FIRST, "v1/test_cart.py": "", "v1/bad.py": "def (:", "v2/cart.py": SECOND}
    )
    linestamp("symbols", "build", "v1", "--out", "v1.lib", "--name", "shop", cwd=folder)
    later = ("symbols", "build", "v2", "--name", "shop", "--wrapper", "audit:2:info")
    linestamp(*later, "--out", "v2.lib", "--previous", "v1.lib", cwd=folder)
    linestamp(*later, "--out", "fresh.lib", cwd=folder)
    hashes = {texts(each).split()[0]: each.pattern_hash for each in load(folder / "v1.lib").statements}
    rules = "".join(
        f'[[rule]]\npattern = "{hashes[word]}"\naction = "drop"\n' for word in ("cache", "heartbeat")
    )
    write_tree(folder, {"rules.toml": rules})
    return folder, hashes


def test_build_sums_up_and_is_the_same_in_any_process(releases):
    folder, _ = releases
    arguments = ("symbols", "build", folder / "v1", "--out", folder / "again.lib", "--name", "shop")
    done = linestamp(*arguments, env={"PYTHONHASHSEED": "7"})
    assert "3 statements" in done.stdout
    assert "tests: 1 (test_cart.py)" in done.stdout
    assert "bad.py: syntax error at line 1" in done.stderr
    assert (folder / "again.lib").read_bytes() == (folder / "v1.lib").read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--out", "x.lib", "--strict"], "bad.py: syntax error"),
        (["--out", "x.lib", "--previous", "rules.toml"], "rules.toml is not a linestamp library"),
        (["--out", "v2/cart.py"], "v2/cart.py is not a library"),
    ],
)
def test_a_failed_build_names_the_cause_and_writes_nothing(releases, flags, cause):
    folder, _ = releases
    done = linestamp("symbols", "build", "v1", *flags, cwd=folder, check=False)
    assert (done.returncode, cause in done.stderr) == (1, True)
    assert not (folder / "x.lib").exists()
    assert "invoice queued" in (folder / "v2/cart.py").read_text()


def test_diff_lists_changes_and_orphaned_rules(releases):
    folder, hashes = releases
    done = linestamp(
        "symbols", "diff", "v1.lib", "v2.lib", "--rules", "rules.toml", "--check", cwd=folder, check=False
    )
    assert done.returncode == 1
    assert "1 added, 1 removed, 1 reworded, 1 moved" in done.stdout
    assert f"Orphaned rules: 1\n  rule 2 (drop {hashes['heartbeat']})" in done.stdout
    assert "\x1b" not in done.stdout


def test_diff_says_what_a_build_without_previous_loses(releases):
    folder, hashes = releases
    done = linestamp("symbols", "diff", "v1.lib", "fresh.lib", "--rules", "rules.toml", "--json", cwd=folder)
    envelope = json.loads(done.stdout)
    (reworded,) = envelope["data"]["reworded"]
    assert [(each["pattern_hash"], each["successor"]) for each in envelope["data"]["orphaned_rules"]] == [
        (hashes["cache"], reworded["pattern_hash"]),
        (hashes["heartbeat"], None),
    ]
    assert "--previous" in envelope["warnings"][0]


def test_show_finds_by_hash_text_and_place(releases):
    folder, hashes = releases

    def show(*arguments):
        data = json.loads(linestamp("symbols", "show", *arguments, "--json", cwd=folder).stdout)["data"]
        return [(each["texts"][0], each["retired"]) for each in data["statements"]]

    wordings = [("cache was warmed with {} entries", False), ("cache warmed with {} entries", True)]
    assert show("v2.lib", hashes["cache"]) == show("Warmed entries", "--library", "v2.lib") == wordings
    assert show("v2.lib", "cart.py:6") == [("order {} paid in full", False)]
    assert show("v2.lib", "nothing like it") == []


def test_old_and_new_pods_get_one_hash(releases):
    folder, hashes = releases
    lines = "INFO:root:cache warmed with 5 entries\nINFO:root:cache was warmed with 7 entries\n"
    stamps = linestamp("stamp", "--library", "v2.lib", stdin=lines, cwd=folder).stdout.splitlines()
    assert [json.loads(each)["pattern_hash"] for each in stamps] == [hashes["cache"]] * 2
