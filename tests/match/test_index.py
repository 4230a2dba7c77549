"""The index may only change speed: it finds what a regular expression for each statement finds."""

import re

from hypothesis import given
from hypothesis import strategies as st

from linestamp_symbols.model import Level
from tests.support.statements import stamper_of, statement

WORDS = ["to", "the", "open", "file", "opened", "connection", "connecting", "größe", "a.b", "(x)", "n:"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)
fragment_lists = st.lists(phrases, min_size=1, max_size=4)
values = st.one_of(phrases, st.sampled_from(["", "7", "x" * 70]))


@st.composite
def cases(draw):
    library = draw(st.lists(fragment_lists, min_size=1, max_size=8))
    templates = {"Now " + draw(st.sampled_from(["{}", " {} ", "{} "])).join(parts) for parts in library}
    printed = draw(st.sampled_from(sorted(templates)))
    return templates, re.sub(r"\{\}", lambda _: draw(values), printed)


@given(cases())
def test_every_text_that_fits_is_found_and_no_other(case):
    templates, message = case
    library = [statement(template) for template in templates]
    # A line that names the caller is looked up in every way.
    record = {"msg": message, "logger": "shop.cart", "caller": "cart.py:999"}
    found = {each.template for each in stamper_of(*library).explain(record).candidates}
    expected = {
        each for each in templates if re.fullmatch(".*".join(map(re.escape, each.split("{}"))), message)
    }
    assert expected <= found
    # What is left over fits but for a bracketed suffix.
    assert all("(x)" in message for _ in found - expected)


@given(
    st.lists(st.text('ab {}d=["\x01\x02\n\té', max_size=90), max_size=6), st.binary(max_size=200), st.data()
)
def test_any_library_takes_any_line(templates, junk, data):
    stamper = stamper_of(*(statement(template, level=Level.UNKNOWN) for template in templates))
    line = data.draw(st.sampled_from([*templates, ""])).encode().replace(b"{}", junk)
    for event in (junk, line, {"msg": line.decode(errors="replace"), "caller": "cart.py:10"}):
        stamp = stamper.stamp(event)
        assert stamp.pattern_hash == stamper.explain(event).pattern_hash
        assert stamp.covered or stamp.pattern_hash == stamper_of().stamp(event).pattern_hash


def test_texts_past_the_limits_still_match():
    long, holey = "Very long text " * 400, "Counted these values: " + "{}, " * 100 + "end"
    stamper = stamper_of(long, holey)
    assert stamper.stamp(long).statement == statement(long)
    assert stamper.stamp(holey.replace("{}", "7")).statement == statement(holey)
