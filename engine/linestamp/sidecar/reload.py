"""Load files again when they change. A bad one leaves the last good one in force."""

import asyncio
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from linestamp.sidecar.monitor import Monitor, cause_of, log

# Polling sees what notifications miss: a ConfigMap's swapped symlink, and network file systems.
POLL_SECONDS = 0.4


class Watched[Loaded]:
    """`load` runs on a thread, and `apply` on the event loop, between two batches."""

    def __init__(
        self,
        name: str,
        paths: Iterable[Path | None],
        load: Callable[[], Loaded],
        apply: Callable[[Loaded], None],
    ) -> None:
        self.name = name
        self.paths = [path for path in paths if path]
        self.load = load
        self.apply = apply
        self.error: str | None = None
        self.loaded: object = None

    def look(self) -> list[object]:
        return [identity(path) for path in self.paths]

    def load_first(self) -> Loaded:
        self.loaded = self.look()
        return self.load()

    def force(self) -> None:
        self.loaded = None

    async def run(self, monitor: Monitor, changed: Callable[[], None]) -> None:
        seen = None
        while self.paths:
            await asyncio.sleep(POLL_SECONDS)
            # Half a rule file can be valid, and drop more than the whole would. So wait until it is still.
            before, seen = seen, self.look()
            if seen == self.loaded or seen != before:
                continue
            try:
                loaded = await asyncio.to_thread(self.load)
                if self.look() != seen:
                    continue
                self.apply(loaded)
                del loaded
            except Exception as error:
                self.error = cause_of(error)
                monitor.errors["reload"] += 1
                log.error("keeping the last good %s: %s", self.name, self.error)
            else:
                self.error = None
                log.info("reloaded the %s", self.name)
            self.loaded = seen
            changed()


def identity(path: Path) -> object:
    try:
        found = path.stat()
    except OSError as error:
        return error.errno
    if not stat.S_ISREG(found.st_mode):
        return None  # a pipe would read as empty the second time
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
