"""`replay` and `stamp` as whole commands, start-up included, beside Hyperscan's matching alone.

Each file holds the corpus's mixed lines, repeated to size: as they are, as JSON lines, and in CRI's layout.
CPU time is the whole process's, on all cores. The two-core figure is wall time, against the same command
held to one core, and the two outputs must be equal.
"""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import corpus, peers
from benchmarks.harness import Figure, Inputs, cpu_seconds
from tests.support.programs import LINESTAMP

_DISTINCT_LINES = 100_000
_TIME = "2027-01-02T03:04:05.678901234Z"
_LAYOUTS: dict[str, Callable[[bytes], bytes]] = {
    "plain": lambda line: line,
    "JSON": lambda line: json.dumps({"time": _TIME, "level": "info", "msg": line.decode()}).encode(),
    "CRI": lambda line: b"%s stdout F %s" % (_TIME.encode(), line),
}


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
    return path


def run(inputs: Inputs) -> Iterator[Figure]:
    lines = corpus.mixed_lines(inputs, _DISTINCT_LINES)
    repeats = 100 if inputs.full else 30
    count = len(lines) * repeats
    peer_rate = len(lines) / cpu_seconds(peers.hyperscan_job(inputs, corpus.statements(inputs), lines))
    first, *others = sorted(os.sched_getaffinity(0))
    one, two = {first}, {first, *others[:1]}
    for layout, wrap in _LAYOUTS.items():
        path = _written(inputs.work / "replay.log", list(map(wrap, lines)), repeats)
        for command in ("replay", "stamp"):
            arguments = [command, path, "--library", corpus.library_path(inputs)]
            wall, cost = timed(arguments, two)
            detail = f"{count / cost / 1e6:.2f} M lines/s against {peer_rate / 1e6:.2f} M; {count:,} lines"
            name = f"{command}, {layout}"
            yield Figure(
                f"{name}, against Hyperscan", count / cost / peer_rate, "x", at_least=2, detail=detail
            )
            if layout == "plain" and others:
                if _digest(arguments, one) != _digest(arguments, two):
                    raise AssertionError(f"{command} gives another output on two cores")
                yield Figure(
                    f"{name}, two cores against one", timed(arguments, one)[0] / wall, "x", at_least=1.7
                )
        path.unlink()
    yield Figure("linestamp --help", timed(["--help"], two, repeats=5)[0], "s", at_most=0.2)
