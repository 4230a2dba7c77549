"""How long the tools take on a week of embedded history with 10,000 patterns.

Rates follow a power law from 200 events a second down to about one a minute. The history is as a sidecar
leaves it: five-minute and hourly buckets for eight days, and ten-second ones for the last four hours, with a
cascade in the last half hour. Each figure is the CPU time of the whole command, start-up included.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.harness import Figure, Inputs
from linestamp.insight.times import iso
from linestamp.meter import history_format as stored
from linestamp.meter.cells import Cells
from linestamp.meter.history_format import DAY, HOUR, LIVE
from linestamp_symbols.identity import IDENTITY_EPOCH
from tests.support.histories import STAMP_BYTES, START, hash_of

PATTERNS = 10_000
END = START + 8 * DAY
FINE_FROM, ONSET = END - 4 * HOUR, END - 1_200
CAUSE, ANCHOR = 300, 200


def write_week(state: Path) -> None:
    """Rows go straight into the file: the sidecar's writer would take a week's worth of CPU over them."""
    random = np.random.default_rng(0)
    rates, sizes = 200 / np.arange(1, PATTERNS + 1), random.integers(80, 400, PATTERNS)
    with closing(stored.open_for_writing(state / stored.FILE_NAME)) as database, database:
        for row in range(PATTERNS):
            labels = [hash_of(str(row)), f"pattern_{row}", f"service{row % 60}", "INFO", "passed"]
            values = (row + 1, LIVE, IDENTITY_EPOCH, msgspec.json.encode(labels).decode(), START, END // DAY)
            database.execute("INSERT INTO series VALUES (?, ?, ?, 'pattern', ?, ?, ?)", values)
        thinned = [(hour,) for hour in range(START, FINE_FROM, HOUR)]
        database.executemany("INSERT INTO thinned VALUES (?, 300)", thinned)

        def bucket(start: int, step: int) -> np.ndarray:
            finer = {HOUR: 300, 300: 10 if start >= FINE_FROM else 0}.get(step)
            if finer:
                events = sum(bucket(part, finer) for part in range(start, start + step, finer))
            else:
                mean = rates * step * (1 + 0.3 * np.sin(2 * np.pi * start / DAY))
                mean[[CAUSE, ANCHOR]] *= [1 + 9 * (start >= ONSET - 120), 1 + 9 * (start >= ONSET)]
                events = random.poisson(mean)
            rows = np.flatnonzero(events)
            amounts = (events[rows] * size for size in (1, sizes[rows], sizes[rows] + STAMP_BYTES))
            cells = Cells(step)
            for cell in zip((rows + 1).tolist(), *map(np.ndarray.tolist, amounts), strict=True):
                cells.add(start, *cell)
            packed = stored.packer()(dict(cells.buckets())[start])
            database.execute("INSERT INTO buckets VALUES (NULL, ?, ?, ?, ?)", (LIVE, step, start, packed))
            return events

        for hour in range(START, END, HOUR):
            bucket(hour, HOUR)


def timed(state: Path, seconds: int, *command: str, repeats: int = 1) -> tuple[float, dict]:
    flags = ["--state", str(state), "--from", iso(END - seconds), "--to", iso(END), "--json"]
    costs = []
    for _ in range(repeats):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            [sys.executable, "-m", "linestamp", *command, *flags], capture_output=True, check=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        costs.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(costs), json.loads(done.stdout)["data"]


def run(inputs: Inputs) -> Iterator[Figure]:
    state = inputs.work / "week"
    if not (state / "done").exists():
        (state / stored.FILE_NAME).unlink(missing_ok=True)
        write_week(state)
        (state / "done").touch()
    yield Figure("size of the history", (state / stored.FILE_NAME).stat().st_size / 1e6, "MB")
    for span, seconds in (("an hour", HOUR), ("a day", DAY), ("the week", 7 * DAY)):
        cost, data = timed(state, seconds, "top", repeats=2)
        yield Figure(
            f"top_patterns over {span}", cost, "s", at_most=1, detail=f"{data['total_patterns']:,} patterns"
        )
        for kind, anchor in (("a hash", hash_of(str(ANCHOR))), ("`environment`", "environment")):
            cost, data = timed(state, seconds, "investigate", anchor)
            found = [link["pattern"] for link in data["chain"][:1]] == [f"pattern_{CAUSE}"]
            detail = "found the cause" if found else "MISSED the cause"
            yield Figure(f"investigate {kind} over {span}", cost, "s", at_most=3, detail=detail)
    for command in (("trend", hash_of("7")), ("savings",), ("plan",), ("mitigate", hash_of("7"))):
        yield Figure(f"{command[0]} over the week", timed(state, 7 * DAY, *command)[0], "s")
