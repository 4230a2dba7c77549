from collections.abc import Iterable

from linestamp_symbols.model import Statement

class Matcher:
    def __init__(
        self, statements: Iterable[Statement] = (), version: str = "", *, names_only: bool = False
    ) -> None:
        """With `names_only` it is smaller, but cannot give its statements back."""
    def __len__(self) -> int: ...
    @property
    def version(self) -> str: ...
    def statement(self, index: int) -> Statement: ...
    def statement_of(self, pattern_hash: str) -> Statement | None: ...
