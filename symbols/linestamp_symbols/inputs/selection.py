"""Which files are read, which are passed over, and the record of why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from linestamp_symbols import limits
from linestamp_symbols.source.extract import language_of


class Kind(Enum):
    SOURCE = auto()
    CLASS = auto()
    ZIP = auto()
    TAR = auto()


class Skip(StrEnum):
    TESTS = "tests"
    HIDDEN = "hidden folders"
    LINKED = "linked folders"
    EXCLUDED = "excluded"
    MINIFIED = "minified"
    TOOLING = "build tools"


_ZIP_ENDINGS = (".jar", ".war", ".ear", ".whl", ".egg", ".zip")
_TAR_ENDINGS = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".crate", ".gem")
_NOT_WORTH_A_MENTION = frozenset({".git", ".hg", ".svn", "__pycache__", "__MACOSX"})
_TEST_FOLDER = re.compile(r"(?i:tests?|__tests__|__mocks__|testdata|.+\.(unit|integration)?tests?)|\w+Tests?")
_TEST_FILE = re.compile(
    r"""(test_.*|.*_tests?|tests|conftest)\.py
    | .*_(test|unittest)\.(go|c|cc|cpp|rb|rs) | .*_spec\.rb | tests\.rs
    | .*\.(test|spec)\.[cm]?[jt]sx?
    | .*[a-z0-9]Tests?\.(java|kt|scala|cs|php)
    | .*-tests\.jar""",
    re.VERBOSE,
)
_TOOLING = frozenset({"gradle-wrapper.jar", "maven-wrapper.jar"})
_MINIFIED = re.compile(r".*[.-]min\.[cm]?js")


def kind_of(name: str) -> Kind | None:
    lower = name.lower()
    if lower.endswith(".class"):
        return Kind.CLASS
    if lower.endswith(_ZIP_ENDINGS):
        return Kind.ZIP
    if lower.endswith(_TAR_ENDINGS):
        return Kind.TAR
    return Kind.SOURCE if language_of(name) else None


@dataclass
class Selection:
    """Paths here are relative to what the user named, so a checkout under `/tests` is still read."""

    include_tests: bool = False
    exclude: Sequence[str] = ()
    skipped: dict[Skip, list[str]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """Each names a file that could not be read, or only in part, and the cause."""

    def enters(self, folder: PurePosixPath) -> bool:
        if folder.name in _NOT_WORTH_A_MENTION:
            return False
        if _is_hidden(folder.name):
            return self.skip(Skip.HIDDEN, folder)
        return not self._excludes(folder) or self.skip(Skip.EXCLUDED, folder)

    def takes(self, path: PurePosixPath, kind: Kind) -> bool:
        if path.name.startswith("._") or not _NOT_WORTH_A_MENTION.isdisjoint(path.parts):
            return False  # `._Name.java` is the resource fork that macOS adds to archives
        if self.exclude and any(self._excludes(each) for each in (path, *path.parents[:-1])):
            return self.skip(Skip.EXCLUDED, path)
        if not self.include_tests and _is_test(path, kind):
            return self.skip(Skip.TESTS, path)
        if path.name in _TOOLING:
            return self.skip(Skip.TOOLING, path)
        return not _MINIFIED.fullmatch(path.name) or self.skip(Skip.MINIFIED, path)

    def fits(self, where: str, kind: Kind, size: int) -> bool:
        limit = (
            limits.MAX_FILE_BYTES if kind in (Kind.SOURCE, Kind.CLASS) else limits.MAX_NESTED_ARCHIVE_BYTES
        )
        if size > limit:
            self.problems.append(f"{where}: not read, as it is over the limit of {limit // limits.MIB} MiB")
        return size <= limit

    def skip(self, reason: Skip, path: PurePosixPath) -> bool:
        """Always false, for use as a verdict."""
        self.skipped.setdefault(reason, []).append(printable(path))
        return False

    def _excludes(self, path: PurePosixPath) -> bool:
        patterns = (pattern.removeprefix("./").rstrip("/") for pattern in self.exclude)
        return any(fnmatchcase(str(path), each) or fnmatchcase(path.name, each) for each in patterns)


def printable(path: object) -> str:
    """A file name need not be valid UTF-8; a library's strings must be."""
    return str(path).encode(errors="replace").decode()


def _is_hidden(name: str) -> bool:
    return name.startswith(".") and name != ".pnpm"  # where pnpm keeps the packages themselves


def _is_test(path: PurePosixPath, kind: Kind) -> bool:
    # A build has already left its tests out of a jar, and Maven's layout says what is not a test.
    if kind is Kind.CLASS:
        return "test-classes" in path.parts or "/classes/java/test/" in f"/{path}"
    folders, in_main, _ = f"/{path.parent}/".partition("/src/main/")
    if any(map(_TEST_FOLDER.fullmatch, folders.split("/"))) or (path.suffix == ".rb" and "/spec/" in folders):
        return True
    return not in_main and _TEST_FILE.fullmatch(path.name) is not None
