"""Frames as they come in, and as they go out."""

import base64
import os

import msgspec

from linestamp.wire.compression import Compression, compress
from linestamp.wire.errors import WireError
from linestamp.wire.values import encode_str

Bytes = bytes | memoryview


class Frame(msgspec.Struct, frozen=True, gc=False):
    """Log entries under one tag. `entries` may be a view of the reader's input."""

    tag: bytes
    entries: Bytes
    ack: bytes  # what to answer once they are safe; empty if the sender wants nothing
    ordered: bool  # gathered from one-record frames, which a connection keeps in order


class Signal(msgspec.Struct, frozen=True, gc=False):
    """Metrics or traces, which only Fluent Bit can read. `body` and `options` are still encoded."""

    tag: bytes
    body: bytes
    options: bytes
    ack: bytes


class Outgoing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the next hop is to get: `count` packed entries, or with `options` a signal's body."""

    tag: bytes
    payload: Bytes
    count: int
    options: dict[str, msgspec.Raw] | None = None


def relayed(signal: Signal) -> Outgoing:
    try:
        options = msgspec.msgpack.decode(signal.options, type=dict[str, msgspec.Raw])
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise WireError(f"the frame's options are unreadable: {error}") from error
    options.pop("chunk", None)
    return Outgoing(signal.tag, signal.body, 0, options)


def new_chunk_id() -> str:
    return base64.b64encode(os.urandom(16)).decode()


def encode_frame(frame: Outgoing, chunk: str, compression: Compression = "none") -> list[Bytes]:
    """A PackedForward frame in three pieces, so that the payload is not copied."""
    head = b"\x93" + encode_str(frame.tag)
    if frame.options is not None:
        return [head, frame.payload, msgspec.msgpack.encode({**frame.options, "chunk": chunk})]
    options: dict[str, int | str] = {"chunk": chunk, "size": frame.count}
    payload = frame.payload
    if compression != "none":
        payload = compress(payload, compression)
        options["compressed"] = compression
    return [head + b"\xc6" + len(payload).to_bytes(4), payload, msgspec.msgpack.encode(options)]
