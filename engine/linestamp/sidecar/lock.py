"""One sidecar to a state folder."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linestamp.errors import LinestampError
from linestamp.folders import make_folder


@contextmanager
def state_lock(state: Path) -> Iterator[None]:
    """The kernel lets go when the process ends, however it ends."""
    try:
        make_folder(state)
        file = (state / "lock").open("a+")
    except OSError as error:
        raise LinestampError(f"cannot use {state} as the state folder: {error.strerror}") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LinestampError(
                f"the state folder {state} is locked by another running sidecar; give each its own --state"
            ) from None
        yield
