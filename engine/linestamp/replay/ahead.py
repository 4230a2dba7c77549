"""Work ahead on spare cores, and still hand results over in order."""

import ctypes
import platform
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from linestamp.cores import usable_cores

Result = TypeVar("Result")

# Reading and deciding stay on one thread, which keeps no more than this many others busy.
_MOST_WORKERS = 4
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _keep_freed_blocks() -> None:
    """Otherwise each block's buffers go back to the kernel, and are faulted in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 32 << 20)


def run_ahead(jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    _keep_freed_blocks()
    cores = usable_cores()
    if cores == 1:
        yield from (job() for job in jobs)
        return
    workers = min(cores, _MOST_WORKERS)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for job in jobs:
            running.append(pool.submit(job))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
