import pytest

from tests.support.forward import NextHop
from tests.support.sidecar import Sidecar


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    listen = ["forward://127.0.0.1:0", "lines://127.0.0.1:0"]
    with (
        NextHop() as hop,
        Sidecar(tmp_path_factory.mktemp("relay"), forward=hop.url, listen=listen) as sidecar,
    ):
        yield sidecar, hop
        assert "Traceback" not in sidecar.log()


@pytest.fixture
def relay(running):
    """One sidecar with default settings serves a whole file of tests."""
    running[1].frames.clear()
    return running
