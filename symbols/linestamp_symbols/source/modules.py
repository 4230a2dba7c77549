"""Names a file as its language does, from the files around it and never from the path scanned."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import PurePosixPath

from linestamp_symbols.languages import language_of

Read = Callable[[PurePosixPath], bytes | None]
"""Gives a file's content, nothing for a directory, and None for what does not exist."""

_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg")
_NAME_IN: dict[str, Callable[[str], object]] = {
    "go.mod": lambda text: _GO_MODULE.findall(text)[0],
    "Cargo.toml": lambda text: tomllib.loads(text)["package"]["name"],
    "package.json": lambda text: json.loads(text)["name"],
}


class Modules:
    def __init__(self, read: Read) -> None:
        self._read = cache(read)
        self._name_in = cache(self._read_name)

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
            package, steps = self._package(path, "package.json")
            return "/".join([package, *steps, path.stem] if package else [path.stem])
        return path.name

    def _folders(self, path: PurePosixPath) -> Iterator[PurePosixPath]:
        """The folders around a file, innermost first, up to the top of its repository."""
        for folder in path.parents:
            yield folder
            if self._has(folder, ".git"):
                return

    def _read_name(self, manifest: PurePosixPath) -> str:
        try:
            name = _NAME_IN[manifest.name]((self._read(manifest) or b"").decode("utf-8-sig", "replace"))
        except ValueError, LookupError, TypeError, RecursionError:
            return ""
        return name if isinstance(name, str) else ""

    def _package(self, path: PurePosixPath, manifest: str) -> tuple[str, list[str]]:
        """The name in the nearest manifest that has one, and the folders from there to the file."""
        for folder in self._folders(path):
            if name := self._name_in(folder / manifest):
                return name, list(path.parent.relative_to(folder).parts)
        return "", []

    def _has(self, folder: PurePosixPath, *names: str) -> bool:
        return any(self._read(folder / name) is not None for name in names)

    def _python(self, path: PurePosixPath) -> str:
        steps = [] if path.stem == "__init__" else [path.stem]
        # A folder without `__init__.py` is a package if it lies in one, or where packages are imported from.
        plain: list[str] = []
        for folder in self._folders(path):
            is_package = self._has(folder, "__init__.py")
            if folder.name in ("site-packages", "dist-packages"):
                return ".".join([*plain, *steps]) or path.stem
            if not is_package and self._has(folder, *_PYTHON_PROJECT):
                steps = [*plain[1:], *steps] if plain[:1] == ["src"] else steps
                break
            if not folder.name.isidentifier() or self._has(folder, ".git"):
                break
            plain.insert(0, folder.name)
            if is_package:
                steps, plain = [*plain, *steps], []
        return ".".join(steps) or path.stem

    def _go(self, path: PurePosixPath) -> str:
        module, steps = self._package(path, "go.mod")
        if "vendor" in steps:
            return "/".join(steps[steps.index("vendor") + 1 :])
        return "/".join([module, *steps]) if module else ""

    def _rust(self, path: PurePosixPath) -> str:
        crate, steps = self._package(path, "Cargo.toml")
        if not crate:
            return path.stem
        steps = [*steps, *([] if path.stem in ("main", "lib", "mod") else [path.stem])]
        if steps[:2] == ["src", "bin"]:
            steps = steps[2:]
        else:
            steps = [crate, *(steps[1:] if steps[:1] == ["src"] else steps)]
        return "::".join(steps).replace("-", "_")
