"""Write archives, and read them with no help from the product."""

import asyncio
import json
from compression import zstd
from pathlib import Path

from msgspec import msgpack

from linestamp.archive.store import open_store
from linestamp.archive.writer import ArchiveWriter

NOON_NS = 1_767_268_800 * 10**9  # 2026-01-01T12:00:00Z


def withheld(record, time_ns=NOON_NS, *, pattern=1, service="cart", severity=3, tag="app", metadata=None):
    """One event as the pipeline withholds it. A str stands for a record with just that message."""
    record = {"log": record} if isinstance(record, str) else record
    return msgpack.encode([time_ns, tag, pattern, service, severity, metadata, record])


def write_archive(settings, events, source=None):
    async def write():
        async with open_store(settings) as store:
            return await ArchiveWriter(store, settings).write(events, source)

    return asyncio.run(write())


def unpacked(compressed):
    parts = []
    while compressed:
        frame = zstd.ZstdDecompressor()
        parts.append(frame.decompress(compressed))
        assert frame.eof
        compressed = frame.unused_data
    return b"".join(parts)


def lines_of(compressed):
    """The lines of one object, parsed."""
    return [json.loads(line) for line in unpacked(compressed).splitlines()]


def archived_lines(folder):
    return [line for path in sorted(Path(folder).glob("data/*/*/*")) for line in lines_of(path.read_bytes())]
