"""Withheld events to finished objects, in bounded memory and with no I/O."""

import io
from collections.abc import Iterable, Iterator, Sequence
from compression import zstd

from msgspec import Struct

from linestamp import limits
from linestamp.archive.encoder import FrameEncoder
from linestamp.archive.hours import HourSorter
from linestamp.archive.index import SLICES, IndexBuilder
from linestamp.codec.owned import Owned

COMPRESSION = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}


class ArchiveObject(Struct, frozen=True):
    hour: int
    first_ms: int
    last_ms: int
    events: int
    data: bytes
    index: bytes


class _OpenObject:
    def __init__(self, index: IndexBuilder, lines: Owned, compressor: zstd.ZstdCompressor) -> None:
        self._encoder = FrameEncoder()
        self._index = index
        self._lines, self._compressor = lines, compressor
        self._data = io.BytesIO()

    @property
    def held(self) -> int:
        return self._data.tell() + self._index.size + self._encoder.held

    def add_frame(self, withheld: bytes) -> None:
        contents = self._encoder.encode(withheld, self._lines, self._index.common_room)
        frame = self._compressor.compress(self._lines, zstd.ZstdCompressor.FLUSH_FRAME)
        self._data.write(frame)
        self._index.add_frame(len(frame), contents)

    def finish(self, hour: int) -> ArchiveObject:
        frames = self._index.header.frames
        return ArchiveObject(
            hour,
            min(frame.first_ms for frame in frames),
            max(frame.last_ms for frame in frames),
            sum(frame.events for frame in frames),
            self._data.getvalue(),
            self._index.finish(self._encoder.common_tokens()),
        )


class ObjectBuilder:
    """The same events give the same objects, however they are cut into chunks."""

    def __init__(
        self,
        message_keys: Sequence[str],
        now_ns: int,
        frame_bytes: int = limits.FRAME_BYTES,
        memory_bytes: int = limits.WRITER_MEMORY_BYTES,
    ) -> None:
        self._message_keys, self._now_ns = message_keys, now_ns
        self._frame_bytes, self._memory_bytes = frame_bytes, memory_bytes
        self._compressor = zstd.ZstdCompressor(options=COMPRESSION)  # type: ignore[arg-type]
        self._lines = Owned()  # one serves all frames in turn, since fresh memory costs page faults
        self._sorter = HourSorter(now_ns)
        self._open: dict[int, _OpenObject] = {}

    def build(self, chunks: Iterable[bytes | memoryview]) -> Iterator[ArchiveObject]:
        """Each chunk is a run of whole withheld events."""
        room = self._memory_bytes
        for chunk in chunks:
            offset = 0
            while offset < len(chunk):
                offset, hour = self._sorter.fill(chunk, offset, self._frame_bytes, room)
                if hour is not None:
                    self._add_frame(hour, SLICES)
                    room = self._memory_bytes - sum(each.held for each in self._open.values())
                if self._sorter.held >= room or self._sorter.crowded:
                    yield from self._finish()
                    room = self._memory_bytes
            del chunk  # before the next is read
        yield from self._finish()

    def _add_frame(self, hour: int, slices: int) -> None:
        if hour not in self._open:
            self._open[hour] = _OpenObject(
                IndexBuilder(self._message_keys, slices), self._lines, self._compressor
            )
        if withheld := self._sorter.take(hour):
            self._open[hour].add_frame(withheld)

    def _finish(self) -> Iterator[ArchiveObject]:
        for hour in self._sorter.hours():
            # The index of a lone frame is read whole, so it is not sliced.
            self._add_frame(hour, slices=1)
            yield self._open.pop(hour).finish(hour)
        self._sorter = HourSorter(self._now_ns)
