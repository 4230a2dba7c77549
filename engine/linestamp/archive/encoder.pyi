from linestamp.archive.index import Contents
from linestamp.codec.owned import Owned

class FrameEncoder:
    @property
    def held(self) -> int:
        """Bytes of memory."""
    def encode(self, withheld: bytes, lines: Owned, common_room: int) -> Contents:
        """Fill `lines`. Common tokens may grow to about `common_room` bytes."""
    def common_tokens(self) -> bytes:
        """Tokens that were left out of later frames, and so count for all."""
