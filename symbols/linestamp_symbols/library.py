"""The library file: a fixed header, then one zstd frame of msgpack. See docs/formats/library.md.

Loading imports no parser, so that the sidecar starts quickly and ships without them.
"""

import os
import struct
from collections.abc import Iterable
from compression import zstd
from pathlib import Path

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from linestamp_symbols import limits
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.identity import IDENTITY_EPOCH, is_hash
from linestamp_symbols.model import Statement

FORMAT_VERSION = 1

# The line ends in the magic show a copy that was made in text mode.
_MAGIC = b"\x89LSL\r\n\x1a\n"
_HEADER = struct.Struct(">8sHHQQ")  # magic, format, identity epoch, size and XXH3-64 of the unpacked body
_ZSTD_LEVEL = 9


class _Body(msgspec.Struct, frozen=True):
    statements: tuple[Statement, ...] = ()
    generation: int = 0
    reserved: tuple[str, ...] = ()


class Library(msgspec.Struct, frozen=True):
    statements: tuple[Statement, ...] = ()
    """Several may share a hash: the live statement, and its retired wordings."""
    generation: int = 0
    """How many changes lie between this library and the first of its `--previous` chain."""
    reserved: tuple[str, ...] = ()
    """Hashes of forgotten statements. They are never given out again."""
    version: str = ""
    """The checksum of the contents, as 16 hex digits; empty until the library is saved or loaded."""


def load(path: str | os.PathLike[str]) -> Library:
    try:
        with Path(path).open("rb") as file:
            size, checksum = _read_header(file.read(_HEADER.size))
            packed = file.read(min(2 * size + limits.MIB, limits.MAX_LIBRARY_BYTES))
        return _decode(_unpack(packed, size, checksum), checksum)
    except FileNotFoundError:
        raise SymbolsError(
            f"library {path} does not exist; make one with `linestamp symbols build SOURCE --out {path}`"
        ) from None
    except OSError as error:
        raise SymbolsError(f"library {path} can't be read: {error.strerror}") from None
    except SymbolsError as error:
        raise SymbolsError(f"library {path} {error}") from None


def load_all(paths: Iterable[str | os.PathLike[str]]) -> Library:
    """Several libraries as one. Their order, and naming one twice, change nothing."""
    by_version = {library.version: library for library in map(load, paths)}
    libraries = [by_version[version] for version in sorted(by_version)]
    if len(libraries) <= 1:
        return libraries[0] if libraries else Library()
    return Library(
        statements=tuple(dict.fromkeys(each for library in libraries for each in library.statements)),
        generation=max(library.generation for library in libraries),
        reserved=tuple(sorted({each for library in libraries for each in library.reserved})),
        version=xxh3_64_hexdigest("".join(sorted(by_version)).encode()),
    )


def is_library(path: Path) -> bool:
    """Whether the file starts as one, sound or not."""
    with path.open("rb") as file:
        return file.read(4) == _MAGIC[:4]


def save(library: Library, path: str | os.PathLike[str]) -> Library:
    """Writes the file whole or not at all. Returns the library with its version."""
    body = msgspec.msgpack.encode(_Body(library.statements, library.generation, library.reserved))
    if len(body) > limits.MAX_LIBRARY_BYTES:
        raise SymbolsError(f"library {path} {_too_large(len(body))}; build several smaller ones")
    checksum = xxh3_64_intdigest(body)
    header = _HEADER.pack(_MAGIC, FORMAT_VERSION, IDENTITY_EPOCH, len(body), checksum)
    try:
        replace_file(Path(path), header + zstd.compress(body, _ZSTD_LEVEL))
    except OSError as error:
        raise SymbolsError(f"library {path} can't be written: {error.strerror}") from None
    return msgspec.structs.replace(library, version=f"{checksum:016x}")


def replace_file(path: Path, data: bytes) -> None:
    """A reader sees the old contents or the new, even after a crash. Links and permissions stay."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # a pipe or a device must not be renamed over
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _read_header(header: bytes) -> tuple[int, int]:
    if not header:
        raise SymbolsError("is an empty file")
    if header[:4] != _MAGIC[:4]:
        raise SymbolsError("is not a linestamp library; `linestamp symbols build` makes one")
    if len(header) < _HEADER.size:
        raise _damaged("it is cut short")
    magic, format_version, epoch, size, checksum = _HEADER.unpack(header)
    if magic != _MAGIC:
        raise _damaged("its line ends were converted; copy and commit it as a binary file")
    if format_version > FORMAT_VERSION:
        raise SymbolsError(
            f"has format {format_version}, and this linestamp reads up to {FORMAT_VERSION}; upgrade linestamp"
        )
    if epoch > IDENTITY_EPOCH:
        raise SymbolsError(
            f"has identity epoch {epoch}, and this linestamp knows up to {IDENTITY_EPOCH}; upgrade linestamp"
        )
    if not format_version or not epoch:
        raise _damaged("its header has no version")
    if size > limits.MAX_LIBRARY_BYTES:
        raise SymbolsError(_too_large(size))
    return size, checksum


def _unpack(packed: bytes, size: int, checksum: int) -> bytes:
    decompressor = zstd.ZstdDecompressor()
    try:
        body = decompressor.decompress(packed, max_length=size + 1)
    except zstd.ZstdError:
        raise _damaged("it does not decompress") from None
    if len(body) <= size and not decompressor.eof:
        raise _damaged("it is cut short")
    if len(body) != size or xxh3_64_intdigest(body) != checksum:
        raise _damaged("its checksum is wrong")
    if decompressor.unused_data:
        raise _damaged("other data follows its end")
    return body


def _decode(data: bytes, checksum: int) -> Library:
    try:
        body = msgspec.msgpack.decode(data, type=_Body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(str(error)) from None
    for statement in body.statements:
        if not is_hash(statement.pattern_hash):
            raise _damaged(f"{statement.pattern_hash!r} is not a pattern hash")
    return Library(body.statements, body.generation, body.reserved, f"{checksum:016x}")


def _damaged(cause: str) -> SymbolsError:
    return SymbolsError(f"is damaged: {cause}")


def _too_large(size: int) -> str:
    return f"unpacks to {size:,} bytes, over the limit of {limits.MAX_LIBRARY_BYTES // limits.MIB} MiB"
