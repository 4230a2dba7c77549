import asyncio

import pytest
import uvloop
from aiohttp import ClientConnectionResetError

from linestamp.sidecar.monitor import report_stray_error


@pytest.mark.parametrize(("error", "logged"), [(ClientConnectionResetError, False), (KeyError, True)])
def test_a_forgotten_task_is_logged_unless_its_peer_hung_up(caplog, error, logged):
    async def fail():
        raise error

    async def run():
        asyncio.get_running_loop().set_exception_handler(report_stray_error)
        await asyncio.wait([asyncio.create_task(fail())])

    uvloop.run(run())
    assert ("never retrieved" in caplog.text) == logged
