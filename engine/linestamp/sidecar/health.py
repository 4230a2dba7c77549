"""`/metrics`, `/healthz` and `/readyz`. The event loop answers them, so a stuck loop fails its probe."""

import asyncio
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http import HTTPStatus

from linestamp.errors import LinestampError
from linestamp.wire.address import join_host, split_host

REQUEST_BYTES = 16_384
REQUEST_SECONDS = 30.0
METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class HealthServer:
    def __init__(self, scrape: Callable[[], Iterator[bytes]]) -> None:
        self.scrape = scrape
        self.ready = False
        self.address: str | None = None

    async def start(self, setting: str) -> None:
        if setting.lower() == "none":
            return
        host, port = split_host("metrics", setting.removeprefix("http://"))
        try:
            self.server = await asyncio.start_server(self.serve, host, port, limit=REQUEST_BYTES)
        except OSError as error:
            raise LinestampError(f"cannot serve metrics on {setting}: {error}") from error
        self.address = join_host(*self.server.sockets[0].getsockname()[:2])

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            async with asyncio.timeout(REQUEST_SECONDS):
                request = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
                for piece in self.respond(*request.split("\r\n")):
                    writer.write(piece)
                    await writer.drain()
                    await asyncio.sleep(0)  # events go first
                writer.close()
                await writer.wait_closed()
        writer.transport.abort()

    def respond(self, request: str, *headers: str) -> Iterator[bytes]:
        method, target, version, *_ = [*request.split(), "", "", ""]
        path = target.partition("?")[0]
        if method not in ("GET", "HEAD"):
            status = HTTPStatus.METHOD_NOT_ALLOWED
        elif path == "/metrics":
            gzipped = any(line.lower().startswith("accept-encoding:") and "gzip" in line for line in headers)
            chunked = version == "HTTP/1.1"
            yield head(
                HTTPStatus.OK,
                f"Content-Type: {METRICS_TYPE}",
                *["Content-Encoding: gzip"] * gzipped,
                *["Transfer-Encoding: chunked"] * chunked,
            )
            if method == "GET":
                body = gzip(self.scrape()) if gzipped else self.scrape()
                yield from chunks(body) if chunked else body
            return
        elif path == "/healthz" or (path == "/readyz" and self.ready):
            status = HTTPStatus.OK
        else:
            status = HTTPStatus.SERVICE_UNAVAILABLE if path == "/readyz" else HTTPStatus.NOT_FOUND
        text = f"{status.phrase.lower()}\n".encode()
        yield head(status, "Content-Type: text/plain", f"Content-Length: {len(text)}") + text * (
            method != "HEAD"
        )


def head(status: HTTPStatus, *headers: str) -> bytes:
    return "\r\n".join(
        [f"HTTP/1.1 {status.value} {status.phrase}", *headers, "Connection: close\r\n\r\n"]
    ).encode()


def gzip(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zlib.compressobj(1, wbits=31)
    yield from map(compressor.compress, pieces)
    yield compressor.flush()


def chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The closing chunk tells a whole scrape from one that was cut off."""
    for piece in pieces:
        yield b"%x\r\n%b\r\n" % (len(piece), piece) if piece else b""
    yield b"0\r\n\r\n"
