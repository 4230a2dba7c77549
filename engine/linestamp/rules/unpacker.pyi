VERSION: int

def template_id(message: bytes, stamp: bytes) -> str | None:
    """None unless the message is compacted. `stamp` is the record's, or empty if it has none."""

def verbatim(message: bytes) -> bytes | None:
    """The original, if this compacted message needs no template."""

def unpack(message: bytes, template: bytes) -> bytes | None:
    """The original, or None if the values don't fit the template."""
