from linestamp.archive.index import Contents

class Lines:
    """A frame's JSON. One serves all frames in turn, since fresh memory costs page faults."""

    def __buffer__(self, flags: int, /) -> memoryview: ...

class FrameEncoder:
    @property
    def held(self) -> int:
        """Bytes of memory."""
    def encode(self, withheld: bytes, lines: Lines, common_room: int) -> Contents:
        """Fill `lines`. Common tokens may grow to about `common_room` bytes."""
    def common_tokens(self) -> bytes:
        """Tokens that were left out of later frames, and so count for all."""
