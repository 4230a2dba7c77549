"""Settings of glibc's allocator. Others have none to change."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def _set(option: int, value: int) -> None:
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(option, value)


def keep_freed_blocks() -> None:
    """Otherwise each large buffer goes back to the kernel, and is faulted in again for the next."""
    _set(_M_TRIM_THRESHOLD, 32 << 20)
    _set(_M_MMAP_THRESHOLD, 32 << 20)


def share_one_heap() -> None:
    """Otherwise each worker thread keeps a heap of its own, as large as its largest job."""
    _set(_M_ARENA_MAX, 1)
