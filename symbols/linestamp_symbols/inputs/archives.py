"""Reads zip and tar archives, and the archives in them, in memory and within limits."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from linestamp_symbols import limits
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.inputs.selection import Kind, Selection, kind_of, printable
from linestamp_symbols.source.extract import Modules

# What says where a package starts and what it is called.
_MANIFEST_ENDINGS = ("go.mod", "package.json", "Cargo.toml", "composer.json")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_UNSUPPORTED = (NotImplementedError, RuntimeError)  # zipfile's words for a rare method and for a password


class CodeFile(NamedTuple):
    where: str
    """For messages: the path as the user knows it, with `!` between an archive and its member."""
    kind: Kind
    file: str
    """For the library: the path within the folder or archive."""
    module: str
    data: bytes


class _Member(NamedTuple):
    path: PurePosixPath
    size: int
    read: Callable[[], bytes]


class ArchiveReader:
    """One for each outermost archive: the limits cover all that is nested in it."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._unpacked = 0
        self._members = 0

    def files(self, where: str, kind: Kind, stream: IO[bytes], depth: int = 1) -> Iterator[CodeFile]:
        try:
            yield from self._files(where, kind, stream, depth)
        except _DAMAGE as error:
            cause = str(error).splitlines()[0].rstrip(":") if str(error) else "it is cut short"
            raise SymbolsError(f"{where}: not a sound {kind.name.lower()} archive: {cause}") from None
        except _UNSUPPORTED as error:
            raise SymbolsError(f"{where}: can't be unpacked: {error}") from None

    def _files(self, where: str, kind: Kind, stream: IO[bytes], depth: int) -> Iterator[CodeFile]:
        # Source waits for the end, because a module's name depends on the files around it.
        sources: dict[PurePosixPath, bytes] = {}
        layout: dict[PurePosixPath, bytes] = {}
        for member in _zip_members(stream) if kind is Kind.ZIP else _tar_members(stream):
            inner = f"{where}!{printable(member.path)}"
            inner_kind = kind_of(member.path.name)
            is_manifest = member.path.name.endswith(_MANIFEST_ENDINGS) and member.size <= limits.MIB
            is_wanted = (
                inner_kind is not None
                and self._selection.takes(member.path, inner_kind)
                and self._selection.fits(inner, inner_kind, member.size)
            )
            # A tar stream is unpacked even where it is passed over.
            self._charge(where, member.size if is_wanted or is_manifest or kind is Kind.TAR else 0)
            if inner_kind is not Kind.CLASS:
                layout.update(dict.fromkeys(member.path.parents, b""))
                layout[member.path] = member.read() if is_manifest else b""
            if not is_wanted or inner_kind is None:
                continue
            if inner_kind is Kind.SOURCE:
                sources[member.path] = member.read()
            elif inner_kind is Kind.CLASS:
                yield CodeFile(inner, inner_kind, "", "", member.read())
            else:
                yield from self._nested(inner, inner_kind, member.read(), depth + 1)
        modules = Modules(layout.get)
        for path in sorted(sources):
            file = printable(path)
            yield CodeFile(f"{where}!{file}", Kind.SOURCE, file, printable(modules.of(path)), sources[path])

    def _nested(self, where: str, kind: Kind, data: bytes, depth: int) -> Iterator[CodeFile]:
        if depth > limits.MAX_ARCHIVE_DEPTH:
            limit = limits.MAX_ARCHIVE_DEPTH
            self._selection.problems.append(f"{where}: not read, as archives nest at most {limit} deep")
            return
        try:
            yield from self.files(where, kind, io.BytesIO(data), depth)
        except SymbolsError as error:
            if self._is_over_limit():
                raise
            self._selection.problems.append(str(error))

    def _charge(self, where: str, size: int) -> None:
        self._unpacked += size
        self._members += 1
        if self._is_over_limit():
            raise SymbolsError(
                f"{where}: over the limit of {limits.MAX_UNPACKED_BYTES // limits.MIB} MiB unpacked or "
                f"{limits.MAX_ARCHIVE_MEMBERS:,} members; unpack it and name the folder"
            )

    def _is_over_limit(self) -> bool:
        return self._unpacked > limits.MAX_UNPACKED_BYTES or self._members > limits.MAX_ARCHIVE_MEMBERS


def _zip_members(stream: IO[bytes]) -> Iterator[_Member]:
    with zipfile.ZipFile(stream) as archive:

        def read(info: zipfile.ZipInfo) -> bytes:
            with archive.open(info) as member:
                return member.read(info.file_size + 1)  # the size bounds what a false header can unpack

        for info in archive.infolist():
            if not info.is_dir():
                yield _Member(_inside(info.filename), info.file_size, partial(read, info))


def _tar_members(stream: IO[bytes]) -> Iterator[_Member]:
    with tarfile.open(fileobj=stream) as archive:

        def read(info: tarfile.TarInfo) -> bytes:
            member = archive.extractfile(info)
            return member.read() if member else b""

        for info in archive:
            if info.isfile():
                yield _Member(_inside(info.name), info.size, partial(read, info))


def _inside(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))
