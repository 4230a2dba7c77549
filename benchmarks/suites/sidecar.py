"""The whole sidecar beside Fluent Bit, in records per CPU-second of the whole process.

Both get the same bytes over loopback and send to the same acking sink. The sidecar has the large library
and ten rules (five drop, three sample, two offload) on middling patterns, so it forwards most of what it
gets. Frames hold 5,000 Kubernetes records, the 2 MB of a busy Fluent Bit's chunks, and come from two senders
that each wait for an ack. Frames of 500 are timed too. "Relay" is Fluent Bit
with a forward input and output and nothing else; "filters" adds a constant field, one counter and ten
drop expressions. Docker-style frames and text lines are written one to a system call. CPU counts until
the process is idle, the archive's uploads included. Memory is the peak resident size; S3 is a `minio`.
"""

import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from msgspec.msgpack import encode

from benchmarks import corpus, traffic
from benchmarks.harness import Figure, Inputs, need_program
from linestamp import Stamper
from linestamp_symbols.identity import hash_text
from tests.support import fluent_bit as fb
from tests.support.forward import wait_until
from tests.support.programs import free_port
from tests.support.s3 import Bucket, running_minio
from tests.support.sidecar import Sidecar

LINES = 100_000
FRAME_RECORDS = 5_000
TEN_ACTIONS = ['"drop"'] * 5 + ['"sample"\nrate = 0.5'] * 3 + ['"offload"'] * 2

Load = Callable[[str], None]


def rule(pattern: str, action: str) -> str:
    return f'[[rule]]\npattern = "{pattern}"\naction = {action}\n'


OFFLOAD_ALL = rule("*", '"offload"\nerrors = true')


def middling_patterns(library: Path, lines: list[bytes]) -> dict[str, bytes]:
    """Ten hashes, each with one of its lines."""
    stamper = Stamper(library=[library])
    hashes = [stamper.stamp(line).pattern_hash for line in lines[:20_000]]
    return {pattern: lines[hashes.index(pattern)] for pattern, _ in Counter(hashes).most_common(30)[-10:]}


def ten_rules(patterns: dict[str, bytes]) -> str:
    return "".join(map(rule, patterns, TEN_ACTIONS))


def fluent_bit_filters(patterns: dict[str, bytes]) -> str:
    phrases = [max(re.findall(rb"[A-Za-z][A-Za-z ]*[A-Za-z]", line), key=len) for line in patterns.values()]
    counter = {
        "metric_mode": "counter",
        "metric_name": "lines",
        "metric_description": "lines",
        "tag": "counts",
    }
    return (
        fb.section("FILTER", name="modify", match="kube.*", add="pattern_hash 4Kjc7PHLWqY")
        + fb.section("FILTER", name="log_to_metrics", match="kube.*", flush_interval_sec=1, **counter)
        + fb.section("FILTER", name="grep", match="kube.*")
        + "".join(f"    exclude log {phrase.decode()}\n" for phrase in phrases)
    )


