"""What a sidecar says about itself in its state folder, for tools that run beside it."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from linestamp.errors import LinestampError
from linestamp_symbols.library import replace_file

FORMAT = 1
STATUS_FILE = "status.json"
REFRESH_SECONDS = 5.0
SEGMENT_SUFFIX = ".spool"

Queue = Literal["archive", "forward"]


class Status(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    started: float = 0.0
    updated: float = 0.0
    stopped: bool = False
    listen: list[str] = []
    metrics: str | None = None
    rules_path: str | None = None
    rules_version: str | None = None
    library_versions: list[str] = []
    reload_errors: dict[str, str] = {}

    @property
    def running(self) -> bool:
        """A killed sidecar cannot say that it stopped, so its status goes stale instead."""
        return not self.stopped and time.time() - self.updated < 3 * REFRESH_SECONDS


class Waiting(msgspec.Struct, frozen=True):
    """What a spool queue holds, and when the oldest of it arrived, in epoch seconds."""

    bytes: int
    since: float | None


class Versioned(msgspec.Struct):
    format: int


def write_status(state: Path, status: Status) -> None:
    replace_file(state / STATUS_FILE, msgspec.json.encode(status))


def read_status(state: Path) -> Status | None:
    """None if no sidecar has run on this folder."""
    path = state / STATUS_FILE
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=Versioned).format > FORMAT:
            raise LinestampError(f"{path} was written by a newer linestamp; upgrade to read it")
        return msgspec.json.decode(content, type=Status)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.DecodeError) as error:
        raise LinestampError(f"cannot read {path}: {error}") from error


def queue_folder(state: Path, queue: Queue) -> Path:
    return state / "spool" / queue


def segment_files(folder: Path) -> list[Path]:
    """Oldest first. Each is named after the nanosecond it was started in."""
    return sorted(path for path in folder.glob(f"*{SEGMENT_SUFFIX}") if path.stem.isdecimal())


def waiting(state: Path, queue: Queue) -> Waiting:
    """Read from the spool itself, so it holds whether or not a sidecar is running."""
    sizes = {}
    for path in segment_files(queue_folder(state, queue)):
        with suppress(FileNotFoundError):
            sizes[int(path.stem)] = path.stat().st_size
    return Waiting(sum(sizes.values()), min(sizes) / 1e9 if sizes else None)
