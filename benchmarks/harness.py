"""What every suite takes and gives."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


class Unavailable(Exception):
    """An input or a peer is missing. The message says which, and the run goes on without the suite."""


@dataclass(frozen=True)
class Inputs:
    work: Path
    """Generated inputs are kept here between runs."""
    loghub: Path | None = None
    sources: Path | None = None
    """A folder of source trees, each named after its project: `zookeeper-3.4.5`, `nova-14.0.0`."""
    full: bool = False

    def need_loghub(self) -> Path:
        if self.loghub is None:
            raise Unavailable("needs --loghub")
        return self.loghub

    def need_source(self, name: str) -> Path:
        if self.sources is None or not (self.sources / name).exists():
            raise Unavailable(f"needs {name} under --sources")
        return self.sources / name


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    """`x` for a ratio to a peer, `%` for a value in percent, or any other unit."""
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""
    """The measurements behind the value, the peers' included."""

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)


def need_program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise Unavailable(f"no {name} on PATH")


def cpu_seconds(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time, over all threads of this process, that `job` took."""
    costs = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        costs.append(time.process_time() - start)
    return min(costs)
