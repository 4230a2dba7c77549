"""The HTTP API of Prometheus and of the servers that imitate it."""

import re
from collections.abc import Collection
from typing import Any

import httpx2
import msgspec

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.settings import Settings

_HEADER = re.compile(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", re.ASCII)
# How Prometheus, Mimir, Thanos and VictoriaMetrics say that a smaller query would be answered.
_TOO_LARGE = re.compile(r"too many samples|exceed|timed out|timeout|limit|cannot select more", re.IGNORECASE)


class TooLarge(LinestampError):
    """The server refused a query for its size."""


class Series(msgspec.Struct, gc=False):
    metric: dict[str, str]
    value: tuple[float, float] = (0, 0)
    values: list[tuple[float, float]] = []


class _Result(msgspec.Struct):
    result: list[Series]


class _Reply[T](msgspec.Struct):
    data: T | None = None
    warnings: list[str] = []


def quoted(text: str) -> str:
    return msgspec.json.encode(text).decode()


def one_of(label: str, values: Collection[str]) -> str:
    literal = (re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", value) for value in sorted(values))
    return f"{label}=~{quoted('|'.join(literal))}"


class PrometheusApi:
    def __init__(self, settings: Settings) -> None:
        self.warnings: list[str] = []
        address = (settings.prometheus or "").strip().rstrip("/").removesuffix("/api/v1")
        headers = [_HEADER.fullmatch(header) for header in settings.prometheus_headers]
        if not all(headers):
            raise LinestampError("Write each of prometheus_headers as 'Name: value', in ASCII.")
        try:
            url = httpx2.URL(address if "://" in address else f"http://{address}")
        except httpx2.InvalidURL:
            raise LinestampError("The prometheus setting is not a URL like http://host:9090.") from None
        self._where = f"Prometheus at {url.copy_with(userinfo=b'', query=None)}"
        self._client = httpx2.Client(
            base_url=url,
            headers=[(header[1], header[2]) for header in headers if header],
            timeout=httpx2.Timeout(limits.PROMETHEUS_SECONDS, connect=10),
        )

    def close(self) -> None:
        self._client.close()

    def instant(self, query: str, moment: float) -> list[Series]:
        found = self._request("POST", "query", _Reply[_Result], {"query": query, "time": f"{moment:.3f}"})
        return found.result if found else []

    def ranged(self, query: str, first: int, last: int, step: int) -> list[Series]:
        """The query at `first`, `first + step` and so on up to `last`. A series may come in pieces."""
        try:
            form = {"query": query, "start": first, "end": last, "step": step}
            found = self._request("POST", "query_range", _Reply[_Result], form)
        except TooLarge:
            if last - first < step:
                raise
            middle = first + (last - first) // step // 2 * step
            return self.ranged(query, first, middle, step) + self.ranged(query, middle + step, last, step)
        return found.result if found else []

    def label_names(self, selector: str, start: int, end: int) -> list[str]:
        form = {"match[]": selector, "start": start, "end": end}
        return self._request("GET", "labels", _Reply[list[str]], form) or []

    def label_values(self, label: str, selector: str, start: int, end: int) -> list[str]:
        form = {"match[]": selector, "start": start, "end": end}
        return self._request("GET", f"label/{label}/values", _Reply[list[str]], form) or []

    def _request[T](self, method: str, path: str, shape: type[_Reply[T]], form: dict[str, Any]) -> T | None:
        try:
            where: dict[str, Any] = {"data" if method == "POST" else "params": form}
            response = self._client.request(method, f"api/v1/{path}", **where)
        except httpx2.HTTPError as error:
            raise LinestampError(f"Cannot reach {self._where}: {error or type(error).__name__}.") from None
        if response.status_code in (401, 403):
            raise LinestampError(
                f"{self._where} refused us (HTTP {response.status_code}). Set prometheus_headers, "
                "for example 'Authorization: Bearer TOKEN'."
            )
        if response.status_code != 200:
            too_large = response.status_code in (400, 422, 503) and _TOO_LARGE.search(response.text)
            message = f"{self._where} answered HTTP {response.status_code}: {response.text[:300].strip()}"
            raise TooLarge(message) if too_large else LinestampError(message)
        try:
            reply = msgspec.json.decode(response.content, type=shape, strict=False)
        except msgspec.DecodeError as error:
            raise LinestampError(f"{self._where} did not answer as Prometheus does: {error}.") from None
        self.warnings += [f"Prometheus: {text}" for text in reply.warnings]
        return reply.data
