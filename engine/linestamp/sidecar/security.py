"""TLS contexts and user lists, from the settings. No message here repeats a secret."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linestamp.errors import LinestampError
from linestamp.settings import Settings


def server_context(settings: Settings) -> ssl.SSLContext:
    if not settings.tls_cert:
        raise LinestampError("a +tls listener needs tls_cert")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # A sender that never reads would reset its connection over unread tickets, and lose its last events.
    context.num_tickets = 0
    load_identity(context, "tls_cert", settings.tls_cert, settings.tls_key)
    if settings.tls_client_ca:
        with explained("tls_client_ca", settings.tls_client_ca):
            context.load_verify_locations(settings.tls_client_ca)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


def client_context(settings: Settings) -> ssl.SSLContext:
    with explained("forward_tls_ca", settings.forward_tls_ca):
        context = ssl.create_default_context(cafile=settings.forward_tls_ca)
    if settings.forward_tls_cert:
        load_identity(context, "forward_tls_cert", settings.forward_tls_cert, settings.forward_tls_key)
    return context


def load_identity(context: ssl.SSLContext, setting: str, certificate: Path, key: Path | None) -> None:
    with explained(f"{setting} and its key", certificate):
        context.load_cert_chain(certificate, key, password="")  # never prompt for one


@contextmanager
def explained(setting: str, path: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LinestampError(f"cannot load {setting} ({path}): {error}") from error


def split_user(setting: str, text: str) -> tuple[str, str]:
    name, colon, password = text.partition(":")
    if not name or not colon:
        raise LinestampError(f"write {setting} as name:password")
    return name, password
