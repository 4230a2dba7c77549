from linestamp.meter.cells import Cells

class Batch:
    @property
    def forwarded(self) -> list[tuple[bytes, bytes | memoryview, int]]:
        """Frames for the next hop: tag, packed entries, and their count with markers and templates."""
    @property
    def withheld(self) -> bytes | memoryview:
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
    @property
    def first_time_ns(self) -> int: ...
    @property
    def template_bytes(self) -> int: ...
    def commit(self) -> None:
        """Count the batch, and keep its share of the caps."""
    def tally(self, cells: Cells) -> None:
        """Add each event to `cells`, at its own time. `Counters.describe` names their series."""
    def abandon(self) -> None:
        """Give its share of the caps back. Does nothing after `commit`."""
