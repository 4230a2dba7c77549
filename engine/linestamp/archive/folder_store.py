"""An archive in a local folder."""

import asyncio
import errno
import os
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from linestamp.archive.store import Location, Store, Stored, StoreError, shared_prefix
from linestamp.folders import make_folder, sync_folder

ABANDONED_SECONDS = 3600


@contextmanager
def _failing_to(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"cannot {action} {path}: {error.strerror}") from error


def _publish(draft: Path, path: Path) -> bool:
    try:
        os.link(draft, path)  # unlike a rename, it never replaces a file
    except FileExistsError:
        return False
    except OSError as error:
        if error.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS):
            raise
        # SMB shares and most FUSE mounts have no hard links.
        if path.exists():
            return False
        draft.rename(path)
    return True


class FolderStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._swept = False

    async def put(self, key: str, content: bytes) -> bool:
        with _failing_to("write", self.root / key):
            return await asyncio.to_thread(self._write, self.root / key, content)

    def _write(self, path: Path, content: bytes) -> bool:
        # Drafts have a folder of their own, so that no reader of `data/` meets half a file.
        drafts = self.root / "tmp"
        make_folder(drafts)
        make_folder(path.parent)
        self._sweep(drafts)
        draft = drafts / f"{os.urandom(12).hex()}.draft"
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            created = _publish(draft, path)
        finally:
            draft.unlink(missing_ok=True)
        sync_folder(path.parent)
        return created

    def _sweep(self, drafts: Path) -> None:
        """Remove what killed writers left behind."""
        for draft in () if self._swept else drafts.glob("*.draft"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    draft.unlink()
        self._swept = True

    async def get(self, key: str, start: int = 0, size: int | None = None) -> bytes | None:
        path = self.root / key

        def read() -> bytes | None:
            with _failing_to("read", path), suppress(FileNotFoundError), path.open("rb") as file:
                file.seek(start)
                return file.read(size)
            return None

        return await asyncio.to_thread(read)

    async def scan(self, first: str, last: str) -> AsyncIterator[Stored]:
        def walk(prefix: str) -> Iterator[Stored]:
            folder = self.root / prefix
            with _failing_to("list", folder), suppress(FileNotFoundError), os.scandir(folder) as entries:
                keyed = {prefix + entry.name + "/" * entry.is_dir(): entry for entry in entries}
                for key in sorted(keyed):
                    if key < first[: len(key)] or key[: len(last)] > last:
                        continue
                    with suppress(FileNotFoundError):
                        yield from walk(key) if key[-1] == "/" else [Stored(key, keyed[key].stat().st_size)]

        shared = shared_prefix(first, last)
        for stored in walk(shared[: shared.rfind("/") + 1]):
            yield stored

    def locate(self, prefix: str) -> Location:
        path = self.root / prefix
        return Location(None, f"{path}/", f"{path.as_uri()}/")

    async def close(self) -> None:
        pass
