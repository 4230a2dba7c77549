import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw, msgpack

from linestamp import limits
from linestamp.search.evaluator import Search
from linestamp.search.syntax import SearchError
from linestamp_symbols.identity import hash_text

KEYS = ("log", "message", "msg")
RECORD = {
    "log": 'GET /cart?a=1&b=2 from 10.0.0.12 user=ada, note="two words" (took=5.0) tier=silver '
    '{"json_id": "j-7","n":3}',
    "tier": "gold",
    "zone": "b",
    "code": 503,
    "ratio": 2.0,
    "ok": False,
    "none": None,
    "tags": ["x", ["y"], {"name": "z"}],
    "kubernetes": {"labels": {"app.kubernetes.io/name": "shop"}},
    "service": "from-the-record",
    "odd key": "é😀",
    "binary": b"caf\xe9",
}


def matches(expression, record=RECORD):
    return Search(expression, KEYS).test(msgpack.encode(record), pattern_hash=77, service=b"cart", severity=4)


@pytest.mark.parametrize(
    "expression",
    [
        'tier == "gold" && (zone == "b" || absent == "x")',
        'absent == "x" && zone == "a" || tier == "gold"',
        'absent != "x"',
        '!!(zone == "b")',
        "zone\r\n==\t'b'",
        'includes(text, "0.0.1")',
        'word(text, "10.0.0.12")',
        'word(text, "/cart")',
        'user == "ada" && note == "two words" && took == 5 && took == "5.0" && a == 1 && b == 2',
        'json_id == "j-7" && n == 3',
        'code == 503 && code == "503" && code == 503.0 && includes(code, "50") && ratio == 2',
        "ok == false && none == null",
        'tags == "x" && tags == "y" && tags.name == "z"',
        'kubernetes.labels.app.kubernetes.io/name == "shop"',
        'service == "cart" && record.service == "from-the-record"',
        'severity_level == "WARN" && severity_level == "warning"',
        f'pattern_hash == "{hash_text(77)}" && tenx_hash == "{hash_text(77)}"',
        r'`odd key` == "é😀" && `odd key` == "\u00e9\ud83d\ude00"',
        r'binary == "caf\xe9"',
    ],
)
def test_matches(expression):
    assert matches(expression)
    assert not matches(f"!({expression})")


@pytest.mark.parametrize(
    "expression",
    [
        'word(text, "10.0.0.1")',
        'word(text, "art")',
        'includes(text, "get")',
        'tier == "silver"',  # a record field hides a pair
        'ser == "ada"',
        'user == "ad"',
        'tags == "z"',
        'includes(kubernetes, "shop")',
        'includes(absent, "")',
        'includes(text, "gold")',
    ],
)
def test_does_not_match(expression):
    assert not matches(expression)


def test_text_is_the_first_message_key_that_holds_a_string():
    assert matches('text == "b"', {"msg": "c", "log": 1, "message": "b"})


def test_with_no_message_text_is_each_value():
    assert matches('word(text, "refused")', {"error": {"cause": "connection refused"}})
    assert matches('user == "ada"', {"MESSAGE": "login user=ada"})


@pytest.mark.parametrize(
    ("expression", "column", "problem"),
    [
        ('zone = "b"', 6, "write =="),
        ('a == "b" AND c == "d"', 10, "write &&"),
        ('a == "b', 6, "never closed"),
        ("a == b", 6, "needs quotes"),
        ("a == \u201cb\u201d", 6, "straight quotes"),
        ('(a == "b"', 10, "expected ')'"),
        ('a == "b" &&', 12, "a field"),
        ("timeout", 8, "includes(text"),
        ('contains(text, "x")', 1, "unknown function"),
        ('severity_level == "loud"', 19, "one of"),
        (r'includes(text, "C:\dir")', 19, "backslash"),
        ("code >= 500", 6, "filters"),
        ("", 1, "a field"),
        ("(" * 5000 + 'a == "b"' + ")" * 5000, limits.SEARCH_DEPTH + 1, "nested"),
        ('a == "' + "b" * limits.SEARCH_CHARS + '"', limits.SEARCH_CHARS + 1, "longer"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_errors_point_at_the_place(expression, column, problem):
    with pytest.raises(SearchError) as caught:
        Search(expression, KEYS)
    first, excerpt, pointer = str(caught.value).split("\n")
    assert f"column {column}:" in first
    assert problem in first
    assert excerpt[len(pointer) - 1 : len(pointer)] == expression[column - 1 : column]


def test_long_lists_and_runs_of_negations_work():
    assert matches(" || ".join(f"code == {number}" for number in range(3000)))
    assert not matches("!" * 20_001 + 'zone == "b"')


@given(
    st.lists(st.sampled_from([*"()!,\"'`\\ ax1.-\ud800", "==", "!=", "&&", "||", "word", "\\u", "text"])).map(
        "".join
    )
)
def test_any_text_compiles_or_is_refused(expression):
    try:
        assert matches(expression) in (True, False)
    except SearchError as error:
        assert 0 <= error.position <= len(expression)


@given(st.binary(max_size=60))
def test_a_test_and_its_negation_disagree_on_any_bytes(record):
    expression = 'a.b == "1" || includes(text, "x")'
    assert Search(expression, KEYS).test(record) != Search(f"!({expression})", KEYS).test(record)


def test_hostile_records_are_searched_in_linear_time():
    started = time.process_time()
    for unit in ("k=", 'k="', "k", "k,", '"k":', "k={"):
        assert not matches('k == "zz" || word(text, "kk k")', {"log": "k=" + unit * 300_000})
    assert not matches('a == "x"', {"a": Raw(b"\x91" * 1_000_000 + b"\x01")})
    assert time.process_time() - started < 20  # quadratic would take many minutes
