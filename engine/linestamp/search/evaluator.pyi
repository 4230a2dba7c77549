from collections.abc import Sequence

from linestamp.search.tree import Expression

class Search:
    @property
    def tree(self) -> Expression: ...
    def __init__(self, expression: str | Expression, message_keys: Sequence[str]) -> None:
        """Raises `SearchError`, which points at the place."""
    def test(self, record: bytes, *, pattern_hash: int = 0, service: bytes = b"", severity: int = 0) -> bool:
        """Whether an event with this msgpack record matches."""
