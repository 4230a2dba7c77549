import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linestamp_symbols.source import limits
from linestamp_symbols.source.extract import link
from tests.support.extraction import describe, fits, scans_of, sites_of

SOURCE = 'def add():\n    log.info("""Café is\nopen""")\n    log.info("Till \\\nis shut")\n'


@pytest.mark.parametrize(
    "saved",
    [SOURCE.encode("utf-8-sig"), SOURCE.replace("\n", "\r\n").encode(), SOURCE.replace("\n", "\r").encode()],
)
def test_bom_and_line_ends_change_nothing(saved):
    assert sites_of({"a.py": saved}) == sites_of({"a.py": SOURCE}) != []


def test_a_latin_1_letter_is_a_hole():
    first, second = sites_of({"a.py": SOURCE.encode("latin-1")})
    assert fits(first, "Café is")
    assert describe(second) == "INFO Till is shut"


def test_utf_16_is_named():
    [scan] = scans_of({"a.py": SOURCE.encode("utf-16")})
    assert "not UTF-8" in scan.problem


def test_a_file_past_the_size_limit_is_named(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    [scan] = scans_of({"a.py": SOURCE})
    assert "larger than" in scan.problem


def test_a_broken_file_is_named_and_keeps_its_sound_parts():
    source = """class Cart {
        void add() { LOG.info("Before"); }
        void broken() { int = ; @ }
        void pay() { LOG.info("After"); }
    }"""
    [scan] = scans_of({"Cart.java": source})
    assert scan.problem == "syntax error at line 3"
    assert [(site.function, describe(site)) for site in link([scan])] == [
        ("add", "INFO Before"),
        ("pay", "INFO After"),
    ]


@pytest.mark.parametrize(
    "before_and_after",
    [
        ("if (a) {" * 3000, "}" * 3000),
        ("f(() => " * 3000, ")" * 3000),
        ("if (a) {} else " * 3000, ""),
        ("function f() {" * 1000, "}" * 1000),
        ("let s = 'ab';" + "s = s + s;" * 300 + "f(s);", ""),
        ("let s = 'ab';" + "if (a) s += 'x' + b; else s = `${b} ${s}`;" * 500 + "f(s);", ""),
        ("let s = 'ab';" + "s = format(s, s, [s]);" * 500 + "f(s);", ""),
        ("f('a'" + " + b + 'c'" * 2000 + ");", ""),
        ("a" + ".b('c d')" * 3000 + ";", ""),
        ("".join(f"var v{n}='t {n}';if(v{n})v{n}+=x;" for n in range(2000)), ""),
    ],
    ids=lambda pair: pair[0][:24],
)
def test_deep_and_long_code_loses_no_statement(before_and_after):
    before, after = before_and_after
    scans = pickle.loads(pickle.dumps(scans_of({"a.js": f"{before}console.log('Still here'){after}"})))
    assert [describe(site) for site in link(scans)] == ["Still here"]


def test_choices_do_not_multiply_without_end():
    choices = " + ".join(f'(c{n} ? " yes" : " no")' for n in range(40))
    [site] = sites_of({"a.js": f'console.log("Flags:" + {choices})'})
    assert len(site.wordings) <= limits.MAX_WORDINGS
    assert fits(site, "Flags:" + " yes no" * 20)


WORDS = r"""
    log info logger.info( printf( format( msg , . ; : = += + % << ? ( ) { } [ ] " ' ` \ $ # ! & * ... =>
    if else for def fn func class end return #define <?php <<~A <<<A "%s" "a{}b" "%(a)s" "${a}" f" é
"""
TOKENS = [*WORDS.split(), " ", "\n", "\0"]
EXTENSIONS = ["c", "cc", "cs", "go", "java", "js", "kt", "php", "py", "rb", "rs", "scala", "ts"]


@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=40))
def test_any_text_gives_sound_sites(extension, tokens):
    for site in sites_of({f"a.{extension}": "".join(tokens).encode()}):
        assert 1 <= site.line <= site.end_line
        assert all(len(wording.fragments) == len(wording.holes) + 1 for wording in site.wordings)
