"""The delay that the sidecar adds to a frame of 500 Kubernetes records, at half load.

One sender times each frame from its first byte to its ack, and rests between frames so that it sends
half as many as it can. The median time of the same frames sent straight to the sink is taken off. The
sidecar has the large library and ten drop rules, so no frame waits for a sync. Then the same while
20,000 series are scraped over and over, while the rules and the library are reloaded over and over,
and while a spool of withheld events is uploaded to a folder. These are wall times: run on a quiet machine.
"""

import os
import random
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles

from benchmarks import corpus, traffic
from benchmarks.harness import Figure, Inputs
from benchmarks.suites.sidecar import LINES, middling_patterns, rule
from tests.support.forward import connect
from tests.support.sidecar import Sidecar

FRAME_RECORDS = 500
SERIES = 20_000


def timings(url: str, frames: list[bytes], going: Callable[[], bool]) -> list[float]:
    taken: list[float] = []
    with connect(url) as connection:
        for frame in cycle(frames):
            start = time.perf_counter()
            traffic.exchange(connection, frame)
            taken.append(time.perf_counter() - start)
            if len(taken) > 1 and not going():
                break
            time.sleep(median(taken[-15:]))
    return taken


def lasting(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() < deadline


def timings_during(url: str, frames: list[bytes], seconds: float, chore: Callable[[], object]) -> list[float]:
    going = lasting(seconds)

    def repeat() -> None:
        while going():
            chore()

    worker = threading.Thread(target=repeat)
    worker.start()
    taken = timings(url, frames, worker.is_alive)
    worker.join()
    return taken


def run(inputs: Inputs) -> Iterator[Figure]:
    seconds = 20 if inputs.full else 4
    library, lines = corpus.library_path(inputs), corpus.mixed_lines(inputs, LINES)
    entries = corpus.entries(corpus.kubernetes_records(lines))
    frames = traffic.forward_frames(entries, FRAME_RECORDS)
    ten_drops = "".join(rule(pattern, '"drop"') for pattern in middling_patterns(library, lines))
    with tempfile.TemporaryDirectory(dir=inputs.work) as work, traffic.Sink() as sink:
        direct = median(timings(sink.url, frames, lasting(1)))

        def figure(name: str, taken: list[float], bar: float) -> Figure:
            p99, middle, worst = quantiles(taken, n=100, method="inclusive")[98], median(taken), max(taken)
            detail = (
                f"median {(middle - direct) * 1e3:.1f} ms, worst {worst * 1e3:.0f} ms, {len(taken):,} frames"
            )
            return Figure(f"p99 added, {name}", (p99 - direct) * 1e3, "ms", at_most=bar, detail=detail)

        rules, copy = Path(work, "rules.toml"), shutil.copy(library, work)
        rules.write_text(ten_drops)
        with Sidecar(
            work, library=copy, rules=rules, forward=sink.url, max_series=SERIES * 5 // 4
        ) as sidecar:
            yield figure("steady", timings(sidecar.url, frames, lasting(seconds)), 5)

            def reload() -> None:
                os.utime(rules)
                os.utime(copy)
                time.sleep(1.5)

            yield figure("during reloads", timings_during(sidecar.url, frames, seconds, reload), 25)
            sidecar.send(traffic.new_shapes(random.Random(1), SERIES))
            scrapes = timings_during(sidecar.url, frames, seconds, lambda: sidecar.get("/metrics"))
            yield figure(f"during scrapes of {sidecar.metric('linestamp_series'):,.0f} series", scrapes, 25)
            yield figure("during uploads", timings_of_uploads(sidecar, rules, frames, seconds), 25)


def timings_of_uploads(sidecar: Sidecar, rules: Path, frames: list[bytes], seconds: float) -> list[float]:
    """Fill the spool while the archive is out of reach, then time frames until it is empty."""
    kept, archive = rules.read_text(), sidecar.state / "archive"
    sidecar.kill()
    archive.write_text("in the way")
    rules.write_text(rule("*", '"offload"'))
    traffic.send_acked(sidecar.start().url, frames * int(seconds))
    sidecar.kill()
    archive.unlink()
    rules.write_text(kept)
    return timings(sidecar.start().url, frames, lambda: any(sidecar.state.glob("spool/archive/*")))
