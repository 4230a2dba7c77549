"""The public Python API. See docs/python-api.md."""

import codecs
import os
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import Self

from msgspec import EncodeError, Struct, msgpack

from linestamp.errors import LinestampError
from linestamp.match.explain import Explanation, explain
from linestamp.match.inspector import Heads, Inspector, Reading
from linestamp.match.loading import load_matcher, load_reader
from linestamp.match.matcher import Matcher
from linestamp.settings import Settings
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.identity import hash_text
from linestamp_symbols.model import Level, Statement

__all__ = ["Explanation", "LinestampError", "Stamp", "Stamper", "Statement"]

Event = str | bytes | Mapping[str, object]
LibraryPath = str | os.PathLike[str]

_DEFAULTS = Settings()
_EPOCH = datetime.fromtimestamp(0, UTC)
_LEVELS = tuple(level.name for level in Level)
_encode_record = msgpack.Encoder(enc_hook=str).encode


class Stamp(Struct, frozen=True):
    """What one line is."""

    pattern_hash: str
    pattern: str
    """A readable label. Key nothing on it."""
    covered: bool
    """True if a library statement printed the line; otherwise the hash is that of its shape."""
    severity: str
    time: datetime | None
    service: str
    template: str
    """The message with `{}` for each of `variables`."""
    variables: tuple[str, ...]
    statement: Statement | None
    candidates: tuple[str, ...]
    """The hashes of twins that the line does not tell apart, this one first; usually empty."""
    continuation: bool = False
    """A stack frame or the like, which has the name and severity of the line that it continues."""


class Stamper:
    """Names lines as the sidecar does. Build one and keep it; threads may share it."""

    def __init__(
        self,
        library: LibraryPath | Iterable[LibraryPath] = (),
        *,
        message_keys: Sequence[str] = _DEFAULTS.message_keys,
        service_keys: Sequence[str] = _DEFAULTS.service_keys,
    ) -> None:
        paths = [library] if isinstance(library, str | os.PathLike) else library
        settings = Settings(
            library=tuple(map(Path, paths)),
            message_keys=_keys(message_keys),
            service_keys=_keys(service_keys),
        )
        self._start(settings, None)

    @classmethod
    def from_settings(cls, settings: Settings, matcher: Matcher | None = None) -> Self:
        """For linestamp's own commands. A `matcher` stands in for the settings' libraries."""
        stamper = cls.__new__(cls)
        stamper._start(settings, matcher)
        return stamper

    def _start(self, settings: Settings, matcher: Matcher | None) -> None:
        try:
            self._matcher = load_matcher(settings) if matcher is None else matcher
        except SymbolsError as error:
            raise LinestampError(str(error)) from error
        self._reader = load_reader(settings)
        self._inspector = Inspector(self._matcher, self._reader)
        self._statement = lru_cache(maxsize=4096)(self._matcher.statement)
        self._lock = threading.Lock()

    def stamp(self, line: Event, *, service: str = "") -> Stamp:
        """Name one line or record. `service` counts where the line itself names none."""
        reading = self._read(line, service)
        return self._stamp(reading, reading)

    def stamp_all(self, lines: Iterable[Event], *, service: str = "") -> Iterator[Stamp]:
        """Name each line in turn, giving stack traces the name of the line that they follow."""
        if isinstance(lines, str | bytes):
            raise TypeError("stamp_all takes an iterable of lines; for one line, use stamp")
        heads = Heads()
        readings = (self._read(line, service) for line in lines)
        return (self._stamp(reading, heads.head_of(reading) or reading) for reading in readings)

    def hashes(self, text: bytes) -> list[str]:
        """What `stamp` gives as the `pattern_hash` of each line of `text`, many times faster."""
        with self._lock:
            values, _ = self._inspector.identify_lines(text.removeprefix(codecs.BOM_UTF8))
        names = {value: hash_text(value) for value in set(values)}
        return [names[value] for value in values]

    def explain(self, line: Event, *, service: str = "") -> Explanation:
        """Which statement printed the line and why, with all that were considered."""
        event = (*_encode(line), service.encode())
        reading = self._read(line, service)
        with self._lock:
            return explain(
                self._matcher, reading, lambda matcher: Inspector(matcher, self._reader).trace(*event)
            )

    def statement(self, pattern_hash: str) -> Statement | None:
        """The library's statement with this hash."""
        return self._matcher.statement_of(pattern_hash)

    def _read(self, line: Event, service: str) -> Reading:
        event, is_record = _encode(line)
        with self._lock:
            return self._inspector.read(event, is_record, service.encode(), time.time_ns())

    def _stamp(self, reading: Reading, head: Reading) -> Stamp:
        covered = head.statement >= 0
        return Stamp(
            head.pattern_hash,
            head.label,
            covered,
            _LEVELS[head.severity],
            _EPOCH + timedelta(0, 0, reading.time_ns // 1000) if reading.time_ns else None,
            reading.service,
            reading.template,
            reading.variables,
            self._statement(head.statement) if covered else None,
            head.candidates,
            head is not reading,
        )


def _keys(keys: Sequence[str]) -> tuple[str, ...]:
    return (keys,) if isinstance(keys, str) else tuple(keys)


def _encode(line: Event) -> tuple[bytes, bool]:
    """The bytes of an event, and whether they are a msgpack record."""
    try:
        if isinstance(line, str):
            return line.removeprefix("\ufeff").encode(errors="surrogateescape"), False
        if isinstance(line, bytes):
            return line.removeprefix(codecs.BOM_UTF8), False
        if isinstance(line, Mapping):
            return _encode_record(dict(line)), True
    except (EncodeError, UnicodeEncodeError, OverflowError, RecursionError) as error:
        raise LinestampError(f"the line can't be encoded: {error}") from error
    raise TypeError(f"a line is a str, bytes or a mapping of fields, not {type(line).__name__}")
