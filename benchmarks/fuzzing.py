"""Mutation fuzzing of the compiled readers: `python -m benchmarks.fuzzing TARGET ROUNDS SEED`.

A target may refuse its input with an error meant for users. Anything else that it raises is a fault.
"""

import ctypes
import gzip
import json
import random
import struct
import sys
import tempfile
from collections.abc import Callable
from compression import zstd
from contextlib import suppress
from pathlib import Path

from msgspec.msgpack import Ext, encode
from xxhash import xxh3_64_intdigest

from linestamp import Stamper
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.scanner import Scanner
from linestamp.errors import LinestampError
from linestamp.match.matcher import Matcher
from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.stream import Stream
from linestamp.replay.stamps import StampWriter
from linestamp.rules.expand import Expander
from linestamp.rules.file import parse_rules
from linestamp.search.evaluator import Search
from linestamp.settings import Settings
from linestamp.wire.frame import Frame
from linestamp.wire.frames import FrameReader
from linestamp.wire.json_lines import entries_to_json
from linestamp.wire.lines import LineReader
from linestamp_symbols import library
from linestamp_symbols.assign import make_library
from linestamp_symbols.errors import SymbolsError
from tests.support.sites import site

_SETTINGS = Settings()
_NOW = 1_798_859_045
_LIBRARY_HEADER = struct.Struct(">12sQQ")
_TEXTS = [
    "Added {} to the cart of {}",
    "{} left the shop after {} ms{}",
    "Ready",
    "retry {} of {}: {} | gave up",
]
_SITES = [site(text, scope, line=7) for text in _TEXTS for scope in ("shop.cart", "shop.web.Door")]
_MESSAGES = [
    "Added desk lamp to the cart of u81",
    "10.0.0.7 left the shop after 12.5 ms [preauth]",
    "Ready",
    'retry 2 of 5: caf\xe9 /var/lib/x.db trace_id=9f3c zone="b c"',
    "\tat shop.Cart.add(Cart.java:7)",
    "Traceback (most recent call last):",
    "goroutine 1 [running]:",
    "~4Kjc7PHLWqY 12 ab",
]
_LAYOUTS = [
    "{}",
    "2027-01-02 03:04:05,678 WARN [main:Door@7] - {}",
    "E0102 03:04:05.678901 17 cart.py:7] {}",
    '<34>1 2027-01-02T03:04:05+01:00 node shop 81 - [id a="b"] {}',
    "Jan  2 03:04:05 node shop[81]: \x1b[31mERROR\x1b[0m {}",
    "[Sat Jan 02 03:04:05 2027] [error] {}",
    'ts=1798859045.5 level=info caller=cart.py:7 msg="{}"',
    "2027-01-02T03:04:05.6Z stdout P {}",
    "2027-01-02T03:04:05.6Z stdout F {}",
]
_PLAIN = [layout.format(message) for layout in _LAYOUTS for message in _MESSAGES]
_RECORDS = [
    {
        key: line,
        "level": 50,
        "n": [1.5, None, -7],
        "kubernetes": {"labels": {"app": "shop"}},
        "pattern_hash": "x",
    }
    for key, line in zip(["log", "msg", "other"] * len(_PLAIN), _PLAIN, strict=False)
]
_DOCKER = [{"log": json.dumps(record) + "\n", "stream": "stderr", "time": "2027"} for record in _RECORDS[::5]]
_LINES = [line.encode() for line in [*_PLAIN, *map(json.dumps, _RECORDS + _DOCKER)]]
_SEARCH = 'includes(text, "cart") || word(zone, "b") || kubernetes.labels.app == "web" || n == "1.5"'
_RULES = parse_rules(f"""rule = [
    {{pattern = "*", action = "offload", errors = true, where = '{_SEARCH}'}},
    {{pattern = "*", action = "sample", rate = 0.5, where = 'severity_level == "WARN"'}},
    {{pattern = "*", action = "compact"}},
]""")


def mutated(data: bytes, chance: random.Random) -> bytes:
    out = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        at, size = chance.randrange(len(out) + 1), chance.choice((1, 1, 2, 5, 17, 70))
        other = chance.choice(_LINES)
        out[at : at + chance.choice((0, size, size))] = chance.choice(
            (
                b"",
                chance.randbytes(size),
                bytes(chance.choices(b' \t"\\{}[]():=.-/09%\x00\xff\xc1\xdb\xdf', k=size)),
                other[chance.randrange(len(other)) :][:size],
                out[at : at + size] * chance.choice((2, 2, 40, 300)),
            )
        )
    return bytes(out[: chance.randrange(len(out) + 1)] if chance.random() < 0.1 else out)


def exact(data: bytes) -> memoryview:
    """With no spare byte after it, so that the sanitizer sees the smallest over-read."""
    return memoryview((ctypes.c_ubyte * len(data)).from_buffer_copy(data)).cast("B")


def _check_json(lines: bytes) -> None:
    for line in lines.split(b"\n")[:-1]:
        json.loads(line.decode())


