"""One file of the spool. docs/formats/spool.md has the layout.

- A record is written whole and synced before anything in it is acked.
- A file is only ever appended to, by the process that started it, and never after a failed write.
- Damage costs the events it touches and no others.
"""

import os
import struct
from collections.abc import Iterator, Sequence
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

    def pieces_for(self, records: Sequence[Record]) -> list[Bytes]:
        """What to append to the file."""
        pieces: list[Bytes] = [] if self.size else [FILE_HEAD]
        for record in records:
            checksum = xxh3_64()
            for piece in record:
                checksum.update(piece)
            pieces += [RECORD_HEAD.pack(self.marker, sum(map(len, record)), checksum.intdigest()), *record]
        return pieces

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
