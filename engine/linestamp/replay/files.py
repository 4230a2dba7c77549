"""Find log files, put them in order, and read them as they are kept: plain or compressed."""

import bz2
import gzip
import io
import lzma
import re
import sys
import time
import zlib
from collections.abc import Callable, Generator, Iterator, Sequence
from compression import zstd
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.pipes import widen_pipe
from linestamp.replay.sniff import why_not_a_log

_OPENERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError)
_KIND_SUFFIX = re.compile(r"\.(gz|zst|zstd|bz2|xz|log|txt|out|jsonl?|ndjson)\b", re.IGNORECASE)
_ROTATION = re.compile(r"(?:[.-](?P<date>\d{4}-?\d\d-?\d\d[\d._T-]*)|\.(?P<number>\d{1,4}))$")


class NotALog(LinestampError):
    pass


class DamagedFile(LinestampError):
    """Raised after the readable part has been handed over."""


@dataclass
class LogFile:
    name: str
    tag: str
    opener: Callable[[], io.BufferedReader]
    size: int | None = None
    modified_ns: int = 0
    found_in_folder: bool = False
    position: int = 0
    """How many of `size` bytes have been read."""
    _begun: Iterator[bytes] | None = None

    def head(self) -> bytes:
        """The first block, which `blocks` still gives."""
        blocks = self._blocks(promptly=False)
        if self.size is not None:
            with suppress(NotALog, OSError), closing(blocks):
                return next(blocks)
            return b""
        first = next(blocks)
        self._begun = chain([first], blocks)
        return first

    def blocks(self, *, promptly: bool = False) -> Iterator[bytes]:
        """Full blocks, so that a file and a pipe give the same batches; or `promptly`, whatever has come."""
        return self._begun or self._blocks(promptly)

    def _blocks(self, promptly: bool) -> Generator[bytes]:
        with ExitStack() as opened:
            raw = opened.enter_context(self.opener())
            stream: io.BufferedIOBase = raw
            for magic, opener in _OPENERS.items():
                if raw.peek(8).startswith(magic):
                    stream = opened.enter_context(opener(raw))
            started = False
            for block in self._read(stream, 1 if promptly else limits.REPLAY_BLOCK_BYTES):
                self.position = raw.tell() if self.size else self.position + len(block)
                if not started:
                    # logrotate's copytruncate leaves a hole of NULs at the start.
                    block = block.lstrip(b"\0")
                    started = bool(block)
                    if reason := why_not_a_log(block):
                        raise NotALog(f"{self.name} {reason}")
                yield block

    def _read(self, stream: io.BufferedIOBase, least: int) -> Iterator[bytes]:
        pieces: list[bytes] = []
        size = 0
        try:
            while piece := stream.read1(limits.REPLAY_BLOCK_BYTES - size):
                pieces.append(piece)
                size += len(piece)
                if size >= least:
                    yield b"".join(pieces)
                    pieces, size = [], 0
        except _DAMAGE as error:
            yield b"".join(pieces)
            raise DamagedFile(f"{self.name} is cut short or damaged ({error}); read up to there") from error
        yield b"".join(pieces)


def find_files(paths: Sequence[Path], tag: str | None = None) -> list[LogFile]:
    """No path, or `-`, is standard input. A folder gives its files, each set of rotations oldest first."""
    files = []
    for path in paths or [Path("-")]:
        if path == Path("-"):
            files.append(_standard_input())
        elif path.is_dir():
            inside = sorted(filter(Path.is_file, _visible(path)), key=_oldest_first)
            if not inside:
                raise LinestampError(f"{path} holds no files")
            # Kubernetes links to each log from a second folder; it counts once.
            files += [_file(one, found_in_folder=True) for one in {p.resolve(): p for p in inside}.values()]
        elif path.exists():
            files.append(_file(path, found_in_folder=False))
        else:
            raise LinestampError(f"no such file: {path}")
    return [replace(file, tag=tag) for file in files] if tag else files


def pasted_lines(text: str, tag: str | None) -> LogFile:
    data = text.encode(errors="surrogateescape")
    return LogFile(
        "the pasted text",
        tag or "pasted",
        lambda: io.BufferedReader(io.BytesIO(data)),
        len(data),
        time.time_ns(),
    )


def _standard_input() -> LogFile:
    if sys.stdin.isatty():
        raise LinestampError("name a log file, or pipe one in")
    return LogFile("standard input", "stdin", lambda: _open(sys.stdin.fileno()), None, time.time_ns())


def _open(source: Path | int) -> io.BufferedReader:
    file = io.FileIO(source, closefd=isinstance(source, Path))
    widen_pipe(file.fileno())
    return io.BufferedReader(file)


def _file(path: Path, found_in_folder: bool) -> LogFile:
    status = path.stat()
    name = _split_rotation(path)[0]
    # The kubelet's files are CONTAINER/0.log.
    tag = path.resolve().parent.name if name.isdigit() or not name else name
    size = status.st_size if path.is_file() else None
    return LogFile(str(path), tag, lambda: _open(path), size, status.st_mtime_ns, found_in_folder)


def _visible(folder: Path) -> Iterator[Path]:
    for path in folder.rglob("*"):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts):
            yield path


def _split_rotation(path: Path) -> tuple[str, tuple[int, str]]:
    """`app.log.2.gz` is older than `app.log.1`, and any dated file is older than `app.log`."""
    name = _KIND_SUFFIX.sub("", path.name)
    if found := _ROTATION.search(name):
        return name[: found.start()], (-int(found["number"] or 0) - 1, found["date"] or "")
    return name, (0, "")


def _oldest_first(path: Path) -> tuple[Path, str, tuple[int, str]]:
    return path.parent, *_split_rotation(path)
