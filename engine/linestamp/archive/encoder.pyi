class FrameEncoder:
    @property
    def held(self) -> int:
        """Bytes of memory."""
    def encode(self, withheld: bytes) -> tuple[bytes, bytes | None, int, int, int]:
        """The lines, their tokens (None if too many), their number, and the first and last time."""
    def common_tokens(self) -> bytes:
        """Tokens that were left out of later frames, and so count for all."""
