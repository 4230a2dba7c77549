from collections.abc import Iterator

class Batch:
    @property
    def forwarded(self) -> list[tuple[bytes, bytes, int]]:
        """Frames for the next hop: tag, packed entries, and their count with markers and templates."""
    @property
    def withheld(self) -> bytes:
        """For the archive: a run of `[time_ns, tag, hash, service, severity, metadata or nil, record]`."""
    @property
    def events(self) -> int: ...
    @property
    def withheld_events(self) -> int: ...
    @property
    def stripped_metadata(self) -> int:
        """Forwarded events that lost their own or their group's metadata, as `keep_metadata` is off."""
    @property
    def time_span(self) -> tuple[int, int] | None:
        """The earliest and latest time, in nanoseconds, among the events that have their own."""
    def commit(self) -> None:
        """Count the batch, and keep its share of the caps."""
    def commit_by_time(self, step_ns: int) -> Iterator[int]:
        """Commit one bucket of event time after another, earliest first, and yield the start of each."""
    def abandon(self) -> None:
        """Give its share of the caps back. Does nothing after `commit`."""
