from collections.abc import Sequence

class JsonMessage:
    """Holds what was found in the last line read."""

    stamp: bytes | None
    """None if the line has no such field, or is no JSON object. Empty if the field is no text."""
    text: bytes | None
    def __init__(self, message_keys: Sequence[str], stamp_field: str) -> None: ...
    def read(self, line: bytes) -> None: ...
    def replaced(self, text: bytes) -> bytes:
        """The line with another message. Every other byte stays."""
