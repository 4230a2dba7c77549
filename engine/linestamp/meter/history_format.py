"""The embedded history's file: SQLite, with one row for each bucket of time (docs/formats/history.md).

Invariants:
- Every increase is written at all three steps in one transaction, so any step gives the same totals.
- Rows add up. A bucket may have several, and no writer touches another's.
- An hour loses a finer step whole, and `thinned` says so.
- Only rows whose origin is complete count.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path

import msgspec

from linestamp.errors import LinestampError

FILE_NAME = "history.sqlite"
FORMAT_VERSION = 1
STEPS = (10, 300, 3600)
FINE, HOUR, DAY = STEPS[0], STEPS[-1], 86_400
SECOND = 1
"""A sidecar also keeps its latest hours by the second, so that a window can start where a rule did."""
LIVE = 0
"""The origin of what sidecars write. Each replay has its own."""

_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS origins (id INTEGER PRIMARY KEY AUTOINCREMENT, begun INTEGER, complete INTEGER);
CREATE TABLE IF NOT EXISTS inputs (origin INTEGER, head_size INTEGER, head_digest TEXT);
CREATE TABLE IF NOT EXISTS series (
    id INTEGER PRIMARY KEY AUTOINCREMENT, origin INTEGER, epoch INTEGER, kind TEXT, labels TEXT,
    first_seen INTEGER, last_day INTEGER, UNIQUE (origin, epoch, kind, labels));
CREATE TABLE IF NOT EXISTS buckets (
    id INTEGER PRIMARY KEY AUTOINCREMENT, origin INTEGER, step INTEGER, start INTEGER, cells BLOB);
CREATE INDEX IF NOT EXISTS buckets_by_time ON buckets (step, start, origin);
CREATE TABLE IF NOT EXISTS thinned (hour INTEGER PRIMARY KEY, finest INTEGER);
INSERT OR IGNORE INTO origins VALUES ({LIVE}, 0, 1);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

_columns = msgspec.msgpack.Decoder(list[tuple[int, memoryview]])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise LinestampError(f"Cannot use the history in {path}: {error}.") from error


def version_of(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise LinestampError(
            f"{path} has history format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade linestamp."
        )
    return version


def open_for_writing(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, timeout=30, check_same_thread=False)
    if version_of(database, path) == 0:
        database.executescript(_SCHEMA)
    database.execute("PRAGMA synchronous = NORMAL")
    return database


def open_for_reading(path: Path) -> sqlite3.Connection:
    """One snapshot of the file; an empty one if the sidecar has yet to write it."""
    if path.exists():
        # With no write-ahead log there is no writer, and a folder that is not ours has no room for its index.
        at_rest = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        mode = "immutable=1" if at_rest else "mode=ro"
        database = sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True, timeout=30)
        database.execute("BEGIN")
        if version_of(database, path):
            return database
        database.close()
    database = sqlite3.connect(":memory:")
    database.executescript(_SCHEMA)
    return database


def packer() -> Callable[[list[tuple[int, bytes]]], bytes]:
    """For one thread. Making a compressor costs more than packing a small bucket."""
    compressor = zstd.ZstdCompressor(1)
    return lambda columns: compressor.compress(msgspec.msgpack.encode(columns), compressor.FLUSH_FRAME)


def unpack(blob: bytes) -> list[tuple[int, memoryview]]:
    """Each column's item size and its little-endian bytes."""
    try:
        return _columns.decode(zstd.decompress(blob))
    except (zstd.ZstdError, msgspec.DecodeError) as error:
        raise sqlite3.DatabaseError(f"a bucket is damaged ({error})") from error
