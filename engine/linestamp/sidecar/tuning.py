"""Set the interpreter and the allocator up for a long-lived process that must stay small and prompt."""

import ctypes
import gc
import platform
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# How long the event loop waits for a busy worker thread to hand over the interpreter.
SWITCH_SECONDS = 0.0005
M_ARENA_MAX = -8


def tune_process() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    with suppress(ValueError, OSError):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each worker thread keeps a heap of its own, as large as its largest job.
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many objects that hold no cycles. Walking them would only stall the event loop."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
