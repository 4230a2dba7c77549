import pytest

from linestamp.wire.errors import AuthError
from linestamp.wire.frames import FrameReader
from linestamp.wire.handshake import ClientHandshake, ServerHandshake
from linestamp.wire.receivers import ForwardReceiver
from linestamp.wire.values import read_control


def heard(message):
    return read_control(message)[0]


def shake(server, client):
    client.check(heard(server.pong(heard(client.ping(heard(server.helo()))))))


@pytest.mark.parametrize(
    ("users", "client", "fault"),
    [
        ({}, ("key",), None),
        ({}, ("key", "anyone", "anything"), None),
        ({"ann": "pw"}, ("key", "ann", "pw"), None),
        ({}, ("other",), "shared key"),
        ({"ann": "pw"}, ("key",), "password"),
        ({"ann": "pw"}, ("key", "ann", "wrong"), "password"),
        ({"ann": "pw"}, ("key", "bob", ""), "password"),
    ],
)
def test_who_gets_in(users, client, fault):
    sides = ServerHandshake("server", "key", users), ClientHandshake("client", *client)
    if fault:
        with pytest.raises(AuthError, match=fault):
            shake(*sides)
    else:
        shake(*sides)


def test_the_client_checks_the_server_too():
    client = ClientHandshake("client", "key")
    client.ping(heard(ServerHandshake("server", "key", {}).helo()))
    with pytest.raises(AuthError, match="does not know"):
        client.check([b"PONG", True, b"", b"server", b"0" * 128])


@pytest.mark.parametrize(
    ("name", "users"), [("handshake", {}), ("handshake_user", {"alice": "example-password"})]
)
def test_recorded_handshakes_get_the_recorded_answers(captures, name, users):
    handshake = ServerHandshake("server.example", "example-shared-key", users)
    handshake.nonce, handshake.auth = bytes(range(0xA0, 0xB0)), bytes(range(0xC0, 0xD0)) if users else b""
    receiver = ForwardReceiver(FrameReader(1 << 20, 1 << 20), handshake)
    helo = receiver.reply
    frame = receiver.next_frame(memoryview((captures / f"{name}.bin").read_bytes()), ended=False)
    assert helo + receiver.reply + frame.ack == (captures / f"{name}.server.bin").read_bytes()
