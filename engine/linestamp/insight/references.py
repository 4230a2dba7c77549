"""Finds where dashboards and alerts refer to patterns.

Every format is read as text and cut at its quotes, because queries nest in JSON, YAML, HCL and XML alike.
"""

import html
import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import ahocorasick
from msgspec import Struct

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.quotation import Message, Verdict
from linestamp_symbols.model import Statement

_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".ico", ".webp", ".pdf", ".woff", ".woff2", ".pyc", ".swp"}
_SKIPPED_NAMES = {".git", ".hg", ".terraform", "node_modules", ".DS_Store", ".linestamp"}
_BOUNDARY = re.compile(r"""\\*["`]|(?<!\w)'|'(?!\w)|\n""")
_UNICODE_ESCAPE = re.compile(r"\\+u(?!000a|d[89a-f])([0-9a-f]{4})", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:quot|apos|amp|lt|gt|#34|#39);")
_CONTEXT = 80


class Target(Struct):
    pattern_hash: str
    labels: list[str]
    messages: list[Message]

    @classmethod
    def of(cls, pattern_hash: str, labels: list[str], statements: Sequence[Statement]) -> Target:
        wordings = dict.fromkeys(wording.fragments for one in statements for wording in one.site.wordings)
        return cls(pattern_hash, labels, [Message(fragments) for fragments in wordings])


class Reference(Struct):
    pattern_hash: str
    file: str
    line: int
    by: str
    """`hash`, `label` or `text`."""
    matched: str
    excerpt: str


class Scan(Struct):
    files: int = 0
    references: list[Reference] = []
    similar: list[Reference] = []
    """Phrases that share words with a message but would not match it."""
    unread: list[str] = []


def scan(paths: Sequence[Path], targets: Sequence[Target]) -> Scan:
    by_needle: dict[str, list[int]] = {}
    for index, target in enumerate(targets):
        names = [name.lower() for name in (target.pattern_hash, *target.labels) if name]
        for needle in {*names, *(needle for message in target.messages for needle in message.needles)}:
            by_needle.setdefault(needle, []).append(index)
    automaton = ahocorasick.Automaton()
    for needle in by_needle:
        automaton.add_word(needle, needle)
    automaton.make_automaton()
    result = Scan()
    for path, text in _texts(paths, result):
        # Lower-casing must keep offsets, and only this letter's grows.
        hits = list(automaton.iter(text.replace("İ", "I").lower())) if by_needle else []
        if hits:
            _examine(path, text, [(end, by_needle[needle]) for end, needle in hits], targets, result)
    return result


def _examine(
    path: Path, text: str, hits: list[tuple[int, list[int]]], targets: Sequence[Target], result: Scan
) -> None:
    cuts = [(0, 0), *(found.span() for found in _BOUNDARY.finditer(text)), (len(text), len(text))]
    starts = [end for _, end in cuts]
    suspects: dict[int, set[int]] = {}
    for offset, indexes in hits:
        suspects.setdefault(bisect_right(starts, offset) - 1, set()).update(indexes)
    line, counted, reported = 1, 0, set()
    for piece, chosen in suspects.items():
        start, end = starts[piece], cuts[piece + 1][0]
        line, counted = line + text.count("\n", counted, start), start
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        for index in sorted(chosen):
            verdict = _judge(targets[index], before, text[start:end], after)
            if verdict and (key := (index, line, verdict.refers, verdict.matched)) not in reported:
                reported.add(key)
                excerpt = before.rpartition("\n")[2] + text[start:end] + after.partition("\n")[0]
                reference = Reference(
                    targets[index].pattern_hash,
                    str(path),
                    line,
                    verdict.by,
                    verdict.matched,
                    excerpt.strip()[:240],
                )
                (result.references if verdict.refers else result.similar).append(reference)


def _judge(target: Target, before: str, piece: str, after: str) -> Verdict | None:
    if target.pattern_hash in piece:
        return Verdict(True, "hash", target.pattern_hash)
    for label in target.labels:
        # A label of one plain word is also just a word.
        telling = "_" in label or re.search(r"pattern\W{1,6}$", before)
        if label and telling and label in piece and re.search(rf"(?<!\w){re.escape(label)}(?!\w)", piece):
            return Verdict(True, "label", label)
    verdicts = [verdict for message in target.messages if (verdict := message.judge(before, piece, after))]
    return max(verdicts, key=lambda verdict: verdict.refers, default=None)


def _texts(paths: Sequence[Path], result: Scan) -> Iterator[tuple[Path, str]]:
    for count, path in enumerate(_files(paths, result)):
        if count == limits.DEPENDENCY_FILES:
            result.unread.append(f"everything after the first {count:,} files")
            return
        try:
            if path.stat().st_size > limits.DEPENDENCY_FILE_BYTES or not path.is_file():
                result.unread.append(f"{path} (not a file of up to {limits.DEPENDENCY_FILE_BYTES >> 20} MiB)")
                continue
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            result.unread.append(f"{path} ({error.strerror})")
            continue
        if "\0" in text:
            result.unread.append(f"{path} (not UTF-8 text; unpack it or save it as UTF-8)")
            continue
        result.files += bool(text.strip())  # an export that failed must not read as clear
        text = _UNICODE_ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
        yield path, _ENTITY.sub(lambda found: html.unescape(found[0]), text)


def _files(paths: Sequence[Path], result: Scan) -> Iterator[Path]:
    seen: set[str] = set()

    def first_visit(path: Path) -> bool:
        real = os.path.realpath(path)
        wanted = real not in seen and path.name not in _SKIPPED_NAMES and path.suffix.lower() not in _NOT_TEXT
        seen.add(real)
        return wanted

    def note(error: OSError) -> None:
        result.unread.append(f"{error.filename} ({error.strerror})")

    for root in paths:
        if not root.exists():
            raise LinestampError(f"{root} does not exist. Give a folder or file of dashboards and alerts.")
        if not root.is_dir():
            yield from filter(first_visit, [root])
        elif first_visit(root):
            for folder, folders, names in os.walk(root, onerror=note, followlinks=True):
                folders[:] = [name for name in sorted(folders) if first_visit(Path(folder, name))]
                yield from filter(first_visit, (Path(folder, name) for name in sorted(names)))
