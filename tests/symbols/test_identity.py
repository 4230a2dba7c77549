import pytest
from hypothesis import given
from hypothesis import strategies as st
from xxhash import xxh3_64_intdigest

from linestamp_symbols.assign import make_library
from linestamp_symbols.identity import IDENTITY_EPOCH, hash_text, hash_value, is_hash, statement_hash
from linestamp_symbols.model import Level
from tests.support.sites import site

# A change to any of these renames users' patterns: raise IDENTITY_EPOCH with it.
GOLDEN = [
    ("", "shop.cart", "add", "added {} to cart {}", 0, "EBJepeIBGOz"),
    ("", "shop.cart", "add", "added {} to cart {}", 1, "HjeEWRpZrg0"),
    ("cart", "shop.cart", "add", "added {} to cart {}", 0, "Ei12tdtOuSG"),
    ("", "org.shop.Cart$Line", "<init>", "{} left | {} sold out", 0, "5aMoC6dq2uc"),
    ("", "main", "", "größe {} ✓", 0, "HZyT2aZqPqb"),
]


@pytest.mark.parametrize(("name", "scope", "function", "text", "rank", "expected"), GOLDEN)
def test_golden_statement_hashes(name, scope, function, text, rank, expected):
    assert IDENTITY_EPOCH == 1
    assert statement_hash(name, site(text, scope, function), rank) == expected


def test_the_documented_bytes_give_the_hash():
    documented = b"cart\xffshop.cart\xffadd\xffadded \xfd to cart \xfd\xff0"
    assert hash_text(xxh3_64_intdigest(documented)) == "Ei12tdtOuSG"


@given(st.integers(0, 2**64 - 1))
def test_hash_text_round_trips(value):
    assert hash_value(hash_text(value)) == value


@pytest.mark.parametrize("text", ["", "short", "LygHa16AHYG", "zzzzzzzzzzz", "0000000000-", "00000000000\n"])
def test_what_is_not_a_hash_is_refused(text):
    assert not is_hash(text)
    with pytest.raises(ValueError, match="not a pattern hash"):
        hash_value(text)


def test_line_level_file_logger_and_branch_order_leave_the_hash_alone():
    one = site("a {} | b {}")
    other = site("b {} | a {}", line=90, level=Level.ERROR, file="other.py", logger="audit")
    assert statement_hash("", one, 0) == statement_hash("", other, 0)


def test_fields_cannot_imitate_each_other():
    assert statement_hash("", site("x", "a", "bc"), 0) != statement_hash("", site("x", "ab", "c"), 0)


SITES = [site("retrying", line=line, function=function) for function in "fg" for line in (3, 8, 20)]


@given(st.permutations(SITES))
def test_twins_get_hashes_and_labels_of_their_own_in_any_scan_order(sites):
    statements = make_library(sites).statements
    assert statements == make_library(SITES).statements
    assert len({each.pattern_hash for each in statements}) == len({each.pattern for each in statements}) == 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GetCartAsync called", "cart_ValkeyCartStore_GetCartAsync_called"),
        ('can\'t read "{}":\n{}', "cart_ValkeyCartStore_cant_read"),
        ("注文 {}", "cart_ValkeyCartStore_Get"),
        ("x" * 500, "cart_ValkeyCartStore_" + "x" * 39),
    ],
)
def test_labels(text, expected):
    (statement,) = make_library([site(text, "cart.store.ValkeyCartStore", "Get")], "cart").statements
    assert statement.pattern == expected
