class SeriesTable[Name]:
    def __len__(self) -> int: ...
    def name(self, place: int) -> Name: ...
    def drain(self, now: float) -> list[tuple[Name, int, int, int]]:
        """The growth since the last call, in events, bytes and emitted bytes, of each series that grew."""
    def expire(self, before: float) -> list[Name]:
        """Remove the drained series that last grew no later than `before`, or never did."""
    def snapshot(self) -> tuple[list[Name], memoryview]:
        """The names, and three totals for each, at one instant."""
