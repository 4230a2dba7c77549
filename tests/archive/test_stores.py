import asyncio
import os
import time

import pytest

from linestamp.archive.store import StoreError, open_store
from linestamp.archive.templates import get_template, put_templates
from linestamp.errors import LinestampError
from linestamp.insight.retriever_query import retriever_query
from linestamp.settings import Settings
from linestamp_symbols.identity import hash_text
from tests.support.archives import NOON_NS, withheld, write_archive


@pytest.fixture(params=["folder", "moto_s3", "minio_s3"])
def settings(request, tmp_path):
    archive = str(tmp_path) if request.param == "folder" else request.getfixturevalue(request.param).url
    return Settings(archive=archive, state=tmp_path / "state")


async def test_the_contract(settings):
    async with open_store(settings) as store:
        assert await store.put("a/k=1/x", b"first")
        assert not await store.put("a/k=1/x", b"second")
        reads = [("a/k=1/x",), ("a/k=1/x", 1, 3), ("a/k=1/x", 3, 99), ("a/k=1/x", 50, 1), ("a/none",)]
        assert [await store.get(*read) for read in reads] == [b"first", b"irs", b"st", b"", None]

        for key in ("a/k=0/x", "a/k=2/y/x", "a/k=3/x", "b/k=1/x"):
            await store.put(key, b"")
        found = [(stored.key, stored.size) async for stored in store.scan("a/k=1/", "a/k=2/")]
        assert found == [("a/k=1/x", 5), ("a/k=2/y/x", 0)]
        assert [stored async for stored in store.scan("c/", "c/")] == []

        for _ in range(2):
            await put_templates(store, {"4Kjc7PHLWqY": "é {}"})
        assert await get_template(store, "4Kjc7PHLWqY") == "é {}"
        assert await get_template(store, "../a/k=1/x") is None


def test_two_writers_with_one_frozen_clock_and_a_restart(settings, monkeypatch):
    monkeypatch.setattr(time, "time_ns", lambda: NOON_NS)
    for _ in range(3):
        write_archive(
            settings,
            [withheld(f"order {number}", pattern=number * (number == 8123)) for number in range(9_000)],
        )
    data = retriever_query(settings, from_="2026-01-01", pattern_hash=hash_text(8123)).data
    assert data.events_matched == 3
    assert data.diagnostics.frames_skipped
    assert data.results_location.uri.startswith(("file:///", f"{settings.archive}/results/default/"))


async def test_of_racing_writers_one_wins_whole(tmp_path):
    store = open_store(Settings(archive=str(tmp_path)))
    contents = [bytes([number]) * 100_000 for number in range(6)]
    created = await asyncio.gather(*(store.put("data/key", content) for content in contents))
    assert created.count(True) == 1
    assert await store.get("data/key") == contents[created.index(True)]
    assert not list((tmp_path / "tmp").iterdir())


async def test_a_file_is_synced_before_it_appears_and_its_folder_after(tmp_path, monkeypatch):
    visible = []
    monkeypatch.setattr(os, "fsync", lambda file: visible.append((os.fstat(file).st_ino, path.exists())))
    path = tmp_path / "data/key"
    await open_store(Settings(archive=str(tmp_path))).put("data/key", b"x")
    assert visible[-2:] == [(path.stat().st_ino, False), (path.parent.stat().st_ino, True)]


async def test_failures_name_their_cause(tmp_path, moto_s3):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"cannot write .*file/key"):
        await open_store(Settings(archive=str(tmp_path / "file"))).put("key", b"")
    async with open_store(Settings(archive="s3://no-such-bucket/logs")) as store:
        with pytest.raises(StoreError, match=r"s3://no-such-bucket/logs/key.*NoSuchBucket"):
            await store.get("key")


@pytest.mark.parametrize("archive", ["gs://bucket", "s3://", "s3://id:secret@bucket"])
def test_a_wrong_location_is_refused(archive):
    with pytest.raises(LinestampError, match="s3://bucket/prefix") as caught:
        open_store(Settings(archive=archive))
    assert "secret" not in str(caught.value)
