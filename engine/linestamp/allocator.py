"""When freed memory goes back to the system. Only glibc can be told."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def _call(function: str, *arguments: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None)[function](*arguments)


def keep_freed_blocks() -> None:
    """Otherwise each large buffer goes back to the kernel, and is faulted in again for the next."""
    _call("mallopt", _M_TRIM_THRESHOLD, 32 << 20)
    _call("mallopt", _M_MMAP_THRESHOLD, 32 << 20)


def share_one_heap() -> None:
    """Otherwise each worker thread keeps a heap of its own, as large as its largest job."""
    _call("mallopt", _M_ARENA_MAX, 1)


def give_back_memory() -> None:
    """After many objects have been freed. The few that Python keeps for reuse would pin the pages of all."""
    gc.collect()
    _call("malloc_trim", 0)
