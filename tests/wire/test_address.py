import pytest

from linestamp.errors import LinestampError
from linestamp.wire.address import parse_address


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("forward://aggregator", "forward://aggregator:24224"),
        (" FORWARD+TLS://Host:1/ ", "forward+tls://host:1"),
        ("lines://[::1]:5170", "lines://[::1]:5170"),
        ("forward+unix:///run/A b.sock", "forward+unix:///run/A b.sock"),
    ],
)
def test_addresses(typed, meant):
    assert str(parse_address("listen", typed)) == meant


@pytest.mark.parametrize(
    "typed", ["host:1", "tcp://host:1", "lines://host", "forward://h:99999", "forward://h:1/x"]
)
def test_a_wrong_address_is_named(typed):
    with pytest.raises(LinestampError, match=r"^listen: '"):
        parse_address("listen", typed)


@pytest.mark.parametrize("typed", ["forward://ann:hunter2@host", "tcp://ann:hunter2@host"])
def test_a_password_in_an_address_is_not_repeated(typed):
    with pytest.raises(LinestampError) as caught:
        parse_address("forward", typed)
    assert "hunter2" not in str(caught.value)
