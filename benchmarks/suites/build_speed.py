"""Time to build one library from real projects with two workers, scaled to a million lines.

The default is about 0.3 million lines of Java, C and Python. --full adds Go, C#, C++ and more C, to pass a
million. CPU time is that of this process and its workers; tests in the projects are skipped and not counted.
"""

import os
import time
from collections.abc import Iterator

from benchmarks.harness import Figure, Inputs
from linestamp_symbols.build import build

PROJECTS = ["zookeeper-3.4.5", "openssh-6.6p1", "nova-14.0.0"]
MORE = ["prometheus", "jellyfin", "brpc", "redis"]


def run(inputs: Inputs) -> Iterator[Figure]:
    trees = [inputs.need_source(name) for name in PROJECTS + MORE * inputs.full]
    cpu_before, before = sum(os.times()[:4]), time.perf_counter()
    result = build(trees, jobs=2)
    cpu, wall = sum(os.times()[:4]) - cpu_before, time.perf_counter() - before
    millions = result.source_lines / 1e6
    detail = (
        f"{result.source_lines:,} lines and {len(result.library.statements):,} statements in {wall:.1f} s"
    )
    yield Figure("a million lines, two workers", wall / millions, "s", at_most=60, detail=detail)
    yield Figure("a million lines, CPU time", cpu / millions, "s", at_most=120)
