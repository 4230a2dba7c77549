"""Where an archive lives: a folder or an S3 bucket, behind one small interface."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Self

from msgspec import Struct

from linestamp.errors import LinestampError
from linestamp.settings import Settings
lazy from linestamp.archive.folder_store import FolderStore
lazy from linestamp.archive.s3_store import S3Store


class StoreError(LinestampError):
    """The store refused or failed. The same call may succeed later."""


class Stored(Struct, frozen=True):
    key: str
    size: int


class Location(Struct, frozen=True):
    bucket: str | None
    prefix: str
    uri: str


def shared_prefix(first: str, last: str) -> str:
    return next(first[:size] for size in range(len(first), -1, -1) if last.startswith(first[:size]))


class Store(ABC):
    """Keys are relative to the archive's root. Every failure is a `StoreError`."""

    @abstractmethod
    async def put(self, key: str, content: bytes) -> bool:
        """Durable and whole on return. False, with nothing changed, if the key exists."""

    @abstractmethod
    async def get(self, key: str, start: int = 0, size: int | None = None) -> bytes | None:
        """None if there is no such key; fewer bytes than asked for if it ends sooner."""

    @abstractmethod
    def scan(self, first: str, last: str) -> AsyncIterator[Stored]:
        """In order, the keys from those that start with `first` to those that start with `last`."""

    @abstractmethod
    def locate(self, prefix: str) -> Location: ...

    @abstractmethod
    async def close(self) -> None: ...

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def open_store(settings: Settings) -> Store:
    """Touches neither the disk nor the network."""
    location = settings.archive_location
    scheme, separator, rest = location.partition("://")
    if not separator or scheme.lower() == "file":
        return FolderStore(Path(rest if separator else location))
    bucket, _, prefix = rest.partition("/")
    if scheme.lower() != "s3" or not bucket or "@" in bucket or ":" in bucket:
        raise LinestampError(
            "the archive setting is a folder or s3://bucket/prefix, with no credentials in it"
        )
    return S3Store(bucket, prefix)
