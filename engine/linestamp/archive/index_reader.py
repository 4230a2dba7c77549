"""Choosing an object's frames, while reading as little of its index as will do."""

from collections.abc import Awaitable, Callable

from linestamp.archive import layout
from linestamp.archive.bloom import filters_holding, slice_of
from linestamp.archive.evidence import Every, Evidence, Some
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
        self._widths = [*(frame.width for frame in self.header.frames), self.header.common_width]
        self._slice_size = sum(self._widths) + CHECKSUM.size
        self._slices: dict[int, bytes] = {}

    @classmethod
    async def open(cls, read: Read, data_size: int) -> "IndexReader | None":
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
        holding = filters_holding(await self._slice_for(evidence), self._widths, evidence)
        is_common = self.header.common_width and holding >> len(self.header.frames)
        kept = frames if is_common else frames & holding
        self.decisions.append((evidence, frames.bit_count(), kept.bit_count()))
        return kept

    async def _narrow_by_every(self, evidence: Every, frames: int) -> int:
        """Give up once the reads that ruled nothing out have cost more than the frames would."""
        frame_size = sum(frame.size for frame in self.header.frames) / len(self.header.frames)
        wasted = 0
        for part in evidence.parts:
            if wasted > frames.bit_count() * frame_size:
                break
            slices_before, kept = len(self._slices), await self._narrow(part, frames)
            cost = (len(self._slices) - slices_before) * (self._slice_size + REQUEST_BYTES)
            wasted = wasted + cost if kept == frames and isinstance(part, int) else 0
            frames = kept
        return frames

    async def _slice_for(self, token: int) -> bytes:
        number = slice_of(token, self.header.slices)
        if number not in self._slices:
            offset = header_end(self._start) + number * self._slice_size
            stored = self._start[offset : offset + self._slice_size]
            if len(stored) < self._slice_size:
                stored = await self._read(offset, self._slice_size) or b""
            check_slice(stored, self._slice_size)
            self._slices[number] = stored
        return self._slices[number]
