"""The inputs that the speed suites share: a large library, log lines with fresh values, Kubernetes records.

Everything is seeded, and kept under the work folder between runs; delete that folder to make them anew.
"""

import random
import re
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import accumulate, count, islice
from pathlib import Path
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from benchmarks.harness import Inputs
from linestamp_symbols import library as library_file
from linestamp_symbols.identity import hash_text
from linestamp_symbols.library import Library
from linestamp_symbols.model import Level, Statement, Wording

LIBRARY_SIZE = 15_000
LOGHUB_TREES = ("zookeeper-3.4.5", "openssh-6.6p1", "nova-14.0.0", "pam-1.1.8")
START_SECONDS = 1_790_000_000

_STATEMENTS_IN_USE = 2_000
_WORD = re.compile(r"\b[a-z]{4,}\b")
# Dates, times of day and callers' line numbers stay as they are.
_NUMBER = re.compile(
    rb"(\d{4}-\d\d-\d\d-[\d.]+|\b1\d{9} "
    rb"|\d{2,4}[-./]\d\d[-./]\d\d\b(?!\.\d)|\d+:\d+:\d+|^\d{6} \d{6}|^\d{8}"
    rb"|[A-Z][a-z]{2} +\d+ |\b20\d\d\b|@\d+\])"
    rb"|(?<![A-Za-z])(?:0x)?([0-9a-f]*\d[0-9a-f]*)(?![A-Za-z])"
)
_LAYOUTS = (
    "{date} {time},{millis:03} - {level:<5} [worker-{pid}:{logger}] - {message}",
    "{date} {time}.{millis:03} {pid} {level} {logger} [req-{id}] {message}",
    "{date}T{time}.{millis:03}Z {level:>5} {pid} --- [nio-8080-exec-{millis}] {logger} : {message}",
)
_SERVICES = ("cart", "checkout", "search", "payments", "gateway", "inventory", "mailer", "accounts")


def _cached(inputs: Inputs, name: str, *depends_on: object) -> Path:
    return inputs.work / f"{xxh3_64_hexdigest(repr(depends_on).encode())[:8]}-{name}"


def source_library(inputs: Inputs, *trees: Path, name: str = "") -> Path:
    """The library of some source trees."""
    from linestamp_symbols.build import build

    path = _cached(inputs, f"{trees[0].name}.lib", [str(tree.resolve()) for tree in trees], name)
    if not path.exists():
        library_file.save(build(trees, name=name).library, path)
    return path


