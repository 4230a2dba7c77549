"""A pipe of the usual 64 KB makes both of its ends wait for each other all the time."""

import fcntl
from contextlib import suppress


def widen_pipe(descriptor: int) -> None:
    """Does nothing to other files, or on other systems than Linux."""
    with suppress(OSError, AttributeError):
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
