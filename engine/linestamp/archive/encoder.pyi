class Lines:
    """A frame's JSON. One serves all frames in turn, since fresh memory costs page faults."""

    def __buffer__(self, flags: int, /) -> memoryview: ...

class FrameEncoder:
    @property
    def held(self) -> int:
        """Bytes of memory."""
    def encode(self, withheld: bytes, lines: Lines) -> tuple[bytes | None, int, int, int]:
        """Fill `lines`. Returns their tokens (None if too many), their number, and the first and last time."""
    def common_tokens(self) -> bytes:
        """Tokens that were left out of later frames, and so count for all."""
