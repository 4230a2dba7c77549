"""Whether a piece of a query quotes a log message. In doubt it does: a wrong `clear` silences an alert."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

_WORD = re.compile(r"[^\W_]+")
_CLASS_OR_ESCAPE = re.compile(r"\\+[sSnrtb][+*?]?|\(\?[a-zA-Z:]+\)?")
# What stands for a value, or separates alternatives, in regular expressions and globs.
_WILDCARD = re.compile(
    r"\\+[dDwW][+*?]?|\.[*+]\??|\[\^?[^\]\s]{1,40}\][+*]|[*|%]|\$?\{\{?[\w .,]*\}\}?|\bOR\b|\bAND\b"
)
_QUERY_SYNTAX = re.compile(r"[=<>{]|\w\(|\w:\S|\s\|\s|^\s*[\w.-]+:\s|^\s*-\s")
_MESSAGE_FIELD = r"(?:message|msg|log|body|_raw|text|line|content|textPayload)"
_AFTER_FILTER = re.compile(
    rf"""(?:\|[=~]|\bor|\b(?:r?like|regex|contains|includes|search|logs|filter|where)\s*\(?(?:\w+,)?"""
    rf"""|\b{_MESSAGE_FIELD}(?:\.keyword)?[\\"']*\s*(?::|=~?|==)|index=\S+)\s*[\\"'`/]*$""",
    re.IGNORECASE,
)
_QUERY_KEY = re.compile(
    r"""(?:query|query_?string|search|filter_?pattern|(?<![\w{,])pattern|filter)[\\"']*\s*[:=>]\s*[\\"']*""",
    re.IGNORECASE,
)
_FIELD_TERM = re.compile(rf"(?<![\w.@-])(?!@?{_MESSAGE_FIELD}\b)[\w.@-]+\s?(?:!?=|:(?=\S))\s?\S*")
_FILLER = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "been",
        "by",
        "for",
        "from",
        "has",
        "have",
        "in",
        "into",
        "is",
        "it",
        "its",
        "no",
        "not",
        "of",
        "on",
        "or",
        "out",
        "the",
        "this",
        "to",
        "was",
        "were",
        "will",
        "with",
    ]
)
_QUERY_WORDS = frozenset(
    [
        "index",
        "source",
        "search",
        "stats",
        "count",
        "table",
        "where",
        "limit",
        "fields",
        "filter",
        "parse",
        "rename",
        "dedup",
        "timechart",
        "chart",
        "query",
        "false",
        "logs",
        "rollup",
        "last",
        "sort",
        "eval",
        "head",
        "rate",
        "message",
        "level",
        "status",
        "service",
    ]
)
_STEM = 5


class Verdict(Struct):
    refers: bool
    by: str
    matched: str


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=64)
def _phrases(piece: str) -> list[list[str]]:
    """The runs of literal words in a piece of a query."""
    runs = _WILDCARD.split(_CLASS_OR_ESCAPE.sub(" ", piece))
    return [words for run in runs if (words := _words(run))]


def _telling(words: Sequence[str]) -> int:
    return sum(word not in _FILLER and not word.isdecimal() and len(word) > 1 for word in words)


class Message:
    """A statement's literal fragments, with a value between each pair."""

    def __init__(self, fragments: Sequence[str]) -> None:
        self.fragments = [fragment.strip() for fragment in fragments if _telling(_words(fragment))]
        self._runs = [_words(fragment) for fragment in fragments]
        self._joined = [f" {' '.join(words)} " for words in self._runs]
        self.needles = {
            end
            for words in self._runs
            for word in words
            if _telling([word])
            for end in (word[:_STEM], word[-_STEM:])
        }
        tokens = (token for fragment in fragments for token in _WORD.findall(fragment))
        self._names = {
            token.lower()
            for token in tokens
            if len(token) >= 8 and re.search(r"[a-z][A-Z]|[A-Z]\d|^[A-Z]+$", token)
        }

    @property
    def search_terms(self) -> list[str]:
        """Literal text that any quotation of a telling part would hold, for tools that only have `grep`."""
        terms = []
        for fragment in self.fragments:
            words = [word for word in _WORD.finditer(fragment) if _telling([word[0].lower()])]
            terms += [fragment[first.start() : second.end()] for first, second in pairwise(words)]
            terms += [word[0] for word in words if len(words) == 1 or word[0].lower() in self._names]
        return [term for term in dict.fromkeys(terms) if term.isprintable() and len(term) >= _STEM]

    def judge(self, before: str, piece: str, after: str) -> Verdict | None:
        """`piece` lies between two quotes or line ends."""
        is_phrase = before[-1:] not in ("", "\n") and not _QUERY_SYNTAX.search(piece)
        is_key = re.match(r"""\\*["']\s*:""", after) is not None
        filtered = _AFTER_FILTER.search(before.rpartition("\n")[2]) is not None
        similar = None
        for words in _phrases(piece):
            text = " ".join(words)
            if name := next((word for word in words if word in self._names), None):
                return Verdict(True, "text", name)
            if self._holds(words) and not is_key and (_telling(words) > 1 or (filtered and _telling(words))):
                return Verdict(True, "text", text)
            for run, fits in self._shared_runs(words):
                if fits or not is_phrase:
                    return Verdict(True, "text", " ".join(run))
                similar = Verdict(False, "text", " ".join(run))
        if words := self._bare_terms(before, piece):
            return Verdict(True, "text", " ".join(words))
        return similar

    def _holds(self, words: list[str]) -> bool:
        """A filter is a substring test, so it may start or end inside a word."""
        text = " ".join(words)
        return any((text if len(text) >= _STEM else f" {text} ") in joined for joined in self._joined)

    def _shared_runs(self, words: list[str]) -> list[tuple[list[str], bool]]:
        """Telling runs of words in common, and whether the words around each could be values."""
        shared = []
        for place, own in enumerate(self._runs):
            for here, there in (
                (i, j) for i, word in enumerate(words) if word in own for j in range(len(own))
            ):
                if words[here] != own[there] or (here and there and words[here - 1] == own[there - 1]):
                    continue
                size = 1
                while (
                    here + size < len(words)
                    and words[here + size : here + size + 1] == own[there + size :][:1]
                ):
                    size += 1
                run, rest = words[here : here + size], words[here + size :]
                ends_open = there + size == len(own)
                fits = (not here or not there) and (not rest or ends_open)
                # One telling word is enough where a value and the next fragment follow, as in "user 7 left".
                onward = self._runs[place + 1][:1] if ends_open and place + 1 < len(self._runs) else []
                bridged = onward if fits and onward and onward[0] in rest[:4] else []
                if _telling(run + bridged) > 1:
                    shared.append((run + bridged, fits))
        return shared

    def _bare_terms(self, before: str, piece: str) -> list[str]:
        """Unquoted search terms, as in Splunk, Lucene or Datadog, if the message has all that they ask."""
        lead = before.rpartition("\n")[2]
        starts = [found.end() for found in _QUERY_KEY.finditer(lead + piece) if found.end() >= len(lead)]
        if re.search(r"""\blogs\([\\"]*$""", lead):
            starts = [len(lead)]
        regexes = re.findall(r"\blike\s*/([^/]+)/", piece)
        queries = [(lead + piece)[start:].partition("|")[0].partition("</")[0] for start in starts[:1]]
        for query in (*queries, *regexes):
            for alternative in re.split(r"\bOR\b|\?|\|", _FIELD_TERM.sub(" ", query)):
                words = [
                    word for word in _words(alternative) if word not in _QUERY_WORDS and _telling([word])
                ]
                if words and all(self._holds([word]) for word in words):
                    return words
        return []
