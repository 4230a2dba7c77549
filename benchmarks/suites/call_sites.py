"""Accuracy against truth that nobody labelled.

Real programs run on loopback with logging that reports the call site: Python libraries at DEBUG, a three-node
ensemble of Debian's ZooKeeper 3.8.0, and Debian's Prometheus 2.42.0. The call site is cut out of each line,
the line is stamped, and its hash is compared with the library's statement at that file and line. A twin with
the same text, level and logger counts as right. Lines whose call site has no statement are counted apart.
At most 100 lines of each call site are scored.

The lines are recorded once and kept under --work, beside the misses. The sources are Debian's own
(`apt-get source zookeeper prometheus`), so that line numbers agree.
"""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks.call_sites import prometheus, python_libraries, zookeeper
from benchmarks.call_sites.scoring import Printed, score
from benchmarks.harness import Figure, Inputs
from linestamp_symbols.build import build
from linestamp_symbols.library import save


def run(inputs: Inputs) -> Iterator[Figure]:
    (work := inputs.work / "call_sites").mkdir(exist_ok=True)
    yield from _figures("Python libraries", python_libraries.record(), python_libraries.sources(), work)
    lines = _recorded(work / "zookeeper.json", zookeeper.record)
    yield from _figures("ZooKeeper from its jar", lines, [zookeeper.JAR], work)
    yield from _figures("ZooKeeper from source", lines, [inputs.need_source("zookeeper-3.8.0")], work)
    source = inputs.need_source("prometheus-2.42.0")
    lines = _recorded(work / "prometheus.json", prometheus.record)
    yield from _figures("Prometheus", lines, [source], work, shows_logger=False)


def _recorded(path: Path, record: Callable[[Path], list[Printed]]) -> list[Printed]:
    if not path.exists():
        with tempfile.TemporaryDirectory() as folder:
            path.write_text(json.dumps(record(Path(folder))))
    return [Printed(*each) for each in json.loads(path.read_text())]


def _figures(
    name: str, lines: list[Printed], sources: Sequence[Path], work: Path, shows_logger: bool = True
) -> Iterator[Figure]:
    library = work / f"{name.lower().replace(' ', '-')}.lib"
    save(build(sources).library, library)
    result = score(lines, library, shows_logger=shows_logger)
    library.with_suffix(".misses").write_text("".join(f"{miss}\n" for miss in result.misses()))
    detail = (
        f"{result.judged:,} lines of {result.statements} statements; {len(result.twin):,} given a twin; "
        f"{len(result.absent):,} more lines have no statement at their call site"
    )
    yield Figure(
        f"{name}: lines given their statement", result.right_percent, "%", at_least=99, detail=detail
    )
    yield Figure(f"{name}: lines given another", result.wrong_percent, "%", at_most=0.1)
