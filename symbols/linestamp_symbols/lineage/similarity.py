"""How alike two messages are in meaning, as far as their words can tell."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from linestamp_symbols.identity import Text

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\x00-\x7f]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s|ion|ions)$")
_DOUBLED = re.compile(r"(.)\1$")
_MAX_WORDS = 60


def _stem(word: str) -> str:
    return _DOUBLED.sub(r"\1", _ENDING.sub("", word.lower()))


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.split()))


_GRAMMAR = _stems(
    "a an and are as at be because been but by do does due during for from had has have in into is it its "
    "of on or s so t that the this to was were when while will with"
)
_ANY_MESSAGE = _stems(
    "can cannot caught could couldn error exception fail failure got no not occurred successfully throwable "
    "unable unexpected warning"
)
_NEGATIONS = _stems("not no never cannot t unable fail")  # `t` is what is left of `n't`
_SETBACKS = _NEGATIONS | _stems("error exception failure problem missing unknown invalid unsupported")
_AROUND_NEGATIONS = _GRAMMAR | _NEGATIONS | _stems("can could couldn did didn doesn don isn wasn won longer")
_OPPOSITES = [
    (_stems(one), _stems(other))
    for one, other in (
        ("start begin", "stop end finish shutdown done complete"),
        ("open", "close"),
        ("connect establish restore found", "disconnect lost"),
        ("add create insert", "remove delete destroy"),
        ("enable", "disable"),
        ("succeed success successful successfully ok", "fail failure unable"),
        ("accept approve allow grant", "reject decline deny refuse"),
        ("send sent", "receive"),
        ("read load", "write wrote save"),
        ("acquire lock", "release unlock"),
        ("attach mount register subscribe", "detach unmount unregister unsubscribe"),
        ("hit", "miss"),
        ("in login", "out logout"),
        ("up upload", "down download"),
        ("before", "after"),
        ("valid", "invalid"),
    )
]


def words_of(text: Text) -> frozenset[str]:
    found = _WORD.findall(" ".join(fragment for fragments in text for fragment in fragments))
    return frozenset(map(_stem, found[:_MAX_WORDS]))


def weight(words: frozenset[str]) -> float:
    """How much these words say: about one for each that is particular to a message."""
    return len(words) - 0.75 * len(words & _GRAMMAR) - 0.5 * len(words & _ANY_MESSAGE)


def is_vague(words: frozenset[str]) -> bool:
    """Whether they say no more than that something went wrong."""
    return words <= _GRAMMAR | _ANY_MESSAGE


def similarity(a: frozenset[str], b: frozenset[str]) -> float:
    """From 0 to 1. Adding detail to a message costs less than replacing its words."""
    if not a or not b:
        return 0.0
    only_a, only_b = a - b, b - a
    if _opposed(only_a, only_b) or _negates(a, b) or _negates(b, a):
        return 0.0
    shared = weight(a & b)
    if len(only_a) * len(only_b) <= 16:
        shared += weight(frozenset(x for x in only_a if any(_respelt(x, y) for y in only_b)))
    weight_a, weight_b = weight(a), weight(b)
    lighter = min(weight_a, weight_b)
    shared = min(shared, lighter)
    if shared < min(1.0, max(weight_a, weight_b)):
        return 0.0
    return shared / (weight_a + weight_b) + shared / lighter / 2


def _opposed(a: frozenset[str], b: frozenset[str]) -> bool:
    return any((a & one and b & other) or (b & one and a & other) for one, other in _OPPOSITES)


def _negates(a: frozenset[str], b: frozenset[str]) -> bool:
    """Whether `a` only says no to what `b` says."""
    return bool(a & _NEGATIONS) and not b & _SETBACKS and a ^ b <= _AROUND_NEGATIONS


@lru_cache(maxsize=1 << 14)
def _respelt(a: str, b: str) -> bool:
    if min(len(a), len(b)) < 4 or a[0] != b[0] or abs(len(a) - len(b)) > 2:
        return False
    return SequenceMatcher(None, a[:30], b[:30]).ratio() >= 0.8
