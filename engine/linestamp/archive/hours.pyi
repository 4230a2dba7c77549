class HourSorter:
    def __init__(self, now_ns: int) -> None: ...
    @property
    def held(self) -> int: ...
    @property
    def crowded(self) -> bool:
        """It can take no further hour."""
    def fill(
        self, withheld: bytes | memoryview, offset: int, frame_bytes: int, room: int
    ) -> tuple[int, int | None]:
        """Take events from `offset` on. Returns the next offset, and the hour that now fills a frame, if any.

        It also stops once it holds `room` bytes, or is crowded.
        """
    def take(self, hour: int) -> bytes: ...
    def hours(self) -> list[int]: ...
