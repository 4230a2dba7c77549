"""Restore compacted lines. Only a compacted message is rewritten; every other byte stays."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

import msgspec
import xxhash

from linestamp.errors import LinestampError
from linestamp.rules.json_message import JsonMessage
from linestamp.rules.unpacker import VERSION, template_id, unpack, verbatim
from linestamp.settings import Settings
from linestamp_symbols.identity import hash_text

TEMPLATE_KEY = b'"linestamp_template"'
ANY_PREFIX = re.compile(rb'"(~\w{11})')
DIGEST_CHARS = 8
FAULTS_KEPT = 10

Lookup = Callable[[str], str | None]
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class TemplateRecord(msgspec.Struct):
    linestamp_template: str
    version: int
    template: str = ""


def names_text(identifier: str, text: bytes) -> bool:
    return identifier[-DIGEST_CHARS:] == hash_text(xxhash.xxh3_64_intdigest(text))[-DIGEST_CHARS:]


class Expander:
    """For a template that the input has not given yet, `lookups` are asked; then the input is read on."""

    def __init__(self, settings: Settings, lookups: Iterable[Lookup] = ()) -> None:
        self.failures = 0
        """Lines that were left compacted."""
        self.faults: dict[str, None] = {}
        """The first few distinct causes."""
        self._settings = settings
        self._any_stamp = re.compile(re.escape(settings.stamp_field.encode()) + rb'\\?": ?\\?"(\w{11})')
        self._message = JsonMessage(settings.message_keys, settings.stamp_field)
        self._lookups = list(lookups)
        self._templates: dict[str, bytes | None] = {}
        self._lines: Iterator[bytes] = iter(())
        self._has_read_ahead = False
        self._unreachable = ""
        self._files = ExitStack()

    def expand(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        """The lines in order, with their endings, less the template records."""
        self._lines = iter(lines)
        with self._files:
            while (line := next(self._lines, None)) is not None:
                if self._learn(line):
                    continue
                # A message that is not UTF-8 is in base64, where no `~` shows.
                could_be = line.find(b"~") >= 0 or line.find(b'"$b') >= 0 or line.find(b"\\u007") >= 0
                yield self._expand_line(line) if could_be else line

    def _expand_line(self, line: bytes) -> bytes:
        if line.startswith(b"~"):
            text = line.rstrip(b"\r\n")
            original = self._restore(text, b"")
            return line if original is None else original.removesuffix(b"\n") + line[len(text) :]
        message = self._message
        message.read(line)
        if message.stamp is None and self._hides_compacted(line):
            self._fail("a compacted record is nested or not valid JSON; give one record a line (jq -c)")
            return line
        original = None if message.text is None else self._restore(message.text, message.stamp or b"")
        return line if original is None else message.replaced(original)

    def _hides_compacted(self, line: bytes) -> bool:
        """Whether some string in the line is compacted, going by a stamp that is also somewhere in it."""
        stamps = self._any_stamp.findall(line)
        return any(template_id(prefix, stamp) for stamp in stamps[:1] for prefix in ANY_PREFIX.findall(line))

    def _restore(self, message: bytes, stamp: bytes) -> bytes | None:
        if (identifier := template_id(message, stamp)) is None:
            return None
        if (original := verbatim(message)) is not None:
            return original
        if (template := self._templates.get(identifier) or self._find(identifier)) is None:
            self._fail(f"template {identifier} is missing from the input, the state and the archive")
        elif (original := unpack(message, template)) is None:
            self._fail(f"a line does not fit its template {identifier}: it was cut or changed on the way")
        return original

    def _find(self, identifier: str) -> bytes | None:
        if identifier in self._templates:
            return None
        self._templates[identifier] = None
        for lookup in list(self._lookups):
            try:
                text = lookup(identifier)
            except LinestampError as error:
                self._lookups.remove(lookup)
                self._unreachable = str(error)
                continue
            if text is not None and names_text(identifier, text.encode()):
                self._templates[identifier] = text.encode()
                return text.encode()
        self._read_ahead()
        return self._templates[identifier]

    def _read_ahead(self) -> None:
        """A backend's export may be in any order. What is read waits on disk."""
        if self._has_read_ahead:
            return
        self._has_read_ahead = True
        waiting = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        waiting.writelines(line for line in self._lines if not self._learn(line))
        waiting.seek(0)
        self._lines = iter(waiting)

    def _learn(self, line: bytes) -> bool:
        if line.find(TEMPLATE_KEY) < 0:  # `in` takes twice as long on bytes
            return False
        try:
            record = msgspec.json.decode(line, type=TemplateRecord, strict=False)
        except ValueError, RecursionError:
            return False
        # A stamp shows that an application logged the line; it may say anything.
        if record.version > VERSION and self._settings.stamp_field not in _decode_fields(line):
            raise LinestampError(
                f"template {record.linestamp_template} has format version {record.version}; "
                "a newer linestamp wrote it"
            )
        if genuine := names_text(record.linestamp_template, record.template.encode()):
            self._templates[record.linestamp_template] = record.template.encode()
        return genuine

    def _fail(self, cause: str) -> None:
        self.failures += 1
        for fault in filter(None, (cause, self._unreachable)):
            if len(self.faults) < FAULTS_KEPT:
                self.faults[fault] = None
