"""Files in, blocks of entries out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from linestamp import limits
from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.identified import Identified
from linestamp.pipeline.stream import Stream
from linestamp.replay.files import DamagedFile, LogFile, NotALog
from linestamp.units import size_text
from linestamp.wire.lines import LineReader


@dataclass
class Block:
    tag: bytes
    modified_ns: int
    stream: Stream
    entries: bytes | memoryview
    echoed: bytes | memoryview

    def identify(self, pipeline: Pipeline) -> Identified:
        return pipeline.identify(self.tag, self.entries, self.modified_ns)


@dataclass
class Intake:
    """What became of the input."""

    files: int = 0
    size: int = 0
    position: int = 0
    """Like `size`, but in the files as stored, which may be compressed."""
    blank_lines: int = 0
    warnings: list[str] = field(default_factory=list)
    damaged: bool = False


def read_blocks(files: Sequence[LogFile], intake: Intake, *, echo: bool = False) -> Iterator[Block]:
    """With `echo`, lines from a pipe are handed over as they come."""
    for file in files:
        tag, stream = file.tag.encode(errors="surrogateescape"), Stream(file.modified_ns)
        reader = LineReader(limits.FILE_LINE_BYTES, stored=True, echo=echo)
        for entries, count in _entries(file, reader, intake, promptly=echo and file.size is None):
            if count:
                yield Block(tag, file.modified_ns, stream, entries, reader.echoed)


def _entries(
    file: LogFile, reader: LineReader, intake: Intake, promptly: bool
) -> Iterator[tuple[bytes | memoryview, int]]:
    start = intake.position
    try:
        for data in file.blocks(promptly=promptly):
            intake.size += len(data)
            intake.position = start + file.position
            yield reader.feed(data)
    except DamagedFile as error:
        intake.warnings.append(str(error))
        intake.damaged = True
    except (NotALog, PermissionError) as error:
        if not file.found_in_folder:
            raise
        intake.warnings.append(f"Skipped: {error}")
        return
    yield reader.finish()
    intake.files += 1
    intake.blank_lines += reader.blank_lines
    if reader.cut_lines:
        longest = size_text(limits.FILE_LINE_BYTES)
        intake.warnings.append(
            f"{file.name}: {reader.cut_lines:,} lines over {longest} were cut into several"
        )
