from collections.abc import Callable, Iterable
from pathlib import Path

class Appender:
    def __init__(self, name: str) -> None: ...
    def start(
        self,
        path: Path,
        position: int,
        pieces: Iterable[bytes | memoryview],
        done: Callable[[OSError | None], None],
    ) -> None:
        """One write at a time. At position 0 the file is made. After an error it is as long as it was."""
