"""The `compressed` option of packed frames."""

import gzip
import io
import zlib
from compression import zstd
from typing import Literal

from linestamp.wire.errors import LimitError, WireError

Compression = Literal["none", "gzip", "zstd"]

PIECE_BYTES = 256 * 1024


def compress(payload: bytes | memoryview, method: Compression) -> bytes:
    """One member, since older receivers read no more than that."""
    return gzip.compress(payload, 1, mtime=0) if method == "gzip" else zstd.compress(payload, 1)


def decompress(payload: memoryview, method: bytes, limit: int) -> memoryview:
    """Every member, stopping as soon as they pass `limit` bytes."""
    if method in (b"", b"text"):  # Fluentd's word for none
        return payload
    if method not in (b"gzip", b"zstd"):
        raise WireError(f"unknown compression {method[:20].decode(errors='replace')!r}; use gzip or zstd")
    source = io.BytesIO(payload)
    entries = bytearray()
    try:
        with gzip.open(source) if method == b"gzip" else zstd.open(source) as reader:
            while piece := reader.read(PIECE_BYTES):
                entries += piece
                if len(entries) > limit:
                    raise LimitError(
                        f"a frame decompresses to more than max_frame_mb, which is {limit / 1e6:g}. "
                        "No retry can succeed: raise max_frame_mb, or lower the sender's limit"
                    )
    except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
        raise WireError(f"the {method.decode()} payload is damaged: {error}") from error
    return memoryview(entries)
