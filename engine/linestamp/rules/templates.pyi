from collections.abc import Iterable

class Templates:
    def __init__(self, *, durable_at_once: bool = False) -> None: ...
    def __len__(self) -> int: ...
    def pending(self) -> dict[str, str]:
        """The text, by id, of each template that waits to be stored. Also expires idle templates."""
    def confirm(self, stored: Iterable[str]) -> None:
        """The templates with these ids are durable: lines may now refer to them."""
