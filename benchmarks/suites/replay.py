"""`replay` and `stamp` as whole commands, start-up included, beside Hyperscan's matching alone.

Each file holds the corpus's mixed lines, repeated to size: as they are, as JSON lines, and in CRI's layout.
CPU time is the whole process's, on two cores. The two-core figure is wall time, against the same command held
to one core, and the two outputs must be equal. Hyperscan and both runs take turns, and the least time of each
counts.
"""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks import corpus, peers
from benchmarks.harness import Figure, Inputs, cpu_seconds
from tests.support.programs import LINESTAMP

_DISTINCT_LINES = 100_000
_LAYOUTS: dict[str, Callable[[str, bytes], bytes]] = {
    "plain": lambda _, line: line,
    "JSON": lambda time, line: json.dumps({"time": time, "level": "info", "msg": line.decode()}).encode(),
    "CRI": lambda time, line: b"%s stdout F %s" % (time.encode(), line),
}


def _time_of(number: int) -> str:
    seconds, nanos = divmod(number * 7_654_321, 10**9)
    return f"{datetime.fromtimestamp(corpus.START_SECONDS + seconds, UTC):%FT%T}.{nanos:09}Z"


def timed(arguments: Sequence[object], cores: set[int], repeats: int = 2) -> tuple[float, float]:
    """The least wall and CPU seconds."""
    walls, costs = [], []
    for _ in range(repeats):
        start, before = time.perf_counter(), os.times()
        subprocess.run(**_command(arguments, cores), stdout=subprocess.DEVNULL, check=True)
        after = os.times()
        walls.append(time.perf_counter() - start)
        costs.append(sum(after[2:4]) - sum(before[2:4]))
    return min(walls), min(costs)


def _command(arguments: Sequence[object], cores: set[int]) -> dict:
    return {"args": [LINESTAMP, *map(str, arguments)], "preexec_fn": lambda: os.sched_setaffinity(0, cores)}


def _digest(arguments: Sequence[object], cores: set[int]) -> bytes:
    with subprocess.Popen(**_command(arguments, cores), stdout=subprocess.PIPE) as process:
        return hashlib.file_digest(process.stdout, "sha1").digest()


def _written(path: Path, lines: Sequence[bytes], repeats: int) -> Path:
    block = b"\n".join(lines) + b"\n"
    with path.open("wb") as file:
        file.writelines([block] * repeats)
    os.sync()  # or writing it back would take a core from the first command
    return path


def run(inputs: Inputs) -> Iterator[Figure]:
    lines = corpus.mixed_lines(inputs, _DISTINCT_LINES)
    repeats = 100 if inputs.full else 30
    count = len(lines) * repeats
    peer = peers.hyperscan_job(inputs, corpus.statements(inputs), lines)
    first, *others = sorted(os.sched_getaffinity(0))
    one, two = {first}, {first, *others[:1]}
    for layout, wrap in _LAYOUTS.items():
        wrapped = [wrap(_time_of(number), line) for number, line in enumerate(lines)]
        path = _written(inputs.work / "replay.log", wrapped, repeats)
        for command in ("replay", "stamp"):
            arguments = [command, path, "--library", corpus.library_path(inputs)]
            if _digest(arguments, one) != _digest(arguments, two):
                raise AssertionError(f"{command} gives another output on two cores")
            rounds = [
                (cpu_seconds(peer), *timed(arguments, two, 1), timed(arguments, one, 1)[0])
                for _ in range(5 if inputs.full else 2)
            ]
            peer_cost, wall, cost, wall_alone = map(min, zip(*rounds, strict=True))
            rate, peer_rate, name = count / cost, len(lines) / peer_cost, f"{command}, {layout}"
            detail = f"{rate / 1e6:.2f} M lines/s against {peer_rate / 1e6:.2f} M; {count:,} lines"
            yield Figure(f"{name}, against Hyperscan", rate / peer_rate, "x", at_least=2, detail=detail)
            if others:
                detail = f"{wall:.2f} s against {wall_alone:.2f} s"
                yield Figure(
                    f"{name}, two cores against one", wall_alone / wall, "x", at_least=1.7, detail=detail
                )
        path.unlink()
    yield Figure("linestamp --help", timed(["--help"], two, repeats=5)[0], "s", at_most=0.2)
