"""Turns a hash, a label or a raw line into a pattern, from the library and the history."""

from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path

from msgspec import Struct

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.survey import has_history, open_source
from linestamp.meter.source import Row, Scope, Source
from linestamp.settings import Settings
from linestamp_symbols import library
from linestamp_symbols.identity import is_hash
from linestamp_symbols.model import Statement
lazy from linestamp.api import Stamp, Stamper

_LONGEST_LABEL = 256


class Named(Struct):
    pattern_hash: str
    given_as: str
    """`hash`, `label` or `line`."""
    stamp: Stamp | None = None


@lru_cache(maxsize=2)
def _statements_by_hash(paths: tuple[Path, ...], _versions: object) -> dict[str, list[Statement]]:
    """The live statement comes first. An MCP server asks again and again, hence the cache."""
    found: dict[str, list[Statement]] = {}
    for statement in sorted(library.load_all(paths).statements, key=lambda one: one.retired):
        found.setdefault(statement.pattern_hash, []).append(statement)
    return found


class Catalog:
    def __init__(self, settings: Settings, source: Source | None = None) -> None:
        self._settings = settings
        self._source = source

    @cached_property
    def _library(self) -> dict[str, list[Statement]]:
        paths = self._settings.library
        files = [path.stat() for path in paths if path.exists()]
        return _statements_by_hash(paths, tuple((file.st_ino, file.st_mtime_ns) for file in files))

    def statements(self, pattern_hash: str) -> list[Statement]:
        return self._library.get(pattern_hash, [])

    def location(self, pattern_hash: str) -> str | None:
        return next((f"{one.site.file}:{one.site.line}" for one in self.statements(pattern_hash)), None)

    def series(self, scope: Scope) -> list[Row]:
        if self._source:
            return self._source.known(scope)
        if not has_history(self._settings):
            return []
        with closing(open_source(self._settings)) as source:
            return source.known(scope)

    def labels(self, pattern_hash: str) -> list[str]:
        """The library's label first, then any other that the history has."""
        known = [*self.statements(pattern_hash), *self.series(Scope(pattern_hash=[pattern_hash]))]
        return list(dict.fromkeys(one.pattern for one in known))  # type: ignore[attr-defined]

    def hashes_labelled(self, label: str) -> list[str]:
        if len(label) > _LONGEST_LABEL or len(label.split()) != 1:
            return []
        covered = {name for name, statements in self._library.items() if statements[0].pattern == label}
        return sorted(covered | {row.pattern_hash for row in self.series(Scope(pattern=[label]))})

    def resolve(self, label_or_hash: str) -> str:
        if named := self._by_name(label_or_hash.strip()):
            return named.pattern_hash
        raise LinestampError(
            f"{label_or_hash[:80]!r} is neither a pattern hash nor a label in the library or the history. "
            "Take the hash from top_patterns (linestamp top), or give a raw line to event_lookup "
            "(linestamp lookup)."
        )

    def identify(self, text: str) -> Named:
        """Whatever is neither a hash nor a known label is taken for a log line."""
        if not text.strip():
            raise LinestampError("Give a log line, a label or a pattern hash; this one is empty.")
        return self._by_name(text.strip()) or self.line(text)

    def line(self, text: str) -> Named:
        if len(text) > limits.MAX_LINE_BYTES:
            raise LinestampError(f"The line is over the limit of {limits.MAX_LINE_BYTES:,} bytes.")
        stamp = Stamper.from_settings(self._settings).stamp(text.lstrip("\ufeff\r\n").rstrip("\r\n"))
        return Named(stamp.pattern_hash, "line", stamp)

    def _by_name(self, name: str) -> Named | None:
        if is_hash(name) and name in self._library:
            return Named(name, "hash")
        hashes = self.hashes_labelled(name)
        if len(hashes) > 1:
            listed = ", ".join(hashes[:10]) + (", …" if len(hashes) > 10 else "")
            raise LinestampError(f"{len(hashes)} patterns have the label {name}. Give one's hash: {listed}.")
        if hashes:
            return Named(hashes[0], "label")
        return Named(name, "hash") if is_hash(name) else None
