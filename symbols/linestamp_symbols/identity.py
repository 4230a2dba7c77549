"""How a statement gets its hash. Any change to the results raises IDENTITY_EPOCH."""

from collections.abc import Iterable

from xxhash import xxh3_64_intdigest

from linestamp_symbols.model import Site, Wording

IDENTITY_EPOCH = 1
HASH_LENGTH = 11

_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
# UTF-8 never holds these bytes, so no text can imitate a boundary.
_HOLE, _NEXT_WORDING, _NEXT_FIELD = b"\xfd", b"\xfe", b"\xff"

Text = tuple[tuple[str, ...], ...]


def hash_text(value: int) -> str:
    """The 11 base62 digits of a 64-bit hash, most significant first."""
    digits = []
    for _ in range(HASH_LENGTH):
        value, digit = divmod(value, 62)
        digits.append(_DIGITS[digit])
    return "".join(reversed(digits))


_LARGEST = hash_text(2**64 - 1)


def is_hash(text: str) -> bool:
    # The digits are in ASCII order, so texts compare as their values do.
    return len(text) == HASH_LENGTH and text.isascii() and text.isalnum() and text <= _LARGEST


def hash_value(text: str) -> int:
    """The inverse of `hash_text`. Raises ValueError for anything that it could not have written."""
    if not is_hash(text):
        raise ValueError(f"{text!r} is not a pattern hash ({HASH_LENGTH} base62 digits of a 64-bit number)")
    value = 0
    for digit in text:
        value = value * 62 + _DIGITS.index(digit)
    return value


def literal_text(wordings: Iterable[Wording]) -> Text:
    """The part of a statement's wordings that counts for identity.

    The kinds of holes and the order of branches are left out: source and bytecode disagree on both.
    """
    return tuple(sorted({wording.fragments for wording in wordings}))


def statement_hash(name: str, site: Site, rank: int) -> str:
    """`rank` counts the earlier statements with the same text in the same scope and function."""
    text = _NEXT_WORDING.join(
        _HOLE.join(fragment.encode() for fragment in fragments) for fragments in literal_text(site.wordings)
    )
    fields = (name.encode(), site.scope.encode(), site.function.encode(), text, b"%d" % rank)
    return hash_text(xxh3_64_intdigest(_NEXT_FIELD.join(fields)))
