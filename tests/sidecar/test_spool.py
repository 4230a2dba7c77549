import asyncio
import resource

import pytest

from linestamp.sidecar.monitor import Monitor
from linestamp.sidecar.spool import Room, Spool
from tests.support.forward import packed, unpack


def new_spool(state):
    return Spool("archive", Room(state, 10**9, Monitor()), segment_bytes=10**9)


def record(*numbers, padding=0):
    return [packed([[number, "x" * padding] for number in numbers])]


def numbers_in(*segments):
    return [event[0] for segment in segments for payload in segment.read() for event in unpack(payload)]


def test_a_segment_sealed_in_the_middle_of_a_write_has_that_write_and_no_later_one(tmp_path):
    async def run():
        spool = new_spool(tmp_path)
        await spool.append([record(0)])
        under_way = spool.append([record(1, padding=5_000_000)])
        await asyncio.sleep(0)
        later = spool.append([record(2)])
        sealed = await spool.seal_oldest()
        assert numbers_in(sealed) == [0, 1]
        assert await under_way is sealed
        assert numbers_in(await later) == [2]
        assert spool.room.used == sum(path.stat().st_size for path in spool.folder.iterdir())

    asyncio.run(run())


def test_appends_keep_their_order_though_some_callers_give_up(tmp_path):
    async def run():
        spool, results = new_spool(tmp_path), []
        for number in range(300):
            results.append(spool.append([record(number)]))
            if number % 7 == 0:
                results.pop().cancel()
            if number % 5 == 0:
                await asyncio.sleep(0)
        await asyncio.gather(*results)
        assert numbers_in(*spool.segments) == list(range(300))

    asyncio.run(run())


def test_a_write_that_fails_halfway_leaves_the_file_as_it_was(tmp_path):
    async def run():
        spool = new_spool(tmp_path)
        first = await spool.append([record(0)])
        before, usual = first.path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, usual[1]))
        try:
            with pytest.raises(OSError, match="too large"):
                await spool.append([record(1), record(2, padding=50_000_000)])
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        assert first.path.read_bytes() == before
        assert await spool.append([record(3)]) is not first
        assert numbers_in(*spool.segments) == [0, 3]
        assert spool.room.monitor.errors["spool_write"] == 1

    asyncio.run(run())
