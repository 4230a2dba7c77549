"""When freed memory goes back to the system. Only glibc can be told."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def _call(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None)[function](*arguments)


def keep_freed_blocks(largest: int, in_all: int) -> None:
    """Smaller buffers are reused rather than faulted in again, and larger ones leave no gap in the heap."""
    _call("mallopt", _M_MMAP_THRESHOLD, largest)
    _call("mallopt", _M_TRIM_THRESHOLD, in_all)


def share_one_heap() -> None:
    """Otherwise each worker thread keeps a heap of its own, as large as its largest job."""
    _call("mallopt", _M_ARENA_MAX, 1)


def trim_heap() -> None:
    """Otherwise the gaps between large buffers stay resident."""
    _call("malloc_trim", 0)


def give_back_memory() -> None:
    """After many objects have been freed. The few that Python keeps for reuse would pin the pages of all."""
    gc.collect()
    trim_heap()
