from linestamp.search.evaluator import Search
from linestamp.search.tree import Field

class Scanner:
    """For one thread at a time."""

    def __init__(
        self, search: Search, start_ns: int, end_ns: int, bucket_ns: int, group: Field | None
    ) -> None: ...
    @property
    def damaged_lines(self) -> int: ...
    def scan(self, lines: bytes, keep: bool, earliest_ns: int, latest_ns: int) -> list[tuple[int, bytes]]:
        """Count the matches. Returns the time and line of those from `earliest_ns` to `latest_ns`."""
    def describe(self, lines: bytes) -> list[tuple[bytes, str | None, dict[str, str]]]:
        """Each match, uncounted, with its message and the pairs in that."""
    def take_kept(self) -> bytes: ...
    def take_counts(self) -> list[tuple[int, str, int, int, int, str, int]]:
        """Hash, service, severity, day, bucket, group and count. A key may recur."""
