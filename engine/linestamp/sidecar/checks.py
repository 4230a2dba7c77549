"""Refuse settings and rules under which events would be lost, exposed, or sent round in circles."""

import ipaddress
import socket
from collections.abc import Iterable
from pathlib import Path

from linestamp.errors import LinestampError
from linestamp.rules.model import RuleSet
from linestamp.settings import Settings
from linestamp.sidecar.outputs import forward_target
from linestamp.wire.address import Address, parse_address


def check_settings(settings: Settings) -> None:
    if settings.container and not settings.forward:
        raise LinestampError(
            "set forward (LINESTAMP_FORWARD): in a container it has no default, because standard output "
            "would feed the node's log collector its own output"
        )
    if not settings.listen:
        raise LinestampError("listen is empty; give at least one address")
    listen = [parse_address("listen", url) for url in settings.listen]
    target = forward_target(settings)
    hop = None if target in ("stdout", "none") else parse_address("forward", target)
    if hop and hop.protocol != "forward":
        raise LinestampError(f"forward: {hop} cannot ack; the next hop must be a forward:// address")
    if hop and any(is_same_place(hop, address) for address in listen):
        raise LinestampError(f"routing loop: forward is {hop}, where this sidecar itself listens")
    if not any(address.tls for address in listen):
        refuse_unused(settings, ("tls_cert", "tls_key", "tls_client_ca"), "a +tls:// address in listen")
    if not (hop and hop.tls):
        keys = ("forward_tls_ca", "forward_tls_cert", "forward_tls_key")
        refuse_unused(settings, keys, "a forward+tls:// address in forward")
    if all(address.protocol == "lines" for address in listen):
        refuse_unused(settings, ("shared_key",), "a forward:// address in listen; lines have no handshake")
    if settings.shared_key is None:
        refuse_unused(settings, ("users",), "shared_key")
    if settings.forward_shared_key is None:
        refuse_unused(settings, ("forward_user",), "forward_shared_key")


def refuse_unused(settings: Settings, keys: Iterable[str], needed: str) -> None:
    """Whoever sets these believes that the connection is protected."""
    for key in keys:
        if getattr(settings, key):
            raise LinestampError(f"{key} has no effect without {needed}")


def is_same_place(hop: Address, listener: Address) -> bool:
    if hop.path or listener.path:
        return hop.path == listener.path
    if hop.port != listener.port:
        return False
    theirs, ours = resolve(hop.host), resolve(listener.host)
    everywhere = {address.version for address in ours if address.is_unspecified}
    return bool(theirs & ours) or any(one.is_loopback and one.version in everywhere for one in theirs)


def resolve(host: str) -> set[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    try:
        return {ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)}
    except OSError, ValueError:
        return set()  # the next hop's name may not exist yet


def check_rules(settings: Settings, rules: RuleSet) -> None:
    if forward_target(settings) == "none" and rules.changes_traffic:
        raise LinestampError(
            f"{settings.rules}: with forward = none the sidecar only meters a copy of the stream, "
            "so every rule needs dry_run = true"
        )
    if not (settings.container and rules.needs_archive):
        return
    if not settings.archive:
        raise LinestampError(
            f"{settings.rules}: these rules withhold or compact events, so set archive (LINESTAMP_ARCHIVE). "
            "In a container it has no default, because a pod's disk dies with the pod"
        )
    if state_is_ephemeral(settings) and is_inside(settings.archive, settings.state):
        raise LinestampError(
            f"archive is inside the state folder {settings.state}, which dies with the pod. Use a bucket or "
            "another volume, or set state_persistent if that folder is on a lasting volume"
        )


def is_inside(archive: str, folder: Path) -> bool:
    path = archive.removeprefix("file://")
    return "://" not in path and Path(path).resolve().is_relative_to(folder.resolve())


def state_is_ephemeral(settings: Settings) -> bool:
    return settings.container and not settings.state_persistent
