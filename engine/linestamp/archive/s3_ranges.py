"""Cheap ranged reads from S3.

A query makes a few small reads of each of many objects, and botocore's work on a call costs more than the
read. So each object's URL is signed once, and sent on the client's own connections. Anything but a plain
success is left to an ordinary call, which knows about retries, redirects and errors.
"""

import time
from typing import Any

lazy from botocore.awsrequest import AWSPreparedRequest

from linestamp import limits

URL_SECONDS = 600
PARTIAL_CONTENT, NOT_FOUND = 206, 404


class SignedRanges:
    def __init__(self, client: Any, bucket: str) -> None:
        self._client, self._bucket = client, bucket
        self._urls: dict[str, tuple[str, float]] = {}
        self._usable = True

    async def _url(self, key: str) -> str:
        url, signed_at = self._urls.get(key, ("", 0.0))
        if not url or time.monotonic() > signed_at + URL_SECONDS / 2:
            target = {"Bucket": self._bucket, "Key": key}
            url = await self._client.generate_presigned_url("get_object", target, URL_SECONDS)
            self._urls[key] = url, time.monotonic()
            if len(self._urls) > 4 * limits.CONCURRENT_OBJECTS:
                del self._urls[next(iter(self._urls))]
        return url

    async def read(self, key: str, byte_range: str) -> bytes | None:
        """None unless the read worked. A policy may forbid such URLs, so one refusal ends their use."""
        if not self._usable:
            return None
        try:
            request = AWSPreparedRequest("GET", await self._url(key), {"Range": byte_range}, None, False)
            answer = await self._client._endpoint.http_session.send(request)
            content: bytes = await answer.content
        except Exception:  # the ordinary call will name it
            self._usable = False
            return None
        self._usable &= answer.status_code in (PARTIAL_CONTENT, NOT_FOUND) or answer.status_code >= 500
        return content if answer.status_code == PARTIAL_CONTENT else None
