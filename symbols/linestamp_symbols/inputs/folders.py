"""Walks the paths that the user named, in an order that no file system can change."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from linestamp_symbols import limits
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.inputs.archives import ArchiveReader, CodeFile
from linestamp_symbols.inputs.selection import Kind, Selection, Skip, kind_of, printable
from linestamp_symbols.source.extract import Modules


class _DiskFile(NamedTuple):
    shown: Path
    real: Path
    file: PurePosixPath
    kind: Kind
    is_named: bool


class Inputs:
    """The code under some paths. A fault in a file that the user named is an error; others are recorded."""

    def __init__(self, paths: Sequence[Path], selection: Selection) -> None:
        self._selection = selection
        self._seen: set[Path] = set()
        self._files = [file for path in sorted(paths, key=os.path.realpath) for file in self._list(path)]
        self.expected = len(self._files)
        """How many files iteration gives, as far as is known: it grows as archives are opened."""
        self.archives = 0

    def __iter__(self) -> Iterator[CodeFile]:
        modules = Modules(_read_for_layout)
        for file in self._files:
            try:
                yield from self._read(file, modules)
            except SymbolsError as error:
                if file.is_named:
                    raise
                self._selection.problems.append(str(error))

    def _read(self, file: _DiskFile, modules: Modules) -> Iterator[CodeFile]:
        where = printable(file.shown)
        try:
            with file.real.open("rb") as stream:
                if file.kind in (Kind.ZIP, Kind.TAR):
                    self.archives += 1
                    self.expected -= 1
                    for member in ArchiveReader(self._selection).files(where, file.kind, stream):
                        self.expected += 1
                        yield member
                elif self._selection.fits(where, file.kind, os.fstat(stream.fileno()).st_size):
                    module = modules.of(PurePosixPath(file.real)) if file.kind is Kind.SOURCE else ""
                    yield CodeFile(where, file.kind, printable(file.file), printable(module), stream.read())
        except OSError as error:
            raise SymbolsError(f"{where}: can't be read: {error.strerror}") from None

    def _list(self, path: Path) -> Iterator[_DiskFile]:
        real = Path(os.path.realpath(path))
        if not real.exists():
            raise SymbolsError(f"{path} does not exist")
        if real.is_dir():
            yield from self._walk(path, real)
        elif not (kind := kind_of(path.name)):
            raise SymbolsError(f"{path} is not source in a known language, a class file or an archive")
        elif self._is_new(real):
            yield _DiskFile(path, real, PurePosixPath(path.name), kind, is_named=True)

    def _walk(self, root: Path, real_root: Path) -> Iterator[_DiskFile]:
        # A Python package's folder is part of its name, whereas a checkout's folder can be called anything.
        prefix = PurePosixPath(real_root.name if (real_root / "__init__.py").exists() else "")
        pending = [(real_root, PurePosixPath())]
        links: list[tuple[Path, PurePosixPath]] = []  # last, so that a file goes by its real name
        while pending or links:
            real, relative = (pending or links).pop()
            if not self._is_new(real):
                continue
            if real.is_dir():
                for entry in self._entries(root / relative, real):
                    inner = relative / entry.name
                    if not entry.is_symlink():
                        if self._selection.enters(inner) if entry.is_dir() else kind_of(entry.name):
                            pending.append((Path(entry.path), inner))
                    elif self._follows(target := Path(os.path.realpath(entry)), real_root, inner):
                        links.append((target, inner))
            elif (
                real.is_file() and (kind := kind_of(relative.name)) and self._selection.takes(relative, kind)
            ):
                yield _DiskFile(root / relative, real, prefix / relative, kind, is_named=False)

    def _follows(self, target: Path, real_root: Path, link: PurePosixPath) -> bool:
        if not target.is_dir():
            return True
        if target.is_relative_to(real_root):
            return False
        # Package managers link packages in; any other link may lead to the whole disk.
        if "node_modules" in (real_root.name, *link.parts) and not real_root.is_relative_to(target):
            return self._selection.enters(link)
        return self._selection.skip(Skip.LINKED, link)

    def _entries(self, shown: Path, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            self._selection.problems.append(f"{printable(shown)}: can't be read: {error.strerror}")
            return []

    def _is_new(self, real: Path) -> bool:
        count = len(self._seen)
        self._seen.add(real)
        return len(self._seen) > count


def _read_for_layout(path: PurePosixPath) -> bytes | None:
    on_disk = Path(path)
    try:
        if not on_disk.is_file():
            return b"" if on_disk.is_dir() else None
        with on_disk.open("rb") as file:
            return file.read(limits.MIB)
    except OSError:
        return None
