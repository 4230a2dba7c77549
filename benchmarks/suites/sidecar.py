"""The whole sidecar beside Fluent Bit, in records per CPU-second of the whole process.

Both get the same bytes over loopback and send to the same acking sink. The sidecar has the large library
and ten rules (five drop, three sample, two offload) on middling patterns, so it forwards most of what it
gets. Frames hold 5,000 Kubernetes records, the 2 MB of a busy Fluent Bit's chunks, and come from two senders
that each wait for an ack. "Relay" is Fluent Bit with a forward input and output and nothing else; "filters"
adds a constant field, one counter and ten drop expressions. Docker-style frames and text lines are written
one to a system call. CPU counts until the process is idle, the archive's uploads included. The runs take
turns, and the best rate of each counts. Memory is the highest peak of resident size; S3 is a `minio`.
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
    return "".join(map(rule, patterns, TEN_ACTIONS, strict=False))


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

    def sidecar(self, load: Load, rules: str, listen: str = "forward", bucket: Bucket | None = None) -> float:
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
            assert counted == LINES * (self.repeats + 1), (counted, sidecar.log())
            self.peaks.append(traffic.peak_megabytes(sidecar.process.pid))
        return LINES * self.repeats / seconds

    def fluent_bit(self, load: Load, filters: str = "", text: bool = False) -> float:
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
                wait_until(lambda: self.sink.count - before >= LINES * repeats * (0.5 if filters else 1))

            seconds = traffic.cpu_of(peer.process.pid, job)
        return LINES * repeats / seconds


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

    many = ten + "".join(rule(hash_text(number * 7919), '"drop"') for number in range(1, 9_991))
    chunks = partial(traffic.send_acked, frames=frames)
    small, crowd = (partial(traffic.send_acked, frames=small_frames, connections=count) for count in (2, 8))
    one_by_one = partial(traffic.send_unacked, writes=singles)
    text = partial(traffic.send_unacked, writes=[line + b"\n" for line in lines])

    with tempfile.TemporaryDirectory(dir=inputs.work) as work, traffic.Sink() as sink:
        bench = Bench(Path(work), library, sink, 12 if inputs.full else 8)
        ours, theirs = partial(partial, bench.sidecar), partial(partial, bench.fluent_bit)
        usual = ours(chunks, ten)
        contests = [
            ("Kubernetes records, acks, ten rules", usual, theirs(chunks), 2, "relay"),
            (
                "the same, against stamp, counter and ten drops",
                usual,
                theirs(chunks, fluent_bit_filters(patterns)),
                5,
                "filters",
            ),
            ("everything offloaded", ours(chunks, OFFLOAD_ALL), usual, 1 / 3, "ten rules"),
            ("everything compacted", ours(chunks, rule("*", '"compact"')), usual, 1 / 3, "ten rules"),
            ("10,000 rules", ours(chunks, many), usual, 0.5, "ten rules"),
            ("frames of 500, from 8 senders", ours(crowd, ten), theirs(crowd), 2, "relay"),
            ("frames of 500, from 2 senders", ours(small, ten), theirs(small), 2, "relay"),
            ("one record per frame", ours(one_by_one, ten), theirs(one_by_one), 1, "relay"),
            ("text lines", ours(text, ten, "lines"), theirs(text, "", True), 1, "relay"),
        ]
        rates = {job: 0.0 for _, *jobs, _, _ in contests for job in jobs}
        for _ in range(3 if inputs.full else 1):
            rates = {job: max(best, job()) for job, best in rates.items()}
        for name, job, other, bar, peer in contests:
            detail = f"{rates[job]:,.0f} against {rates[other]:,.0f} ({peer})"
            yield Figure(name, rates[job] / rates[other], "x", at_least=bar, detail=detail)
        detail = f"{bench.peaks[0]:.0f} MB in the first row"
        yield Figure("peak resident memory", max(bench.peaks), "MB", at_most=120, detail=detail)
        yield Figure(
            "from launch to ready", median(bench.starts), "s", at_most=1, detail="median, with the library"
        )
        with running_minio(need_program("minio"), bench.folder()) as endpoint:
            bucket = Bucket(endpoint, "logs")
            bucket.client().create_bucket(Bucket=bucket.name)
            for senders in (2, 20):
                load = partial(traffic.send_acked, frames=frames, connections=senders)
                bench.sidecar(load, OFFLOAD_ALL, bucket=bucket)
                name = f"peak memory, everything offloaded to S3 by {senders} senders"
                yield Figure(name, bench.peaks[-1], "MB", at_most=120)
