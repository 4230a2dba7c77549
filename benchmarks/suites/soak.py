"""Memory stays flat.

Two sidecars with the large library run side by side, for ten minutes with --full. Each is sent 5,000
lines a second, every one of a new shape, and is scraped every 15 seconds. One compacts, and samples with
a cap. The other's next hop reads and never acks, while half its senders keep retrying and half ask for
no ack. Growth compares the highest resident size of the last quarter with that of the second quarter.
"""

import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from benchmarks import corpus, traffic
from benchmarks.harness import Figure, Inputs
from benchmarks.suites.sidecar import rule
from tests.support.faults import FaultProxy
from tests.support.sidecar import Sidecar

SENDERS = 4
FRAME_LINES = 1_250
SCRAPE_SECONDS = 15
RULES = rule("*", '"compact"\nwhere = \'includes(text, "7 ms")\'') + rule("*", '"sample"\ncap = "10/m"')


def keep_sending(sidecar: Sidecar, seed: int, ack: bool, over: threading.Event) -> None:
    chance = random.Random(seed)
    while not over.is_set():
        with suppress(OSError), sidecar.sender(timeout=1 if ack else None) as sender:
            while not over.wait(1):
                sender.send(traffic.new_shapes(chance, FRAME_LINES), ack=ack)


def run(inputs: Inputs) -> Iterator[Figure]:
    seconds = 600 if inputs.full else 32
    with ExitStack() as stack:
        work = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=inputs.work)))
        sink = stack.enter_context(traffic.Sink())
        stalled = stack.enter_context(FaultProxy(int(sink.url.rpartition(":")[2])))
        stalled.set("mute")
        (work / "rules.toml").write_text(RULES)
        library = corpus.library_path(inputs)
        sidecars = {
            "ever-new shapes": Sidecar(
                work / "a", library=library, forward=sink.url, rules=work / "rules.toml"
            ),
            "next hop stalled": Sidecar(
                work / "b", library=library, forward=f"forward://127.0.0.1:{stalled.port}"
            ),
        }
        over = threading.Event()
        for sidecar in sidecars.values():
            stack.enter_context(sidecar)
            for seed in range(SENDERS):
                threading.Thread(
                    target=keep_sending, args=(sidecar, seed, seed % 2, over), daemon=True
                ).start()
        stack.callback(over.set)
        sizes: dict[str, list[float]] = {name: [] for name in sidecars}
        for second in range(seconds):
            time.sleep(1)
            for name, sidecar in sidecars.items():
                if second % SCRAPE_SECONDS == 5:
                    sidecar.get("/metrics")
                sizes[name].append(psutil.Process(sidecar.process.pid).memory_info().rss / 1e6)
        quarter = seconds // 4
        for name, samples in sizes.items():
            peaks = [max(samples[start : start + quarter]) for start in range(0, seconds, quarter)]
            counted = sidecars[name].metric("linestamp_events_total")
            by_quarter = ", ".join(f"{peak:.0f}" for peak in peaks)
            detail = f"{by_quarter} MB by quarter; {counted:,.0f} events in {seconds} s"
            growth = 100 * (peaks[3] / peaks[1] - 1)
            yield Figure(
                f"memory growth, {name}", growth, "%", at_most=5 if inputs.full else None, detail=detail
            )
