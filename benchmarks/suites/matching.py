"""Lines named per CPU-second on one thread, beside Hyperscan and Drain3.

Ours is timed from a buffer of raw lines to a hash for each: splitting, reading the header, matching, and the
shape hash where no statement matches. The library has at least 15,000 real statements, and the lines are
shuffled real ones with fresh values (see `corpus`); each round starts with an empty memo. Covered and
uncovered lines are also timed apart, each against the peers on the same lines (see `peers`). Drain3 is
timed on the first 10,000. The 500,000 statements are the real ones and reworded copies of them.
"""

import random
import re
import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks import corpus, peers
from benchmarks.harness import Figure, Inputs, cpu_seconds
from linestamp.match.inspector import Inspector
from linestamp.match.matcher import Matcher
from linestamp.match.reader import Reader
from linestamp_symbols.model import Statement

_DRAIN_LINES = 10_000
_ROUNDS = 5


def our_job(matcher: Matcher, lines: Sequence[bytes]) -> Callable[[], object]:
    buffer = b"\n".join(lines)
    return lambda: Inspector(matcher, Reader()).identify_lines(buffer)


def in_turns(*jobs: Callable[[], object]) -> list[float]:
    """The least CPU time of each. They take turns, so that a busy machine slows them alike."""
    rounds = [[cpu_seconds(job, repeats=1) for job in jobs] for _ in range(_ROUNDS)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def against_peers(
    inputs: Inputs, name: str, statements: Sequence[Statement], matcher: Matcher, lines: Sequence[bytes]
) -> Iterator[Figure]:
    ours, theirs = in_turns(our_job(matcher, lines), peers.hyperscan_job(inputs, statements, lines))
    rate = len(lines) / ours
    detail = f"{rate / 1e6:.2f} M lines/s against {len(lines) / theirs / 1e6:.2f} M"
    yield Figure(f"{name}, against Hyperscan", theirs / ours, "x", at_least=4, detail=detail)
    sample = lines[:_DRAIN_LINES]
    drain_rate = len(sample) / cpu_seconds(peers.drain_job(sample), repeats=2)
    yield Figure(
        f"{name}, against Drain3",
        rate / drain_rate,
        "x",
        at_least=25,
        detail=f"against {drain_rate / 1e6:.3f} M",
    )


def hard_lines(statements: Sequence[Statement], real: Sequence[bytes], size: int) -> dict[str, list[bytes]]:
    """About `size` bytes of each kind."""
    chance = random.Random(4)
    texts = [" ".join(each.site.wordings[0].fragments) for each in statements]
    words = re.findall(rb"[A-Za-z]{2,}", " ".join(texts).encode())
    header = b"2026-09-21 10:15:02,114 INFO app.worker - "

    def prose(length: int) -> bytes:
        return b" ".join(chance.choices(words, k=length // 6))

    def noise() -> bytes:
        return b" ".join(bytes(chance.choices(range(97, 123), k=chance.randint(3, 9))) for _ in range(16))

    return {
        "text-heavy lines": [header + prose(600) for _ in range(size // 640)],
        "never-repeating lines": [header + noise() for _ in range(size // 150)],
        "100 KB lines of prose": [header + prose(100_000) for _ in range(size // 100_000)],
        "100 KB lines of other lines": [
            b" ".join(chance.choices(real, k=700)) for _ in range(size // 100_000)
        ],
    }


def run(inputs: Inputs) -> Iterator[Figure]:
    statements = corpus.statements(inputs)
    lines = corpus.mixed_lines(inputs, 500_000 if inputs.full else 100_000)
    matcher = Matcher(statements)
    real = sum(each.name != "variant" for each in statements)
    yield Figure("real statements in the library", real, at_least=corpus.LIBRARY_SIZE)
    yield Figure("time to index them", cpu_seconds(lambda: Matcher(statements)), "s")

    _, found = Inspector(matcher, Reader()).identify_lines(b"\n".join(lines))
    kinds = {
        "mixed lines": lines,
        "covered lines": [line for line, index in zip(lines, found, strict=True) if index >= 0],
        "uncovered lines": [line for line, index in zip(lines, found, strict=True) if index < 0],
        "lines of 2,000 statements": corpus.printed_lines(statements, len(lines) // 2),
    }
    for name, some in kinds.items():
        if len(some) >= 1000:
            yield from against_peers(inputs, name, statements, matcher, some)

    size = sum(map(len, lines))
    for name, hard in hard_lines(statements, lines, size // 4).items():
        usual, cost = in_turns(our_job(matcher, lines), our_job(matcher, hard))
        share = sum(map(len, hard)) / cost / (size / usual)
        yield Figure(f"{name}: share of the usual bytes per second", share, "x", at_least=0.25)

    many = corpus.grown(statements, 500_000 if inputs.full else 100_000)
    start = time.process_time()
    large = Matcher(many)
    detail = f"indexed in {time.process_time() - start:.1f} s"
    for name in ("mixed lines", "lines of 2,000 statements"):
        usual, cost = in_turns(our_job(matcher, kinds[name]), our_job(large, kinds[name]))
        name = f"{len(many):,} statements, {name}: share of their rate"
        yield Figure(name, usual / cost, "x", at_least=0.5, detail=detail)
