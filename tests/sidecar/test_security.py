import shutil
import ssl
from contextlib import suppress

import pytest

from tests.support.forward import NextHop, wait_until


def trusting(certificate, identity=None):
    context = ssl.create_default_context(cafile=certificate[0])
    if identity:
        context.load_cert_chain(*identity)
    return context


def gets_in(sidecar, context):
    with suppress(OSError), sidecar.sender(tls=context) as sender:
        return sender.send(["hello"])
    return False


def test_two_sidecars_with_mutual_tls_a_key_and_a_user(start_sidecar, next_hop, certificates):
    (server, server_key), (client, client_key) = certificates["server"], certificates["client"]
    far = start_sidecar(
        forward=next_hop.url,
        listen="forward+tls://127.0.0.1:0",
        tls_cert=server,
        tls_key=server_key,
        tls_client_ca=client,
        env={"LINESTAMP_SHARED_KEY": "s3cret-key", "LINESTAMP_USERS": "ann:s3cret:word"},
    )
    settings = {
        "forward": far.url,
        "forward_tls_ca": server,
        "forward_tls_cert": client,
        "forward_tls_key": client_key,
        "forward_shared_key": "s3cret-key",
        "forward_user": "ann:s3cret:word",
        "forward_compress": "zstd",
    }
    near = start_sidecar(**settings)
    assert near.send(["through both"])
    wrong = start_sidecar(**settings | {"forward_user": "ann:s3cret-guess", "forward_timeout_seconds": 0.5})
    assert not wrong.send(["refused"])
    wait_until(lambda: "password is wrong" in wrong.log())
    for identity in (None, certificates["stranger"], certificates["client"]):
        assert not gets_in(far, trusting(certificates["server"], identity))
    assert not gets_in(far, None)
    assert next_hop.lines() == ["through both"]
    wait_until(lambda: far.errors("tls") == 3 and far.errors("auth") >= 2)
    for sidecar in (far, near, wrong):
        assert (
            "s3cret"
            not in sidecar.log() + sidecar.get("/metrics") + (sidecar.state / "status.json").read_text()
        )


def test_a_next_hop_with_an_unknown_certificate_gets_nothing(start_sidecar, certificates):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificates["stranger"])
    with NextHop(tls=context) as hop:
        sidecar = start_sidecar(forward=hop.url, forward_timeout_seconds=1)
        assert not sidecar.send(["private"])
    assert (hop.frames_seen, "certificate verify failed" in sidecar.log()) == (0, True)


@pytest.fixture
def tls_sidecar(start_sidecar, next_hop, certificates, tmp_path):
    certificate, key = (shutil.copy(path, tmp_path / path.suffix) for path in certificates["server"])
    listen = "forward+tls://127.0.0.1:0"
    return start_sidecar(
        forward=next_hop.url, listen=listen, tls_cert=certificate, tls_key=key, memory_mb=0.05
    )


def test_a_renewed_certificate_is_picked_up(tls_sidecar, certificates, tmp_path):
    assert gets_in(tls_sidecar, trusting(certificates["server"]))
    for path in certificates["stranger"]:
        shutil.copy(path, tmp_path / path.suffix)
    wait_until(lambda: gets_in(tls_sidecar, trusting(certificates["stranger"])))


@pytest.mark.parametrize("polite", [False, True])
def test_a_tls_sender_that_writes_and_leaves_loses_nothing(tls_sidecar, next_hop, certificates, polite):
    next_hop.delay = 0.02
    with tls_sidecar.sender(tls=trusting(certificates["server"])) as sender:
        for _ in range(100):
            sender.send(["x" * 100] * 100, ack=False)
        if polite:
            with suppress(OSError):
                sender.socket.unwrap()
    assert len(next_hop.wait_for(10_000)) == 10_000
