"""Names a file as its language does, from the files around it and never from the path scanned."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePosixPath

from linestamp_symbols.languages import language_of

Read = Callable[[PurePosixPath], bytes | None]
"""Gives a file's content, nothing for a directory, and None for what does not exist."""

_GO_MODULE = re.compile(rb'^(?:\xef\xbb\xbf)?module\s+"?([^\s"]+)', re.MULTILINE)
_CRATE = re.compile(rb"""\[package\].*?^\s*name\s*=\s*["']([^"']+)""", re.MULTILINE | re.DOTALL)
_NPM_PACKAGE = re.compile(rb'"name"\s*:\s*"([^"]+)"')


class Modules:
    def __init__(self, read: Read) -> None:
        self._read = cache(read)

    def of(self, path: PurePosixPath) -> str:
        """The file's module or, where only its code can name a scope, its own name."""
        language = language_of(path.name)
        if language == "python":
            return self._python(path)
        if language == "go":
            return self._go(path) or path.name
        if language == "rust":
            return self._rust(path)
        if language in ("javascript", "typescript", "tsx"):
            package, steps = self._package(path, "package.json", _NPM_PACKAGE)
            return "/".join([package, *steps, path.stem] if package else [path.stem])
        return path.name

    def _folders(self, path: PurePosixPath) -> Iterator[PurePosixPath]:
        """The folders around a file, innermost first, up to the top of its repository."""
        for folder in path.parents:
            yield folder
            if self._read(folder / ".git") is not None:
                return

    def _package(self, path: PurePosixPath, manifest: str, name: re.Pattern[bytes]) -> tuple[str, list[str]]:
        """The name in the nearest manifest, and the folders from there to the file."""
        for folder in self._folders(path):
            if match := name.search(self._read(folder / manifest) or b""):
                return match[1].decode(errors="replace"), list(path.parent.relative_to(folder).parts)
        return "", []

    def _python(self, path: PurePosixPath) -> str:
        steps = [] if path.stem == "__init__" else [path.stem]
        skipped: list[str] = []
        for folder in self._folders(path):
            if folder.name in ("site-packages", "dist-packages"):
                return ".".join([*skipped, *steps])
            if not folder.name.isidentifier() or self._is_python_project(folder):
                break
            # A folder without `__init__.py` is still a package when it lies inside one.
            skipped.insert(0, folder.name)
            if self._read(folder / "__init__.py") is not None:
                steps, skipped = [*skipped, *steps], []
        return ".".join(steps) or path.stem

    def _is_python_project(self, folder: PurePosixPath) -> bool:
        return any(self._read(folder / name) is not None for name in (".git", "pyproject.toml"))

    def _go(self, path: PurePosixPath) -> str:
        module, steps = self._package(path, "go.mod", _GO_MODULE)
        if "vendor" in steps:
            return "/".join(steps[steps.index("vendor") + 1 :])
        return "/".join([module, *steps]) if module else ""

    def _rust(self, path: PurePosixPath) -> str:
        crate, steps = self._package(path, "Cargo.toml", _CRATE)
        if not crate:
            return path.stem
        steps = [*steps, *([] if path.stem in ("main", "lib", "mod") else [path.stem])]
        if steps[:2] == ["src", "bin"]:
            steps = steps[2:]
        else:
            steps = [crate, *(steps[1:] if steps[:1] == ["src"] else steps)]
        return "::".join(steps).replace("-", "_")
