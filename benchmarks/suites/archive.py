"""Writing the archive and searching it, beside `zstd -dc | rg` and DuckDB.

The archive holds the Loghub lines with fresh values, 9 ms apart: 1 million events, or 20 million with --full.
One line is planted ten times, far apart. Times are the best wall time of a few runs with the files in the
page cache, and each contender may use every core. A query is timed in a running process, with no index
cached, and includes writing its result. The peers always read the local files, which favours them in the
MinIO rows. The bars for rare values hold at the full size only.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from msgspec import msgpack

from benchmarks import archive_corpus as corpus
from benchmarks.corpus import kubernetes_records
from benchmarks.harness import Figure, Inputs, Unavailable, cpu_seconds, need_program
from linestamp.archive.layout import HOUR_NS
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.store import open_store
from linestamp.archive.writer import ArchiveWriter
from linestamp.insight.retriever_query import QueryResult, retriever_query
from linestamp.settings import Settings
from linestamp.units import size_text
from linestamp_symbols.identity import hash_text

START_MS = corpus.START_NS // 10**6
PATTERN = hash_text(corpus.PLANTED_PATTERN)
UUID = "7f3a9c1e-52b0-4d6e-8a17-c94e0b3d5f28"
RARE = {
    "word": 'includes(text, "ECONNREFUSED")',
    "pattern": f'pattern_hash == "{PATTERN}"',
    "UUID": f'word(text, "{UUID}")',
    "key=value number": "order == 48213907",
    "address": 'word(text, "10.48.207.113")',
}
# No index can help with these. The second has to unpack nearly every record.
SCANS = {
    'includes(text, "ss")': "contains(record.log, 'ss')",
    '!includes(text, "e")': "NOT contains(record.log, 'e')",
}
OLD_HOURS = 2_000


def _best(job: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return min(times), result


def _query(archive: str | Path, search: str, **arguments: Any) -> QueryResult:
    window = {"from_": START_MS, "to": START_MS + 10 * 86_400_000}
    data = retriever_query(Settings(archive=str(archive)), search=search, **window | arguments).data
    assert not data.partial_results
    return data


def _duckdb(folder: Path, condition: str) -> int:
    try:
        import duckdb
    except ImportError as error:
        raise Unavailable("needs duckdb") from error
    column = "pattern_hash: 'VARCHAR'" if "pattern_hash" in condition else "record: 'STRUCT(log VARCHAR)'"
    table = f"read_ndjson(?, columns = {{{column}}})"
    return duckdb.execute(
        f"SELECT count(*) FROM {table} WHERE {condition}", [f"{folder}/data/*/*/*"]
    ).fetchall()[0][0]


def _ripgrep(folder: Path, needle: str) -> int:
    unpack = [need_program("zstd"), "-dc", *sorted(folder.glob("data/*/*/*"))]
    with subprocess.Popen(unpack, stdout=subprocess.PIPE) as zstd:
        return int(subprocess.check_output([need_program("rg"), "-cF", needle], stdin=zstd.stdout))


def _writing(inputs: Inputs) -> Iterator[Figure]:
    count = 150_000
    events = corpus.Events(inputs.need_loghub(), lambda line: next(kubernetes_records([line]))).block(
        0, count
    )
    seconds = cpu_seconds(lambda: list(ObjectBuilder(["log"], time.time_ns()).build([events])), repeats=5)
    detail = f"JSON, zstd and index; {len(events) // count} bytes an event"
    yield Figure("CPU to archive a Kubernetes record", seconds / count * 1e6, "µs", detail=detail)


def _rare(where: str, archive: str | Path, peers: dict[str, float], full: bool) -> Iterator[Figure]:
    peer_times = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in peers.items())
    for kind, search in RARE.items():
        seconds, data = _best(lambda search=search: _query(archive, search), 3)
        assert data.events_matched == corpus.PLANTED_EVENTS
        read = data.diagnostics
        if where == "local":
            share = 100 * read.bytes_read / read.bytes_total
            detail = f"and {size_text(read.index_bytes_read)} of index, in {read.requests} reads"
            yield Figure(f"rare {kind}: data read", share, "%", at_most=1 if full else None, detail=detail)
        yield Figure(
            f"rare {kind}, {where}: against the faster peer",
            min(peers.values()) / seconds,
            "x",
            at_least=10 if full else None,
            detail=f"{seconds * 1000:.0f} ms; {peer_times}",
        )
    command = [Path(sys.executable).with_name("linestamp"), "query", "--json", "--archive", archive]
    command += ["--from", str(START_MS), "--search", RARE["word"]]
    seconds, _ = _best(lambda: subprocess.check_output(command), 2)
    yield Figure(
        f"rare word, {where}: whole command", min(peers.values()) / seconds, "x", detail=f"{seconds:.2f} s"
    )


def _scans(folder: Path, repeats: int) -> Iterator[Figure]:
    for search, condition in SCANS.items():
        ours, data = _best(lambda search=search: _query(folder, search, format="count"), repeats)
        theirs, count = _best(lambda condition=condition: _duckdb(folder, condition), repeats)
        assert data.events_matched == count and not data.diagnostics.frames_skipped
        detail = f"{ours:.2f} s; DuckDB {theirs:.2f} s"
        yield Figure(f"full scan for {search}: against DuckDB", theirs / ours, "x", at_least=1, detail=detail)


def _ageing(where: str, archive: str | Path) -> Iterator[Figure]:
    """`archive` is a scratch copy: it gets a small object for each of many earlier hours."""

    def one_hour() -> QueryResult:
        return _query(archive, RARE["word"], to=START_MS + 3_600_000, format="count")

    async def add_old_hours() -> None:
        settings = Settings(archive=str(archive))
        times = (corpus.START_NS - hours * HOUR_NS for hours in range(1, OLD_HOURS + 1))
        async with open_store(settings) as store:
            events = [
                msgpack.encode([time_ns, "app", 1, "old", 3, None, {"log": "old"}]) for time_ns in times
            ]
            await asyncio.gather(
                *(ArchiveWriter(store, settings).write(events[lane::8]) for lane in range(8))
            )

    young, before = _best(one_hour, 15)
    asyncio.run(add_old_hours())
    old, after = _best(one_hour, 15)
    assert before.diagnostics == after.diagnostics
    name = f"one-hour query, {where}: time after adding {OLD_HOURS:,} older hours"
    yield Figure(
        name,
        old / young,
        "x",
        at_most=1.5,
        detail=f"{young * 1000:.1f} ms, then {old * 1000:.1f} ms; the same reads",
    )


@contextmanager
def _in_minio(folder: Path, scratch: Path) -> Iterator[str]:
    from tests.support.s3 import Bucket, running_minio

    async def upload(url: str) -> None:
        async with open_store(Settings(archive=url)) as store:
            for path in [*folder.glob("data/*/*/*"), *folder.glob("index/*/*/*")]:
                await store.put(path.relative_to(folder).as_posix(), path.read_bytes())

    with running_minio(need_program("minio"), scratch) as endpoint:
        bucket = Bucket(endpoint, "benchmark")
        others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        with mock.patch.dict(os.environ, others | bucket.env, clear=True):
            bucket.client().create_bucket(Bucket=bucket.name)
            asyncio.run(upload(bucket.url))
            yield bucket.url


def run(inputs: Inputs) -> Iterator[Figure]:
    yield from _writing(inputs)
    folder = corpus.archive_of(inputs, 20_000_000 if inputs.full else 1_000_000)
    data, index = (
        sum(path.stat().st_size for path in folder.glob(f"{part}/*/*/*")) for part in ("data", "index")
    )
    yield Figure(
        "indexes, as a share of the data", 100 * index / data, "%", at_most=20, detail=size_text(data)
    )

    repeats = 1 if inputs.full else 2
    searches = {
        "zstd | rg": lambda: _ripgrep(folder, "ECONNREFUSED"),
        "DuckDB": lambda: _duckdb(folder, f"pattern_hash = '{PATTERN}'"),
    }
    peers = {}
    for name, search in searches.items():
        peers[name], count = _best(search, repeats)
        assert count == corpus.PLANTED_EVENTS
    yield from _rare("local", folder, peers, inputs.full)
    yield from _scans(folder, repeats)
    shutil.rmtree(folder / "results")
    with tempfile.TemporaryDirectory(dir=inputs.work) as scratch:
        yield from _ageing("local", shutil.copytree(folder, Path(scratch, "aged"), copy_function=os.link))
        with _in_minio(folder, Path(scratch, "minio")) as url:
            yield from _rare("MinIO", url, peers, inputs.full)
            if inputs.full:
                yield from _ageing("MinIO", url)