class Bench:
    def __init__(self, work: Path, library: Path, sink: traffic.Sink, repeats: int) -> None:
        self.work, self.library, self.sink, self.repeats = work, library, sink, repeats
        self.peaks: list[float] = []
        self.starts: list[float] = []

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.work))

    def sidecar(
        self, load: Load, records: int, rules: str, listen: str = "forward", bucket: Bucket | None = None
    ) -> float:
        folder = self.folder()
        (folder / "rules.toml").write_text(rules)
        settings = {
            "library": self.library,
            "rules": "rules.toml",
            "forward": self.sink.url,
            "upload_seconds": 1,
            "archive": bucket and bucket.url,
        }
        with Sidecar(folder, bucket and bucket.env, listen=f"{listen}://127.0.0.1:0", **settings) as sidecar:
            self.starts.append(time.time() - sidecar.launched)

            def job() -> None:
                for _ in range(self.repeats):
                    load(sidecar.url)
                wait_until(lambda: not any(sidecar.state.glob("spool/*/*")), 300)

            load(sidecar.url)  # templates become durable, and buffers reach their size
            traffic.cpu_of(sidecar.process.pid, lambda: time.sleep(1))
            seconds = traffic.cpu_of(sidecar.process.pid, job)
            counted = sidecar.metric("linestamp_events_total")
            assert counted == records * (self.repeats + 1), (counted, sidecar.log())
            self.peaks.append(traffic.peak_megabytes(sidecar.process.pid))
        return records * self.repeats / seconds

    def fluent_bit(self, load: Load, records: int, filters: str = "", text: bool = False) -> float:
        port, repeats = free_port(), max(1, self.repeats // (4 if filters else 2))
        lines = fb.section(
            "INPUT", name="tcp", listen="127.0.0.1", port=port, format="none", tag="kube.lines"
        )
        config = fb.section("SERVICE", flush=0.2) + (lines if text else fb.forward_input(port)) + filters
        with fb.FluentBit(self.folder(), config + fb.forward_output(self.sink.url, "kube.*"), port) as peer:
            url, before = f"forward://127.0.0.1:{port}", self.sink.count

            def job() -> None:
                for _ in range(repeats):
                    load(url)
                wait_until(lambda: self.sink.count - before >= records * repeats * (0.5 if filters else 1))

            seconds = traffic.cpu_of(peer.process.pid, job)
        return records * repeats / seconds


def ratio(name: str, ours: float, theirs: float, bar: float, peer: str) -> Figure:
    return Figure(
        name, ours / theirs, "x", at_least=bar, detail=f"{ours:,.0f} against {theirs:,.0f} ({peer})"
    )


def run(inputs: Inputs) -> Iterator[Figure]:
    need_program("fluent-bit")
    library, lines = corpus.library_path(inputs), corpus.mixed_lines(inputs, LINES)
    patterns = middling_patterns(library, lines)
    ten = ten_rules(patterns)
    entries = corpus.entries(corpus.kubernetes_records(lines))
    frames, small_frames = (traffic.forward_frames(entries, size) for size in (FRAME_RECORDS, 500))
    docker = {"container_id": "5f3a" * 16, "container_name": "/cart", "source": "stdout"}
    singles = [
        encode([traffic.TAG, corpus.START_SECONDS, docker | {"log": line.decode(errors="replace")}])
        for line in lines
    ]

    def chunks(url: str) -> None:
        traffic.send_acked(url, frames)

    with tempfile.TemporaryDirectory(dir=inputs.work) as work, traffic.Sink() as sink:
        bench = Bench(Path(work), library, sink, 30 if inputs.full else 8)
        usual = bench.sidecar(chunks, LINES, ten)
        yield ratio("Kubernetes records, acks, ten rules", usual, bench.fluent_bit(chunks, LINES), 2, "relay")
        filtered = bench.fluent_bit(chunks, LINES, fluent_bit_filters(patterns))
        yield ratio("the same, against stamp, counter and ten drops", usual, filtered, 5, "filters")
        many = ten + "".join(rule(hash_text(number * 7919), '"drop"') for number in range(1, 9_991))
        for name, rules, bar in (
            ("everything compacted", rule("*", '"compact"'), 1 / 3),
            ("everything offloaded", OFFLOAD_ALL, 1 / 3),
            ("10,000 rules", many, 0.5),
        ):
            yield ratio(name, bench.sidecar(chunks, LINES, rules), usual, bar, "ten rules")
        for senders in (2, 8):
            load = partial(traffic.send_acked, frames=small_frames, connections=senders)
            name = f"frames of 500, from {senders} senders"
            yield ratio(name, bench.sidecar(load, LINES, ten), bench.fluent_bit(load, LINES), 2, "relay")
        for name, writes, listen in (
            ("one record per frame", singles, "forward"),
            ("text lines", [line + b"\n" for line in lines], "lines"),
        ):
            load = partial(traffic.send_unacked, writes=writes)
            ours = bench.sidecar(load, LINES, ten, listen)
            yield ratio(name, ours, bench.fluent_bit(load, LINES, text=listen == "lines"), 1, "relay")
        peaks = "in the order above: " + ", ".join(f"{peak:.0f}" for peak in bench.peaks)
        yield Figure("peak resident memory", max(bench.peaks), "MB", at_most=120, detail=peaks)
        yield Figure(
            "from launch to ready", median(bench.starts), "s", at_most=1, detail="median, with the library"
        )
        with running_minio(need_program("minio"), bench.folder()) as endpoint:
            bucket = Bucket(endpoint, "logs")
            bucket.client().create_bucket(Bucket=bucket.name)
            for senders in (2, 20):
                load = partial(traffic.send_acked, frames=frames, connections=senders)
                bench.sidecar(load, LINES, OFFLOAD_ALL, bucket=bucket)
                name = f"peak memory, everything offloaded to S3 by {senders} senders"
                yield Figure(name, bench.peaks[-1], "MB", at_most=120)
