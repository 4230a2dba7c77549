"""What `--previous` carries over, and what it must not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp_symbols.assign import make_library
from linestamp_symbols.lineage.context import sketch_lines
from linestamp_symbols.lineage.diff import diff
from linestamp_symbols.model import Level
from tests.support.sites import site, texts


def near(code):
    return sketch_lines([code.encode(), b"log(x)", code[::-1].encode()], 2, 2)


HERE = near("if cache.is_cold and not stopping: entries = cache.fill(source)")
THERE = near("except GatewayTimeout as timeout: metrics.timeouts.increment()")
ELSEWHERE = near("for attempt in range(policy.retries): sleep(policy.delay)")


def live(library):
    return [each for each in library.statements if not each.retired]


def hashes(library):
    return [each.pattern_hash for each in live(library)]


def keeps_hash(old, new):
    first = make_library([old])
    return hashes(first) == hashes(make_library([new], previous=first))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cache warmed with {} entries", "warmed the cache with {} entries"),
        ("cache warmed with {} entries", "cache warmed with {} entries in {} ms"),
        ("Recieved reqest {}", "Received request {}"),
        ("Connecting to {}", "connecting to {}:{}"),
        ("order {} shipped", "order {} has been shipped to {}"),
        ("Failed to open journal {}", "Could not open journal {}"),
        ("session {} expired", "session {} expired | session {} was revoked"),
        ("{}", "{}: {}"),
    ],
)
def test_a_rewording_keeps_the_hash(old, new):
    assert keeps_hash(site(old, context=HERE), site(new, context=HERE, line=40))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("cache warmed with {} entries", "payment gateway rejected card {}"),
        ("Failed to connect to {}", "Failed to parse the config of {}"),
        ("Starting the order worker", "Stopping the order worker"),
        ("refund {} approved", "refund {} declined"),
        ("user {} logged in", "user {} logged out"),
        ("Feature {} enabled", "Feature {} not enabled"),
        ("Replica {} is in sync", "Replica {} isn't in sync"),
        ("Connection to broker established", "Connection to broker lost"),
        ("{}", "disk {} is full"),
    ],
)
def test_another_message_in_the_same_spot_gets_a_new_hash(old, new):
    assert not keeps_hash(site(old, context=HERE), site(new, context=HERE))


def test_a_routine_message_does_not_hand_its_hash_to_an_error():
    old = site("health check of {} took {} ms", context=HERE)
    assert not keeps_hash(
        old, site("health check of {} found corrupt pages", level=Level.ERROR, context=HERE)
    )
    assert keeps_hash(old, site("health check of {} took {} ms", level=Level.ERROR, context=HERE))


@pytest.mark.parametrize(
    "place", [{"function": "warm"}, {"scope": "store.cart"}, {"scope": "shop.cache", "function": "warm"}]
)
def test_a_move_keeps_the_hash(place):
    assert keeps_hash(site("cache warmed with {} entries"), site("cache warmed with {} entries", **place))


def test_a_common_text_in_unrelated_code_gets_a_new_hash():
    old = site("Unexpected exception", context=HERE)
    assert not keeps_hash(
        old, site("Unexpected exception", "billing.tax", "rate", context=THERE, file="tax.py")
    )


def test_short_texts_follow_their_class_through_a_rename():
    def release(scope):
        return [site("inventory snapshot written to {}", scope, "save"), site("done", scope, "close", 9)]

    first = make_library(release("shop.Stock"))
    assert hashes(make_library(release("shop.Inventory"), previous=first)) == hashes(first)


def test_two_equally_likely_successors_both_get_new_hashes():
    first = make_library([site("copied {} files")])
    split = [site("copied {} image files", line=1), site("copied {} video files", line=2)]
    assert not set(hashes(first)) & set(hashes(make_library(split, previous=first)))


def twins(*contexts):
    return [site("retrying", line=line, context=context) for line, context in enumerate(contexts)]


def test_twins_keep_their_hashes_when_one_is_inserted_removed_or_swapped():
    first = make_library(twins(HERE, THERE))
    a, b = hashes(first)
    added, *kept = hashes(make_library(twins(ELSEWHERE, HERE, THERE), previous=first))
    assert kept == [a, b]
    assert added not in (a, b)
    assert hashes(make_library(twins(THERE), previous=first)) == [b]
    assert hashes(make_library(twins(THERE, HERE), previous=first)) == [b, a]


def test_twins_that_are_all_reworded_keep_their_order():
    first = make_library(twins(HERE, HERE, HERE))
    reworded = [site("retrying now", line=line, context=each) for line, each in enumerate([b"", HERE, HERE])]
    assert hashes(make_library(reworded, previous=first))[1:] == hashes(first)[1:]


def test_a_thousand_twins_keep_their_hashes():
    contexts = [near(f"case a{n}: b{n} = c{n}(d{n})") for n in range(1000)]
    first = make_library(twins(*contexts))
    assert hashes(make_library(twins(HERE, *contexts), previous=first))[1:] == hashes(first)


def test_a_chain_keeps_every_wording_and_a_revert_restores_one():
    wordings = ["cache warmed", "cache warmed with {} entries", "cache warmed with {} entries in {} ms"]
    library = None
    for text in [*wordings, wordings[0]]:
        library = make_library([site(text)], previous=library)
    assert [(texts(each), each.retired) for each in library.statements] == [
        (wordings[0], False),
        (wordings[2], True),
        (wordings[1], True),
    ]
    assert len({(each.pattern_hash, each.pattern, each.born) for each in library.statements}) == 1
    assert library.generation == 3


def test_an_old_wording_that_returns_beside_its_successor_gets_a_new_hash():
    old, new = site("cache warmed", line=1), site("cache warmed with {} entries", line=2)
    second = make_library([new], previous=make_library([old]))
    returned, successor = hashes(make_library([old, new], previous=second))
    assert returned != successor == hashes(second)[0]


def test_forgotten_hashes_are_never_given_out_again():
    first = make_library([site("cache warmed")])
    second = make_library([site("paid {}")], previous=first)
    third = make_library([site("paid {}")], previous=second, forget_retired=True)
    assert [texts(each) for each in third.statements] == ["paid {}"]
    assert list(third.reserved) == hashes(first)
    assert hashes(make_library([site("cache warmed")], previous=third)) != hashes(first)


PHRASES = [
    "retrying",
    "cache warmed",
    "cache warmed with {} entries",
    "paid {}",
    "order {} paid in full",
    "{}",
]
RELEASES = st.lists(
    st.builds(
        site,
        st.sampled_from(PHRASES),
        st.sampled_from(["a.cart", "b.cart", "tax"]),
        st.sampled_from("fg"),
        st.integers(1, 4),
        context=st.sampled_from([HERE, THERE, b""]),
    ),
    max_size=8,
)


@given(st.lists(RELEASES, min_size=2, max_size=5))
def test_any_chain_of_releases_keeps_the_promises(releases):
    previous = make_library(releases[0])
    for sites in releases[1:]:
        library = make_library(sites, previous=previous)
        assert len(set(hashes(library))) == len(set(sites))
        wordings = {(each.pattern_hash, texts(each)) for each in library.statements}
        assert {(each.pattern_hash, texts(each)) for each in previous.statements} <= wordings
        labels = {(each.pattern_hash, each.pattern) for each in library.statements}
        assert len(labels) == len(dict(labels)) == len({label for _, label in labels})
        assert make_library(sites, previous=library) == library
        previous = library


@pytest.mark.parametrize("chained", [True, False])
def test_diff_names_each_kind_of_change(chained):
    same = site("connected to the broker")
    old = make_library(
        [
            same,
            site("cache warmed with {} entries"),
            site("invoice {} sent by mail"),
            site("tick"),
            site("pong"),
        ]
    )
    sites = [
        same,
        site("cache was warmed with {} entries"),
        site("invoice {} sent by mail", function="send"),
        site("tick", level=Level.DEBUG),
        site("disk {} is full"),
    ]
    changes = diff(old, make_library(sites, previous=old if chained else None))
    assert {texts(each.new or each.old): (each.verdict, each.lost_hash) for each in changes} == {
        "connected to the broker": ("unchanged", False),
        "cache was warmed with {} entries": ("reworded", not chained),
        "invoice {} sent by mail": ("moved", not chained),
        "tick": ("level_changed", False),
        "disk {} is full": ("added", False),
        "pong": ("removed", False),
    }
