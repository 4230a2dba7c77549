"""Choosing an object's frames, while reading as little of its index as will do."""

from collections.abc import Awaitable, Callable

from linestamp.archive import layout
from linestamp.archive.bloom import filters_holding, slice_of
from linestamp.archive.evidence import Every, Evidence, Some, Token
from linestamp.archive.index import CHECKSUM, check_slice, header_end, read_header

Read = Callable[[int, int], Awaitable[bytes | None]]

# A first read of this share of the data's size, or these bytes, nearly always holds the whole header.
HEADER_SHARE = 1 / 800
HEADER_BYTES = 2048
# What one more request is taken to cost, as bytes read.
REQUEST_BYTES = 16 << 10


class IndexReader:
    """Raises `UnusableIndexError`. A set of frames is an integer with a bit for each."""

    def __init__(self, read: Read, start: bytes) -> None:
        self.header = read_header(start)
        self.decisions: list[tuple[int, int, int]] = []
        """Each token tested, with the number of frames before and after."""
        self._read, self._start = read, start
        self._label_widths = [frame.label_width for frame in self.header.frames]
        self._word_widths = [*(frame.width for frame in self.header.frames), self.header.common_width]
        self.data_size = sum(frame.size for frame in self.header.frames)
        self._frame_size = self.data_size / max(len(self.header.frames), 1)
        self._slices: dict[int, bytes] = {}
        self._cost = 0

    @classmethod
    async def open(cls, read: Read, data_size: int) -> IndexReader | None:
        """None if there is no index."""
        start = await read(0, HEADER_BYTES + int(data_size * HEADER_SHARE))
        if start is None:
            return None
        if len(start) < (end := header_end(start)):
            start += await read(len(start), min(end - len(start), data_size)) or b""
        return cls(read, start)

    async def choose(self, evidence: Evidence, start_ns: int, end_ns: int) -> int:
        in_window = sum(
            1 << number
            for number, frame in enumerate(self.header.frames)
            if layout.overlaps(frame.first_ms, frame.last_ms, start_ns, end_ns)
        )
        return await self._narrow(evidence, in_window)

    async def _narrow(self, evidence: Evidence, frames: int) -> int:
        if not frames:
            return 0
        if isinstance(evidence, Every):
            return await self._narrow_by_every(evidence, frames)
        if isinstance(evidence, Some):
            found = 0
            for part in evidence.parts:
                found |= await self._narrow(part, frames & ~found)
            return found
        holding = await self._holding(evidence)
        is_common = self.header.common_width and holding >> len(self.header.frames)
        kept = frames if is_common else frames & holding
        self.decisions.append((evidence.hash, frames.bit_count(), kept.bit_count()))
        return kept

    async def _narrow_by_every(self, evidence: Every, frames: int) -> int:
        """Give up once the reads that ruled nothing out have cost more than the frames would."""
        wasted = 0
        for part in evidence.parts:
            if wasted > frames.bit_count() * self._frame_size:
                break
            cost, kept = self._cost, await self._narrow(part, frames)
            wasted = wasted + self._cost - cost if kept == frames and isinstance(part, Token) else 0
            frames = kept
        return frames

    async def _holding(self, token: Token) -> int:
        widths = self._label_widths if token.is_label else self._word_widths
        offset, size = header_end(self._start), sum(widths) + CHECKSUM.size
        if not token.is_label:
            offset += (
                sum(self._label_widths) + CHECKSUM.size + slice_of(token.hash, self.header.slices) * size
            )
        if offset not in self._slices:
            stored = self._start[offset : offset + size]
            if len(stored) < size:
                stored = await self._read(offset, size) or b""
                self._cost += size + REQUEST_BYTES
            check_slice(stored, size)
            self._slices[offset] = stored
        return filters_holding(self._slices[offset], widths, token.hash)
