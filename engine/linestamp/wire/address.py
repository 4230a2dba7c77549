"""The URLs of `listen` and `forward`."""

from typing import Literal
from urllib.parse import urlsplit

import msgspec

from linestamp.errors import LinestampError

FORWARD_PORT = 24224
SCHEMES = [protocol + transport for protocol in ("forward", "lines") for transport in ("", "+tls", "+unix")]


class Address(msgspec.Struct, frozen=True):
    protocol: Literal["forward", "lines"]
    host: str = ""
    port: int = 0
    path: str = ""
    tls: bool = False

    def __str__(self) -> str:
        if self.path:
            return f"{self.protocol}+unix://{self.path}"
        return f"{self.protocol}{'+tls' if self.tls else ''}://{join_host(self.host, self.port)}"


def join_host(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def split_host(setting: str, text: str, default_port: int | None = None) -> tuple[str, int]:
    if "@" in text:  # not echoed, as it may hold a password
        raise LinestampError(f"{setting}: an address takes no user or password; they have their own settings")
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname, default_port if parts.port is None else parts.port
    except ValueError as error:
        raise LinestampError(f"{setting}: {text!r} is not HOST:PORT: {error}") from error
    if not host or port is None or parts.path.strip("/") or parts.query:
        raise LinestampError(
            f"{setting}: {text!r} is not HOST:PORT, such as 127.0.0.1:{default_port or 9464}"
        )
    return host, port


def parse_address(setting: str, url: str) -> Address:
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower()
    if scheme not in SCHEMES or not rest:
        known = ", ".join(
            f"{each}://" for each in SCHEMES if setting != "forward" or each.startswith(setting)
        )
        raise LinestampError(f"{setting}: {url.rpartition('@')[2]!r} must start with one of {known}")
    protocol: Literal["forward", "lines"] = "forward" if scheme.startswith("forward") else "lines"
    if scheme.endswith("+unix"):
        return Address(protocol, path=rest)
    host, port = split_host(setting, rest, FORWARD_PORT if protocol == "forward" else None)
    return Address(protocol, host, port, tls=scheme.endswith("+tls"))
