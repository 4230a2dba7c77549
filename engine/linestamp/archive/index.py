"""An object's side index: a header that lists its frames, then the slices of their Bloom filters."""

import struct
import zlib
from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from linestamp import limits_archive as limits
from linestamp.archive.bloom import build_filter, count_probes, gather_slice
from linestamp.archive.tokens import TOKENIZER_VERSION
from linestamp.errors import LinestampError
from linestamp_symbols.identity import IDENTITY_EPOCH

MAGIC = b"LSIX"
FORMAT_VERSION = 1
PREAMBLE = struct.Struct("<4sIII")  # magic, format, size of the header, its CRC-32
CHECKSUM = struct.Struct("<I")
SLICES = 64
# What a frame's filter and the common filter can use. More bits would save next to no reads.
BITS_PER_PROBE = 3
COMMON_BITS_PER_PROBE = 12
# About what the header takes, which counts against the index's share too.
HEADER_BYTES = 160
FRAME_ENTRY_BYTES = 30

Size = Annotated[int, Meta(ge=0, lt=2**40)]


class UnusableIndexError(LinestampError):
    """The object can still be scanned."""


class Frame(Struct, array_like=True, gc=False):
    size: Size
    events: Size
    first_ms: int
    last_ms: int
    width: Size  # of each slice of its filter; 0 if it has none


class Header(Struct):
    tokenizer: int
    epoch: int
    message_keys: tuple[str, ...]
    slices: Annotated[int, Meta(ge=1, le=2**16)]
    common_width: Size  # 0 if no token is common
    frames: list[Frame]


class IndexBuilder:
    def __init__(self, message_keys: Sequence[str], slices: int) -> None:
        self.header = Header(TOKENIZER_VERSION, IDENTITY_EPOCH, tuple(message_keys), slices, 0, [])
        self._filters: list[bytes] = []
        self.size = HEADER_BYTES + slices * CHECKSUM.size
        self._data_size = 0

    def _filter(self, tokens: bytes, bits_per_probe: int, allowed: float) -> bytes:
        wanted = count_probes(tokens) * bits_per_probe / 8
        slices = self.header.slices
        # The least filter still tells a few patterns apart.
        bits = build_filter(tokens, slices, max(int(min(wanted, allowed) / slices), -(-32 // slices)))
        self.size += len(bits)
        return bits

    def add_frame(self, size: int, tokens: bytes | None, events: int, first_ms: int, last_ms: int) -> None:
        self._data_size += size
        self.size += FRAME_ENTRY_BYTES
        allowed = self._data_size * limits.FRAME_FILTER_SHARE - self.size
        bits = b"" if tokens is None else self._filter(tokens, BITS_PER_PROBE, allowed)
        self._filters.append(bits)
        self.header.frames.append(Frame(size, events, first_ms, last_ms, len(bits) // self.header.slices))

    def finish(self, common_tokens: bytes) -> bytes:
        slices = self.header.slices
        allowed = self._data_size * limits.INDEX_SHARE - self.size
        common = self._filter(common_tokens, COMMON_BITS_PER_PROBE, allowed) if common_tokens else b""
        self.header.common_width = len(common) // slices
        header = msgspec.msgpack.encode(self.header)
        parts = [PREAMBLE.pack(MAGIC, FORMAT_VERSION, len(header), zlib.crc32(header)), header]
        for number in range(slices):
            gathered = gather_slice([*self._filters, common], slices, number)
            parts += [gathered, CHECKSUM.pack(zlib.crc32(gathered))]
        return b"".join(parts)


def header_end(start: bytes) -> int:
    """Where the header ends, from an index's first bytes."""
    if len(start) < PREAMBLE.size or not start.startswith(MAGIC):
        raise UnusableIndexError("it is not an index")
    _, version, size, _ = PREAMBLE.unpack_from(start)
    if version != FORMAT_VERSION:
        raise UnusableIndexError(f"it has format {version} and this release reads {FORMAT_VERSION}; upgrade")
    return int(PREAMBLE.size + size)


def read_header(start: bytes) -> Header:
    packed = start[PREAMBLE.size : header_end(start)]
    if zlib.crc32(packed) != PREAMBLE.unpack_from(start)[3]:
        raise UnusableIndexError("its header is damaged")
    try:
        header = msgspec.msgpack.decode(packed, type=Header)
    except msgspec.DecodeError as error:
        raise UnusableIndexError(f"its header is wrong: {error}") from error
    if header.tokenizer != TOKENIZER_VERSION:
        raise UnusableIndexError(
            f"it has tokenizer {header.tokenizer} and this release has {TOKENIZER_VERSION}; upgrade"
        )
    return header


def check_slice(stored: bytes, size: int) -> None:
    """`size` counts the checksum."""
    if len(stored) != size or CHECKSUM.pack(zlib.crc32(stored[: -CHECKSUM.size])) != stored[-CHECKSUM.size :]:
        raise UnusableIndexError("a slice of it is damaged")
