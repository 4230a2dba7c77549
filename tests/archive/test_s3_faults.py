"""Against a small S3 of our own, which misbehaves as real ones do."""

import asyncio
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from linestamp.archive import layout, s3_store
from linestamp.archive.objects import ObjectBuilder
from linestamp.archive.store import StoreError, open_store
from linestamp.archive.writer import ArchiveWriter
from linestamp.insight.retriever_query import retriever_query
from linestamp.settings import Settings
from tests.support.archives import NOON_NS, withheld, write_archive
from tests.support.s3 import Bucket, use_bucket

SETTINGS = Settings(archive="s3://bucket")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url, objects = urlsplit(self.path), self.server.objects
        key = unquote(url.path).removeprefix("/bucket").lstrip("/")
        if refusal := self.server.refuse(self.command, key, self.headers):
            return self.fail(*refusal)
        if self.command == "PUT":
            if key in objects and "If-None-Match" in self.headers:
                return self.fail(412, "PreconditionFailed")
            objects[key] = body
            return self.answer(200, b"")
        if not key:
            return self.answer(200, self.listing(dict(parse_qsl(url.query))))
        if key not in objects:
            return self.fail(404, "NoSuchKey")
        first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
        return self.answer(206, objects[key][first : last + 1])

    do_GET = do_PUT = handle_any

    def listing(self, asked):
        """Every other page is empty."""
        keys = [key for key in sorted(self.server.objects) if key.startswith(asked["prefix"])]
        page = int(asked.get("continuation-token", 0))
        shown = [] if page % 2 else keys[page * 500 : page * 500 + 1000]
        entries = "".join(
            f"<Contents><Key>{key}</Key><Size>{len(self.server.objects[key])}</Size></Contents>"
            for key in shown
        )
        more = f"<IsTruncated>true</IsTruncated><NextContinuationToken>{page + 1}</NextContinuationToken>"
        more *= len(keys) > page // 2 * 1000 + 1000
        return f"<ListBucketResult>{entries}{more}</ListBucketResult>".encode()

    def fail(self, status, code):
        self.answer(
            status,
            f"<Error><Code>{code}</Code><Message>{self.headers['Authorization']}</Message></Error>".encode(),
        )

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@pytest.fixture
def s3(monkeypatch):
    with Server(("127.0.0.1", 0), Handler) as server:
        server.objects, server.refuse = {}, lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        use_bucket(Bucket(f"http://127.0.0.1:{server.server_port}", "bucket"), monkeypatch)
        yield server
        server.shutdown()


def search(text, from_="2026-01-01"):
    return retriever_query(SETTINGS, from_=from_, search=f'word(text, "{text}")')


async def test_a_retry_after_a_refusal_stores_no_duplicate(s3):
    s3.refuse = lambda _, key, __: key.startswith("index/") and (403, "AccessDenied")
    async with open_store(SETTINGS) as store:
        writer = ArchiveWriter(store, SETTINGS)
        with pytest.raises(StoreError, match=r"403 AccessDenied$"):
            await writer.write([withheld("kept")])
        s3.refuse = lambda *_: None
        await writer.write([withheld("kept")])
    assert [key.split("/")[0] for key in s3.objects] == ["data", "index"]
    assert (await asyncio.to_thread(search, "kept")).data.events_matched == 1


async def test_rotated_credentials_are_picked_up(s3, tmp_path, monkeypatch):
    def rotate(key):
        (tmp_path / "credentials").write_text(f"[default]\naws_access_key_id={key}\naws_secret_access_key=x")
        s3.refuse = lambda _, __, headers: key not in headers["Authorization"] and (400, "ExpiredToken")

    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "credentials"))
    monkeypatch.setattr(s3_store, "RECONNECT_SECONDS", 0)
    rotate("old-key")
    async with open_store(SETTINGS) as store:
        assert await store.put("before", b"1")
        rotate("new-key")
        with pytest.raises(StoreError, match="ExpiredToken"):
            await store.put("after", b"2")
        assert await store.put("after", b"2")


async def test_a_store_with_no_checksum_trailers_or_conditional_writes(s3):
    modern = ("x-amz-trailer", "x-amz-checksum", "x-amz-sdk-checksum", "if-none-match")
    s3.refuse = lambda _, __, headers: (
        any(name.lower().startswith(modern) for name in headers) and (501, "NotImplemented")
    )
    async with open_store(SETTINGS) as store:
        assert await store.put("key", b"first")
        assert not await store.put("key", b"second")
    assert s3.objects == {"key": b"first"}


def test_the_only_match_is_in_object_1203_after_an_empty_page(s3):
    for number in range(1_203):
        [built] = ObjectBuilder(["log"], NOON_NS).build(
            [withheld(f"order {number}", NOON_NS + number * 10**6)]
        )
        key = layout.data_key(built.hour, built.first_ms, built.last_ms, "0")
        s3.objects |= {key: built.data, layout.index_key(key): built.index}
    data = search("order 1202", from_="2026-01-01T12:00:01.2Z").data
    assert (data.status, data.events_matched, data.diagnostics.objects_total) == ("ok", 1, 3)


@pytest.mark.parametrize("forbidden", [False, True])
def test_ranges_are_read_by_signed_urls_unless_a_policy_forbids_them(s3, forbidden):
    def refuse(method, key, headers):
        if method == "GET" and key:
            by_url.append("Authorization" not in headers)
            return forbidden and by_url[-1] and (403, "AccessDenied")
        return None

    by_url, s3.refuse = [], refuse
    write_archive(SETTINGS, [withheld("order")])
    assert search("order").data.events_matched == 1
    assert by_url == ([True, False, False] if forbidden else [True, True])


def test_a_refused_object_makes_the_result_partial_and_refused_results_only_warn(s3):
    write_archive(SETTINGS, [withheld("order"), withheld("order", NOON_NS - 1)])
    s3.refuse = lambda _, key, __: (
        key.startswith(("results/", "data/dt=2026-01-01/hour=11")) and (403, "AccessDenied")
    )
    answer = search("order")
    assert (answer.data.status, answer.data.events_returned, answer.data.results_location) == (
        "partial",
        1,
        None,
    )
    assert "hour=11" in answer.data.diagnostics.unreadable[0].key
    assert any("not saved" in warning for warning in answer.warnings)
