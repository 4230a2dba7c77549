"""Set the interpreter and the allocator up for a long-lived process that must stay small and prompt."""

import gc
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from linestamp.allocator import keep_freed_blocks, share_one_heap

# How long the event loop waits for a busy worker thread to hand over the interpreter.
SWITCH_SECONDS = 0.0005


def tune_process() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    with suppress(ValueError, OSError):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    share_one_heap()
    keep_freed_blocks(largest=3_500_000, in_all=8_000_000)  # a full chunk's events, but no archive object


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many objects that hold no cycles. Walking them would only stall the event loop."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
