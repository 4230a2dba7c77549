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
    def commit(self) -> None:
        """Count the batch, and keep its share of the caps."""
    def abandon(self) -> None:
        """Give its share of the caps back. Does nothing after `commit`."""