def _trees(inputs: Inputs) -> list[Path]:
    given = sorted(tree for tree in inputs.sources.iterdir() if tree.is_dir()) if inputs.sources else []
    given.sort(key=lambda tree: tree.name not in LOGHUB_TREES)
    return [*given, Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib"))]


def library_path(inputs: Inputs) -> Path:
    """At least LIBRARY_SIZE statements: of the trees under `--sources` (Loghub's programs first), then as
    needed of Python's standard library and the installed packages.

    If those are too few, reworded copies named `variant` fill it up.
    """
    path = _cached(inputs, "large.lib", inputs.sources and inputs.sources.resolve())
    if not path.exists():
        statements: list[Statement] = []
        for tree in _trees(inputs):
            if len(statements) < LIBRARY_SIZE:
                statements += library_file.load(source_library(inputs, tree)).statements
        library_file.save(Library(grown(statements, LIBRARY_SIZE)), path)
    return path


def statements(inputs: Inputs) -> Sequence[Statement]:
    return library_file.load(library_path(inputs)).statements


def grown(real: Sequence[Statement], size: int) -> tuple[Statement, ...]:
    """`real`, then copies in other classes. In four of five, two words give way to others from `real`."""
    chance = random.Random(1)
    words = [
        word for each in real for part in each.site.wordings[0].fragments for word in _WORD.findall(part)
    ]

    def reworded(wording: Wording) -> Wording:
        text = "\0".join(wording.fragments)
        found = list(_WORD.finditer(text))
        for word in sorted(chance.sample(found, min(2, len(found))), key=lambda word: -word.start()):
            text = text[: word.start()] + chance.choice(words) + text[word.end() :]
        return Wording(tuple(text.split("\0")), wording.holes)

    def copies() -> Iterator[Statement]:
        for copy in count():
            for number, each in enumerate(real):
                site = each.site
                wordings = site.wordings if chance.random() < 0.2 else tuple(map(reworded, site.wordings))
                folder, slash, file = site.file.rpartition("/")
                moved = {
                    "scope": f"{site.scope}{copy}",
                    "file": f"{folder}{slash}v{copy}{file}",
                    "logger": "",
                }
                pattern_hash = hash_text(xxh3_64_intdigest(b"%d %d" % (copy, number)))
                yield Statement(
                    pattern_hash, each.pattern, replace(site, wordings=wordings, **moved), "variant"
                )

    return (*real, *islice(copies(), max(0, size - len(real))))


def with_fresh_values(line: bytes, chance: random.Random) -> bytes:
    def fresh(found: re.Match[bytes]) -> bytes:
        if found[1]:
            return found[0]
        size = len(found[2])
        if found[2].isdigit():
            digits = b"%d" % chance.randrange(10 ** (size - 1), 10**size)
        else:
            digits = b"%d%0*x" % (chance.randrange(10), size - 1, chance.getrandbits(4 * size - 4))
        return found[0][:-size] + digits

    return _NUMBER.sub(fresh, line)


def _value(kind: str, chance: random.Random) -> str:
    pick = chance.randrange(5) if kind != "d" else 0
    number = chance.getrandbits(32)
    address = f"10.{number >> 24}.{number >> 16 & 255}.{number >> 8 & 255}:{number & 65535}"
    return (
        str(number % 100_000),
        f"{number:08x}",
        address,
        f"/srv/data/part-{number}",
        f"user{number % 9999}",
    )[pick]


def printed(statement: Statement, chance: random.Random, seconds: int = START_SECONDS) -> bytes:
    """A line as the statement might print it, in a common layout."""
    site = statement.site
    wording = chance.choice(site.wordings)
    values = [_value(kind, chance) for kind in wording.holes.ljust(len(wording.fragments) - 1, "s")]
    message = "".join(part + value for part, value in zip(wording.fragments, [*values, ""], strict=True))
    date, time = datetime.fromtimestamp(seconds, UTC).strftime("%F %T").split()
    return (
        _LAYOUTS[len(site.scope) % len(_LAYOUTS)]
        .format(
            date=date,
            time=time,
            millis=chance.randrange(1000),
            level=(site.level or Level.INFO).name,
            pid=chance.randrange(100, 9999),
            logger=site.logger or site.scope,
            id=f"{chance.getrandbits(64):016x}",
            message=message.strip().partition("\n")[0],
        )
        .encode()
    )


def printed_lines(library: Sequence[Statement], size: int, in_use: int = _STATEMENTS_IN_USE) -> list[bytes]:
    """Lines of `in_use` statements, the n-th of which prints 1/n as often as the first."""
    chance = random.Random(2)
    worded = [each for each in library if _WORD.search(" ".join(each.site.wordings[0].fragments))]
    used = chance.sample(worded, min(in_use, len(worded)))
    weights = list(accumulate(1 / rank for rank in range(1, len(used) + 1)))
    picks = chance.choices(used, cum_weights=weights, k=size)
    return [printed(each, chance, START_SECONDS + number // 100) for number, each in enumerate(picks)]


def mixed_lines(inputs: Inputs, size: int) -> list[bytes]:
    """The lines of every `--loghub` log, shuffled together, with their numbers and ids drawn afresh.

    With no `--loghub`, lines printed from the library's own statements. No line has its line end.
    """
    path = _cached(inputs, f"{size}.log", inputs.loghub and inputs.loghub.resolve())
    if not path.exists():
        if inputs.loghub:
            chance = random.Random(3)
            real = [
                line for log in sorted(inputs.loghub.glob("*.log")) for line in log.read_bytes().splitlines()
            ]
            lines = [with_fresh_values(line, chance) for line in chance.choices(real, k=size)]
        else:
            lines = printed_lines(statements(inputs), size)
        library_file.replace_file(path, b"\n".join(lines))
    return path.read_bytes().split(b"\n")


def kubernetes_records(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Records as Fluent Bit's Kubernetes filter leaves them, cut down to the fields that most people keep."""
    for number, line in enumerate(lines):
        service = _SERVICES[number // 50 % len(_SERVICES)]
        yield {
            "stream": "stdout",
            "_p": "F",
            "log": line.decode(errors="replace"),
            "kubernetes": {
                "pod_name": f"{service}-7d9c5b8f64-x2k9q",
                "namespace_name": "shop",
                "container_name": service,
                "host": "node-10-0-3-17",
                "labels": {"app": service},
            },
        }


def entries(records: Iterable[dict[str, Any]], seconds: int = START_SECONDS) -> list[bytes]:
    """A packed Forward entry for each record, a millisecond apart."""

    def event_time(number: int) -> msgpack.Ext:
        return msgpack.Ext(
            0, (seconds + number // 1000).to_bytes(4) + (number % 1000 * 1_000_000).to_bytes(4)
        )

    return [msgpack.encode([event_time(number), record]) for number, record in enumerate(records)]
