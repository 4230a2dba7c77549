"""An archive in S3 or a compatible store, set up by the standard AWS variables and files."""

import asyncio
import base64
import hashlib
import io
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

from linestamp.archive.s3_client import prepare_client
from linestamp.archive.s3_ranges import SignedRanges
from linestamp.archive.store import Location, Store, Stored, StoreError, shared_prefix

# A refusal may mean that the keys in a credentials file were replaced, which a client never notices.
REFUSALS = {400, 401, 403}
RECONNECT_SECONDS = 1


class _AnswerError(StoreError):
    def __init__(self, message: str, status: int, code: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


class _Body(io.BytesIO):
    def getbuffer(self) -> memoryview:
        """The HTTP client asks for this only to learn the size. A writable one would be a copy."""
        return memoryview(self.getvalue())


class S3Store(Store):
    def __init__(self, bucket: str, prefix: str) -> None:
        self.bucket = bucket
        self.prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._client: Any = None
        self._ranges: SignedRanges | None = None
        self._clients = AsyncExitStack()
        self._connecting = asyncio.Lock()
        self._connected_at = 0.0
        self._refused = False
        self._requests = 0
        self._conditional = True

    async def _connect(self) -> Any:
        async with self._connecting:
            stale = self._refused and time.monotonic() > self._connected_at + RECONNECT_SECONDS
            if self._client is None or stale:
                if not self._requests:
                    await self.close()
                self._client = await self._clients.enter_async_context(
                    await asyncio.to_thread(prepare_client)
                )
                self._ranges = SignedRanges(self._client, self.bucket)
                self._connected_at, self._refused = time.monotonic(), False
            self._requests += 1
            return self._client

    async def _call(self, operation: str, about: str, **arguments: Any) -> dict[str, Any]:
        try:
            client = await self._connect()
            try:
                answer: dict[str, Any] = await getattr(client, operation)(Bucket=self.bucket, **arguments)
                if "Body" in answer:
                    async with answer["Body"] as body:
                        answer["Body"] = await body.read()
                return answer
            finally:
                self._requests -= 1
        except Exception as error:  # botocore, aiohttp and asyncio share no narrower base
            failure = f"cannot {operation.partition('_')[0]} {self.locate(about).uri}"
            response = getattr(error, "response", None)
            if not isinstance(response, dict) or "Error" not in response:
                self._refused |= "Credential" in type(error).__name__
                raise StoreError(f"{failure}: {str(error) or type(error).__name__}") from error
            status, code = response["ResponseMetadata"]["HTTPStatusCode"], response["Error"].get("Code", "")
            self._refused |= status in REFUSALS
            # The store's own message is left out: it may quote the request's credentials.
            raise _AnswerError(f"{failure}: HTTP {status} {code}", status, code) from None

    async def put(self, key: str, content: bytes) -> bool:
        digest = await asyncio.to_thread(hashlib.md5, content, usedforsecurity=False)
        upload = {
            "Key": self.prefix + key,
            "ContentMD5": base64.b64encode(digest.digest()).decode(),
        }
        if self._conditional:
            try:
                await self._call("put_object", key, Body=_Body(content), IfNoneMatch="*", **upload)
                return True
            except _AnswerError as error:
                if error.status == 412:
                    return False
                if error.status != 501:
                    raise
                self._conditional = False
        # With no conditional writes, look first. Writers that race for one key hold the same content.
        if [stored async for stored in self.scan(key, key) if stored.key == key]:
            return False
        await self._call("put_object", key, Body=_Body(content), **upload)
        return True

    async def get(self, key: str, start: int = 0, size: int | None = None) -> bytes | None:
        ranged = {"Range": f"bytes={start}-{start + size - 1 if size else ''}"} if start or size else {}
        if ranged and self._ranges and (part := await self._ranges.read(self.prefix + key, ranged["Range"])):
            return part
        try:
            content: bytes = (await self._call("get_object", key, Key=self.prefix + key, **ranged))["Body"]
        except _AnswerError as error:
            if error.code == "NoSuchKey":
                return None
            if error.status == 416:
                return b""
            raise
        return content

    async def scan(self, first: str, last: str) -> AsyncIterator[Stored]:
        shared = shared_prefix(first, last)
        position = {} if first == last else {"StartAfter": self.prefix + first}
        while True:
            page = await self._call("list_objects_v2", shared, Prefix=self.prefix + shared, **position)
            for entry in page.get("Contents", ()):
                key = entry["Key"].removeprefix(self.prefix)
                if key[: len(last)] > last:
                    return
                yield Stored(key, entry["Size"])
            # A page may be empty and still not be the last.
            if not page.get("IsTruncated"):
                return
            position = {"ContinuationToken": page["NextContinuationToken"]}

    def locate(self, prefix: str) -> Location:
        return Location(self.bucket, self.prefix + prefix, f"s3://{self.bucket}/{self.prefix}{prefix}")

    async def close(self) -> None:
        self._client = self._ranges = None
        await self._clients.aclose()
