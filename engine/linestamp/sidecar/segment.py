"""One file of the spool. docs/formats/spool.md has the layout.

- A record is written whole and synced before anything in it is acked.
- A file is only ever appended to, by the process that started it, and never after a failed write.
- Damage costs the events it touches and no others.
"""

import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64, xxh3_64_intdigest

from linestamp.errors import LinestampError
from linestamp.wire.frame import Bytes
from linestamp.wire.values import whole_arrays

MAGIC = b"LSSPOOL"
FORMAT = 1
FILE_HEAD = MAGIC + bytes([FORMAT])
RECORD_HEAD = struct.Struct(">8sQQ")  # the file's random marker, then the payload's size and XXH3-64
MARKER_BYTES = 8
MOST_PIECES = 1024  # that one system call takes
# What a disk that lost power shows in place of a block that it never wrote.
BLANK_SECTOR = bytes(512)

Record = Sequence[Bytes]
"""A payload, in pieces. Together they are a run of msgpack arrays."""


def stored_size(record: Record) -> int:
    return RECORD_HEAD.size + sum(map(len, record))


class Segment:
    def __init__(self, path: Path, size: int = 0) -> None:
        self.path = path
        self.size = size
        self.marker = os.urandom(MARKER_BYTES)
        self.lost_bytes = 0
        self.torn_only = True
        self.delivered = False

    @property
    def started(self) -> float:
        return int(self.path.stem) / 1e9

    def head(self) -> bytes:
        """With the first marker, which no other file has."""
        with self.path.open("rb") as file:
            return file.read(len(FILE_HEAD) + MARKER_BYTES)

    def check_format(self) -> None:
        head = self.head()[: len(FILE_HEAD)]
        if head[:-1] == MAGIC and head[-1] > FORMAT:
            raise LinestampError(
                f"{self.path} has spool format {head[-1]}, and this linestamp reads up to {FORMAT}; "
                "upgrade linestamp"
            )

    def write(self, records: Sequence[Record]) -> int:
        """Returns how much the file grew. After an error it is as it was."""
        if not self.size:
            make_folder(self.path.parent)
        pieces: list[Bytes] = [] if self.size else [FILE_HEAD]
        for record in records:
            checksum = xxh3_64()
            for piece in record:
                checksum.update(piece)
            pieces += [RECORD_HEAD.pack(self.marker, sum(map(len, record)), checksum.intdigest()), *record]
        # Opened anew each time: a file that was deleted under us must not take writes. A file object would
        # make three times the system calls, and each hands the interpreter to another thread.
        descriptor = os.open(self.path, os.O_WRONLY | (0 if self.size else os.O_CREAT | os.O_EXCL), 0o666)
        try:
            grown = write_at(descriptor, pieces, self.size)
            os.fsync(descriptor)
            if not self.size:
                sync_folder(self.path.parent)
            return grown
        except OSError:
            with suppress(OSError):
                os.ftruncate(descriptor, self.size)
            raise
        finally:
            os.close(descriptor)

    def read(self) -> Iterator[bytes]:
        """Every payload that can be trusted. Afterwards `lost_bytes` says how much could not."""
        self.lost_bytes, self.torn_only = 0, True
        with self.path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            marker = file.read(len(FILE_HEAD) + MARKER_BYTES)[len(FILE_HEAD) :]
            position = len(FILE_HEAD)
            while position < size:
                file.seek(position)
                head = file.read(RECORD_HEAD.size)
                found, length, checksum = RECORD_HEAD.unpack(head.ljust(RECORD_HEAD.size, b"\xff"))
                whole = length <= size - file.tell()
                payload = file.read(length) if whole else b""
                if whole and xxh3_64_intdigest(payload) == checksum:
                    position, marker = file.tell(), found
                    yield payload
                    del payload  # before the next is read
                    continue
                following = find(file, marker, position + 1)
                if whole or following is not None or not marker.startswith(head[:MARKER_BYTES]):
                    self.torn_only = False
                    self.lost_bytes += (following or size) - position
                    position = following or size
                    continue
                file.seek(position + RECORD_HEAD.size)
                payload = salvage(file.read())
                self.lost_bytes += size - position - len(payload)
                position = size
                if payload:
                    yield payload


def write_at(descriptor: int, pieces: Sequence[Bytes], position: int) -> int:
    size = sum(map(len, pieces))
    written = os.pwritev(descriptor, pieces[:MOST_PIECES], position)
    while written < size:
        written += os.pwrite(descriptor, b"".join(pieces)[written:], position + written)
    return size


def salvage(cut: bytes) -> bytes:
    """The whole events at the front of a record that the file's end cuts short."""
    written = cut.partition(BLANK_SECTOR)[0].rstrip(b"\0")
    return written[: whole_arrays(written)[0]]


def find(file: BinaryIO, marker: bytes, position: int) -> int | None:
    step = 1 << 20
    while True:
        file.seek(position)
        block = file.read(step + len(marker))
        if (offset := block.find(marker)) >= 0 and len(marker) == MARKER_BYTES:
            return position + offset
        if len(block) <= step:
            return None
        position += step


def make_folder(folder: Path) -> None:
    """Sure to be there after a power cut."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
