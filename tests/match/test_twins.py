"""Statements with the same text."""

from itertools import permutations

import pytest

from linestamp_symbols.model import Level
from tests.support.statements import stamper_of, statement

TEXT = "Could not reach the database"
TWINS = {
    "first": statement(TEXT, scope="shop.cart.store", function="load", line=10),
    "later": statement(TEXT, scope="shop.cart.store", function="Store.save", line=50, born=1),
    "namesake": statement(TEXT, scope="shop.checkout.store", function="load", born=1),
    "warning": statement(TEXT, scope="shop.mail", level=Level.WARN, born=1),
    "named": statement(TEXT, scope="search", name="finder", born=1),
}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"caller": "cart/store.py:51"}, "later"),
        ({"caller": "/app/shop/checkout/store.py:10"}, "namesake"),
        ({"logger": "shop.checkout.store"}, "namesake"),
        ({"logger": "shop.cart.store", "function": "save"}, "later"),
        ({"level": "warning"}, "warning"),
        ({"service": "finder"}, "named"),
        ({"service": "checkout"}, "namesake"),
        ({"logger": "shop.mail", "caller": "cart/store.py:10", "service": "finder"}, "first"),
    ],
)
def test_evidence_picks_one(fields, expected):
    stamp = stamper_of(*TWINS.values()).stamp({"msg": TEXT, **fields})
    assert (stamp.statement, stamp.candidates) == (TWINS[expected], ())


def test_evidence_narrows_the_candidates():
    stamp = stamper_of(*TWINS.values()).stamp({"msg": TEXT, "logger": "shop.cart.store"})
    assert stamp.candidates == (TWINS["first"].pattern_hash, TWINS["later"].pattern_hash)


def test_with_no_evidence_live_then_oldest_then_lowest_hash_in_any_order():
    oldest = [statement(TEXT, line=line, born=1) for line in (1, 5)]
    others = [statement(TEXT, line=9, retired=True), statement(TEXT, line=13, born=2)]
    for library in permutations(oldest + others):
        stamp = stamper_of(*library).stamp(TEXT)
        assert stamp.pattern_hash == min(each.pattern_hash for each in oldest)
        assert set(stamp.candidates) == {each.pattern_hash for each in library}


def test_unresolved_twins_have_the_highest_severity():
    assert stamper_of(*TWINS.values()).stamp(TEXT).severity == "WARN"


def test_two_wordings_of_one_statement_are_no_twins():
    assert (
        stamper_of(statement("Saved the whole cart {}", "Saved the whole cart {d}"))
        .stamp("Saved the whole cart 7")
        .candidates
        == ()
    )


def test_an_inner_class_is_told_from_its_outer_one_only_where_the_line_names_it():
    outer, inner = (statement(TEXT, scope=scope, file="a/Pool.java") for scope in ("a.Pool", "a.Pool$Worker"))
    stamper = stamper_of(outer, inner)
    assert stamper.stamp({"msg": TEXT, "logger": "a.Pool$Worker"}).statement == inner
    assert len(stamper.stamp({"msg": TEXT, "logger": "a.Pool"}).candidates) == 2


def test_explain_names_all_of_very_many():
    library = [statement(TEXT, line=3 * number) for number in range(100)]
    assert len(stamper_of(*library).explain(TEXT).candidates) == 100
