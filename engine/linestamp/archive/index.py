"""An object's side index: a header that lists its frames, then their Bloom filters, slice by slice."""

import io
import struct
import zlib
from collections.abc import Sequence
from itertools import chain
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from linestamp import limits
from linestamp.archive.bloom import build_filter, count_probes, gather_slice
from linestamp.archive.tokens import TOKENIZER_VERSION
from linestamp.errors import LinestampError
from linestamp_symbols.identity import IDENTITY_EPOCH

MAGIC = b"LSIX"
FORMAT_VERSION = 1
PREAMBLE = struct.Struct("<4sIII")  # magic, format, size of the header, its CRC-32
CHECKSUM = struct.Struct("<I")
SLICES = 64
# What each kind of filter can use. More bits would save next to no reads.
WORD_BITS_PER_PROBE = 2.2
LABEL_BITS_PER_PROBE = 2
COMMON_BITS_PER_PROBE = 12
LEAST_FILTER_BYTES = 16
# The common filter needs about this much for each byte of its tokens, and holds this many of them at most.
COMMON_COST = 0.7
COMMON_TOKEN_BYTES = 512 << 10
# Words become common in a burst, so the share of this many frames is kept back for the next one.
RESERVED_FRAMES = 12
# About what the header takes, which counts against the index's share too.
HEADER_BYTES = 120
FRAME_ENTRY_BYTES = 31

Size = Annotated[int, Meta(ge=0, lt=2**40)]


class UnusableIndexError(LinestampError):
    """The object can still be scanned."""


class Contents(Struct):
    """What the encoder saw in a frame. Tokens are packed, 8 bytes each."""

    events: int
    first_ms: int
    last_ms: int
    labels: bytes
    words: bytes | None  # None if there were too many
    common_size: int  # of all the common tokens so far


class Frame(Struct, array_like=True, gc=False):
    size: Size
    events: Size
    first_ms: int
    last_ms: int
    label_width: Size  # of its label filter
    width: Size  # of each slice of its word filter; 0 if it has none


class Header(Struct):
    tokenizer: int
    epoch: int
    message_keys: tuple[str, ...]
    slices: Annotated[int, Meta(ge=1, le=2**16)]
    common_width: Size  # 0 if no token is common
    frames: list[Frame]


class IndexBuilder:
    """Shares out the index's budget. Labels come first, so that no flood of ids can hide a pattern."""

    def __init__(self, message_keys: Sequence[str], slices: int) -> None:
        self.header = Header(TOKENIZER_VERSION, IDENTITY_EPOCH, tuple(message_keys), slices, 0, [])
        self._label_filters: list[bytes] = []
        self._word_filters: list[bytes] = []
        self.size = HEADER_BYTES + (1 + slices) * CHECKSUM.size
        self._data_size = 0

    @property
    def common_room(self) -> int:
        return min(int(self._data_size * limits.COMMON_FILTER_SHARE / COMMON_COST), COMMON_TOKEN_BYTES)

    def _filter(self, tokens: bytes, slices: int, bits_per_probe: float, reserved: float = 0) -> bytes:
        allowed = self._data_size * limits.INDEX_SHARE - self.size - reserved
        size = max(min(count_probes(tokens) * bits_per_probe / 8, allowed), LEAST_FILTER_BYTES)
        bits = build_filter(tokens, slices, max(int(size / slices), 1))
        self.size += len(bits)
        return bits

    def add_frame(self, size: int, contents: Contents) -> None:
        slices, frames = self.header.slices, self.header.frames
        self._data_size += size
        self.size += FRAME_ENTRY_BYTES
        share = self._data_size * limits.COMMON_FILTER_SHARE if slices > 1 else 0
        reserved = min(
            share, contents.common_size * COMMON_COST + share * RESERVED_FRAMES / (len(frames) + 1)
        )
        labels = self._filter(contents.labels, 1, LABEL_BITS_PER_PROBE)
        words = (
            b""
            if contents.words is None
            else self._filter(contents.words, slices, WORD_BITS_PER_PROBE, reserved)
        )
        self._label_filters.append(labels)
        self._word_filters.append(words)
        frames.append(
            Frame(
                size, contents.events, contents.first_ms, contents.last_ms, len(labels), len(words) // slices
            )
        )

    def finish(self, common_tokens: bytes) -> bytes:
        slices = self.header.slices
        common = self._filter(common_tokens, slices, COMMON_BITS_PER_PROBE) if common_tokens else b""
        self.header.common_width = len(common) // slices
        header = msgspec.msgpack.encode(self.header)
        index = io.BytesIO()
        index.writelines([PREAMBLE.pack(MAGIC, FORMAT_VERSION, len(header), zlib.crc32(header)), header])
        word_slices = (
            gather_slice([*self._word_filters, common], slices, number) for number in range(slices)
        )
        for gathered in chain([b"".join(self._label_filters)], word_slices):
            index.writelines([gathered, CHECKSUM.pack(zlib.crc32(gathered))])
        return index.getvalue()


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
