"""The archive that the retrieval suite searches: Loghub lines with fresh values, and a few planted ones."""

import asyncio
import csv
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from benchmarks.corpus import START_SECONDS, with_fresh_values
from benchmarks.harness import Inputs
from linestamp.archive.store import open_store
from linestamp.archive.writer import ArchiveWriter
from linestamp.settings import Settings
from linestamp_symbols.model import Level

START_NS = START_SECONDS // 3600 * 3600 * 10**9
EVENT_GAP_NS = 9 * 10**6
BLOCK_EVENTS = 250_000  # about one spool segment
PLANTED_EVENTS = 10
PLANTED_PATTERN = 0x5EED_0000_0000_0001
PLANTED_LINE = (
    "WARN payment 7f3a9c1e-52b0-4d6e-8a17-c94e0b3d5f28 order=48213907 to 10.48.207.113: ECONNREFUSED"
)

_DRAWS = 8
_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)

Wrap = Callable[[bytes], dict[str, Any]]


def _bare(line: bytes) -> dict[str, Any]:
    return {"log": line.decode()}


class Events:
    """Makes withheld events fast, by drawing the digits of ready-packed ones afresh."""

    def __init__(self, loghub: Path, wrap: Wrap = _bare) -> None:
        self._packed: list[bytes] = []
        self._radixes: list[bytes] = []
        chance = random.Random(4)
        for log in sorted(loghub.glob("*.log")):
            with log.with_suffix(".labels.csv").open() as labels:
                templates = [row["template"] for row in csv.DictReader(labels)]
            for line, template in zip(log.read_bytes().splitlines(), templates, strict=True):
                pattern = xxh3_64_intdigest(template.encode())
                packed = msgpack.encode([START_NS, "app", pattern, log.stem, Level.INFO, None, wrap(line)])
                draws = np.array(
                    [np.frombuffer(with_fresh_values(line, chance), np.uint8) for _ in range(_DRAWS)]
                )
                radix = (draws != draws[0]).any(0) * np.where(draws.max(0) > ord("9"), 16, 10)
                self._packed.append(packed)
                self._radixes.append(
                    (bytes(packed.index(line)) + radix.astype(np.uint8).tobytes()).ljust(len(packed), b"\0")
                )

    def block(self, number: int, size: int = BLOCK_EVENTS) -> bytes:
        chance = np.random.default_rng(number)
        picks = chance.integers(len(self._packed), size=size).tolist()
        events = np.frombuffer(bytearray().join([self._packed[pick] for pick in picks]), np.uint8)
        radixes = np.frombuffer(b"".join([self._radixes[pick] for pick in picks]), np.uint8)
        places = np.flatnonzero(radixes)
        events[places] = _DIGITS[chance.integers(80, size=len(places), dtype=np.uint8) % radixes[places]]
        sizes = np.array([len(self._packed[pick]) for pick in picks])
        times = START_NS + (number * size + np.arange(size)) * EVENT_GAP_NS
        # Each time follows the array's head and its own.
        events[(np.cumsum(sizes) - sizes + 2)[:, None] + np.arange(8)] = (
            times.astype(">u8").view(np.uint8).reshape(-1, 8)
        )
        return events.tobytes()


def _planted(block: int, blocks: int) -> Iterator[bytes]:
    for event in range(PLANTED_EVENTS):
        place = (2 * event + 1) * blocks * BLOCK_EVENTS // (2 * PLANTED_EVENTS)
        if place // BLOCK_EVENTS == block:
            time_ns = START_NS + place * EVENT_GAP_NS
            yield msgpack.encode(
                [time_ns, "app", PLANTED_PATTERN, "pay", Level.WARN, None, {"log": PLANTED_LINE}]
            )


def archive_of(inputs: Inputs, events: int) -> Path:
    """Kept under the work folder. An interrupted run goes on where it stopped."""
    folder = inputs.work / f"archive-{events}"
    blocks = events // BLOCK_EVENTS
    done = folder / "blocks-written"
    first = int(done.read_text() or 0) if done.exists() else 0
    if first < blocks:
        source = Events(inputs.need_loghub())
        settings = Settings(archive=str(folder))
        writer = ArchiveWriter(open_store(settings), settings)
        for block in range(first, blocks):
            half = BLOCK_EVENTS // 2
            chunks = [
                source.block(2 * block, half),
                *_planted(block, blocks),
                source.block(2 * block + 1, half),
            ]
            asyncio.run(writer.write(chunks, b"%d" % block))
            done.write_text(str(block + 1))
    return folder
