"""Compressed bytes to pieces of whole lines."""

from collections.abc import Iterator
from compression import zstd

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.units import size_text

PIECE_BYTES = 512 << 10


class DamagedError(LinestampError):
    pass


class Inflater:
    """Takes a run of frames, cut anywhere. Memory is one piece, or one line if that is longer."""

    def __init__(self) -> None:
        self._frame: zstd.ZstdDecompressor | None = None
        self._line = bytearray()
        self.frames = 0

    def feed(self, compressed: bytes | memoryview, *, last: bool) -> Iterator[bytes]:
        while compressed or (self._frame and not self._frame.needs_input):
            self._frame = frame = self._frame or zstd.ZstdDecompressor()
            try:
                piece = frame.decompress(compressed, PIECE_BYTES)
            except zstd.ZstdError as error:
                raise DamagedError(f"damaged data ({error})") from error
            compressed = frame.unused_data
            if frame.eof:
                self._frame = None
                self.frames += 1
            yield from self._whole_lines(piece)
        if last and self._frame:
            raise DamagedError("it is cut short")
        if last and self._line:
            yield from self._whole_lines(b"\n")

    def _whole_lines(self, piece: bytes) -> Iterator[bytes]:
        end = piece.rfind(b"\n") + 1
        if end:
            yield b"".join([self._line, piece[:end]]) if self._line else piece[:end]
            self._line.clear()
        self._line += piece[end:]
        if len(self._line) > limits.ARCHIVE_LINE_BYTES:
            raise DamagedError(f"a line is longer than {size_text(limits.ARCHIVE_LINE_BYTES)}")
