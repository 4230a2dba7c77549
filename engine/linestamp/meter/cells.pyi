from collections.abc import Iterator

Columns = list[tuple[int, bytes]]
NO_COLUMNS: Columns

class Cells:
    step: int
    def __init__(self, step: int) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        """Each cell's start, series and bytes."""
    def add(self, moment: int, series: int, events: int, size: int, emitted: int) -> int: ...
    def add_all(self, other: Cells, numbers: dict[int, int] | None = None) -> None:
        """`numbers` maps those of the other's series that count to ours."""
    def sizes(self) -> dict[int, int]:
        """The bytes of each bucket, by its start."""
    def spans(self) -> dict[int, list[int]]:
        """For each series, the start of its first and of its last bucket."""
    def buckets(self) -> Iterator[tuple[int, Columns]]:
        """In order, each start with its columns as docs/formats/history.md has them."""
