from collections.abc import Mapping

class Templates:
    def __init__(self, *, durable_at_once: bool = False) -> None: ...
    def pending(self) -> dict[str, str]:
        """The text, by id, of each template that waits to be stored."""
    def confirm(self, stored: Mapping[str, str]) -> None:
        """These are durable: lines may now refer to them."""