class Fuzzer:
    def __init__(self, seed: int, folder: Path) -> None:
        self.chance = random.Random(seed)
        self.path = folder / "fuzzed.lib"
        statements = library.save(make_library(_SITES), self.path).statements
        self.library_file = self.path.read_bytes()
        self.stamper = Stamper(self.path)
        self.pipeline = Pipeline(_SETTINGS, Matcher(statements), _RULES, live=False, keep_metadata=True)
        self.stamps = StampWriter(self.pipeline)
        self.search = Search(_SEARCH, _SETTINGS.message_keys)

    def frames(self) -> None:
        time = self.chance.choice((_NOW, _NOW + 0.5, Ext(0, struct.pack(">II", _NOW, 7))))
        record = self.chance.choice(_RECORDS)
        entries = [
            [[Ext(0, b"\xff" * 4 + bytes(4)), {}], {"scope": 1}],
            [[time, {"a": 1}], record],
            [time, record],
        ]
        packed = b"".join(map(encode, entries))
        frames = (
            ["app", time, record, {"chunk": "c"}],
            ["app", entries],
            ["app", mutated(packed, self.chance), {"size": 3}],
            ["app", gzip.compress(mutated(packed, self.chance)), {"compressed": "gzip"}],
            ["app", zstd.compress(packed), {"compressed": "zstd", "fluent_signal": 0}],
        )
        data = encode(self.chance.choice(frames)) * 2
        data = mutated(data, self.chance) if self.chance.random() < 0.7 else data
        reader = FrameReader(1 << 20, 1 << 19, b"bare")
        while frame := reader.next_frame(exact(data)):
            if isinstance(frame, Frame):
                self._through_pipeline(frame.tag, bytes(frame.entries))
            data = data[reader.consumed :]

    def lines(self) -> None:
        lines = [mutated(line, self.chance) for line in self.chance.choices(_LINES, k=4)]
        reader = LineReader(20_000, stored=True, echo=True)
        for read in (lambda: reader.feed(exact(b"\n".join(lines))), reader.finish):
            entries, count = read()
            if count:
                self._through_pipeline(b"app", entries)
                stamps = self.stamps.stamps(self.pipeline.identify(b"app", exact(entries)), Stream())
                _check_json(bytes(stamps.lines(exact(reader.echoed))))
        self.stamper.stamp(lines[0])
        self.stamper.explain(lines[1])

    def libraries(self) -> None:
        if self.chance.random() < 0.2:
            self.path.write_bytes(mutated(self.library_file, self.chance))
        else:  # with a right checksum, to reach the decoder and the matcher's index
            texts = [mutated(text.encode(), self.chance).decode(errors="replace") for text in _TEXTS]
            library.save(make_library([site(text) for text in texts]), self.path)
            content = self.path.read_bytes()
            body = zstd.decompress(content[_LIBRARY_HEADER.size :])
            body = mutated(body, self.chance) if self.chance.random() < 0.5 else body
            header = _LIBRARY_HEADER.pack(content[:12], len(body), xxh3_64_intdigest(body))
            self.path.write_bytes(header + zstd.compress(body))
        stamper = Stamper(self.path)
        for line in self.chance.choices(_LINES, k=10):
            stamper.stamp(line)

    def stored(self) -> None:
        """Compacted lines and archive lines, as a reader may find them."""
        pipeline = Pipeline(_SETTINGS, self.pipeline.matcher, _RULES, live=False)
        entries = [encode([_NOW, record]) for record in self.chance.choices(_RECORDS, k=4) * 3]
        batch = pipeline.process(b"app", b"".join(entries))
        for built in ObjectBuilder(_SETTINGS.message_keys, _NOW * 10**9).build([batch.withheld]):
            self._scan(mutated(zstd.decompress(built.data), self.chance))
        sent = b"".join(entries_to_json(None, entries) for _, entries, _ in batch.forwarded)
        list(Expander(_SETTINGS).expand(mutated(sent, self.chance).splitlines(keepends=True)))

    def _through_pipeline(self, tag: bytes, entries: bytes) -> None:
        batch = self.pipeline.process(tag, exact(entries))
        sent = b"".join(entries_to_json(tag, entries) for tag, entries, _ in batch.forwarded)
        archived = 0
        for built in ObjectBuilder(_SETTINGS.message_keys, _NOW * 10**9).build([batch.withheld]):
            lines = zstd.decompress(built.data)
            assert self._scan(lines).damaged_lines == 0
            archived += lines.count(b"\n")
            sent += lines
        assert archived == batch.withheld_events
        _check_json(sent)
        batch.commit()
        self.pipeline.counters.drain()

    def _scan(self, lines: bytes) -> Scanner:
        scanner = Scanner(self.search, -(2**63), 2**63 - 1, 10**9, None)
        scanner.scan(lines, True, 0, 2**63 - 1)
        scanner.describe(lines)
        return scanner


TARGETS: dict[str, Callable[[Fuzzer], None]] = {
    "frames": Fuzzer.frames,
    "lines": Fuzzer.lines,
    "libraries": Fuzzer.libraries,
    "stored": Fuzzer.stored,
}


def fuzz(target: str, rounds: int, seed: int) -> int:
    """Returns how many inputs were taken, not refused."""
    taken = 0
    with tempfile.TemporaryDirectory() as folder:
        fuzzer = Fuzzer(seed, Path(folder))
        for _ in range(rounds):
            with suppress(LinestampError, SymbolsError):
                TARGETS[target](fuzzer)
                taken += 1
    return taken


if __name__ == "__main__":
    print(fuzz(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
