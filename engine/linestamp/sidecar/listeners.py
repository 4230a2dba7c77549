"""Listening sockets, and the connections they accept."""

import asyncio
import errno
import socket
import ssl
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import cast

import msgspec

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.settings import MB, Settings
from linestamp.sidecar.connection import Connection
from linestamp.sidecar.courier import Courier
from linestamp.sidecar.monitor import cause_of
from linestamp.sidecar.security import server_context, split_user
from linestamp.wire.address import Address, join_host, parse_address
from linestamp.wire.frames import FrameReader
from linestamp.wire.handshake import ServerHandshake
from linestamp.wire.receivers import ForwardReceiver, LinesReceiver, Receiver

BACKLOG = 1024
# At a stop, a sender that waits for no ack is read until it has been this quiet, but no longer than that.
QUIET_SECONDS = 0.1
LAST_READS_SECONDS = 3.0


class Heartbeat(asyncio.DatagramProtocol):
    """Fluentd's optional UDP heartbeat."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.DatagramTransport, transport)

    def datagram_received(self, data: bytes, peer: tuple[str, int]) -> None:
        # Two servers that echoed each other would never stop.
        if data == b"\0" and peer[1] != self.transport.get_extra_info("sockname")[1]:
            self.transport.sendto(data, peer)


class Listeners:
    def __init__(self, settings: Settings, courier: Courier) -> None:
        self.settings = settings
        self.courier = courier
        self.loop = asyncio.get_running_loop()
        wanted = [parse_address("listen", url) for url in settings.listen]
        self.tls: ssl.SSLContext | None = server_context(settings) if any(one.tls for one in wanted) else None
        self.users = dict(split_user("users", user) for user in settings.users)
        self.sockets = {listener: bound for address in wanted for listener, bound in bind(address)}
        self.connections: set[Connection] = set()
        self.opening: set[asyncio.Task[None]] = set()

    @property
    def addresses(self) -> list[Address]:
        return list(self.sockets.values())

    async def start(self) -> None:
        for listener, address in self.sockets.items():
            self.watch(listener)
            if address.protocol == "forward" and not address.path:
                with suppress(OSError):
                    await self.loop.create_datagram_endpoint(
                        Heartbeat, local_addr=(address.host, address.port)
                    )

    def watch(self, listener: socket.socket) -> None:
        if listener.fileno() >= 0:
            self.loop.add_reader(listener, self.accept, listener)

    def accept(self, listener: socket.socket) -> None:
        address = self.sockets[listener]
        for _ in range(BACKLOG):
            try:
                sender, origin = listener.accept()
            except BlockingIOError, ConnectionAbortedError:
                return
            except OSError as error:
                self.courier.monitor.error("limit", f"cannot accept a connection: {error.strerror}")
                self.loop.remove_reader(listener)
                self.loop.call_later(limits.RECONNECT_SECONDS[1], self.watch, listener)
                return
            peer = f"sender on {address.path}" if address.path else f"sender {join_host(*origin[:2])}"
            if len(self.connections) + len(self.opening) >= self.settings.max_connections:
                message = f"refused: max_connections is {self.settings.max_connections}"
                self.courier.monitor.error("limit", message, peer)
                sender.close()
                continue
            self.opening.add(asyncio.create_task(self.open(sender, address, peer)))

    async def open(self, sender: socket.socket, address: Address, peer: str) -> None:
        connection = Connection(self.courier, self.receiver(address), peer, self.connections.discard)
        try:
            sender.setblocking(False)
            # Otherwise a sender whose host died would hold its place for ever.
            sender.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            await self.loop.connect_accepted_socket(
                lambda: connection, sender, ssl=self.tls if address.tls else None
            )
        except ssl.SSLError as error:
            self.courier.monitor.error("tls", f"the TLS handshake failed: {cause_of(error)}", peer)
        except OSError:
            pass  # a probe, or Fluentd's heartbeat
        else:
            self.connections.add(connection)
            connection.close_if_done()
        finally:
            self.opening.discard(cast(asyncio.Task[None], asyncio.current_task()))

    def receiver(self, address: Address) -> Receiver:
        settings = self.settings
        tag, max_event = settings.default_tag.encode(), int(settings.max_event_mb * MB)
        reader = FrameReader(int(settings.max_frame_mb * MB), max_event, tag)
        if address.protocol == "lines":
            return LinesReceiver(reader, tag, max_event)
        if settings.shared_key is None:
            return ForwardReceiver(reader)
        return ForwardReceiver(reader, ServerHandshake(socket.gethostname(), settings.shared_key, self.users))

    async def watch_silence(self) -> None:
        while True:
            await asyncio.sleep(1)
            self.courier.memory.wake()
            for connection in list(self.connections):
                connection.check_silence()

    async def stop(self) -> None:
        """Take no new connection, and from the open ones only what would otherwise be lost."""
        for listener, address in self.sockets.items():
            self.loop.remove_reader(listener)
            self.accept(listener)
            listener.close()
            if address.path:
                Path(address.path).unlink(missing_ok=True)
        deadline = time.monotonic() + LAST_READS_SECONDS
        while self.opening or any(not connection.ended for connection in self.connections):
            late = time.monotonic() > deadline
            for connection in list(self.connections):
                if connection.wants_acks:
                    connection.stop_taking()
                if connection.exhausted or late or connection.silence > QUIET_SECONDS:
                    connection.end()
            if late:
                break
            await asyncio.sleep(QUIET_SECONDS / 4)


def bind(address: Address) -> list[tuple[socket.socket, Address]]:
    """A host name may stand for several addresses. Each comes back with the port it really got."""
    try:
        if address.path:
            remove_stale_socket(Path(address.path))
            sockets = [(socket.create_server(address.path, family=socket.AF_UNIX, backlog=BACKLOG), address)]
        else:
            sockets = bind_host(address)
    except OSError as error:
        raise LinestampError(f"cannot listen on {address}: {error}") from error
    for listener, _ in sockets:
        listener.setblocking(False)
    return sockets


def bind_host(address: Address) -> list[tuple[socket.socket, Address]]:
    found = socket.getaddrinfo(address.host, address.port, type=socket.SOCK_STREAM)
    sockets = []
    for family, place in dict.fromkeys((family, place) for family, *_, place in found):
        try:
            listener = socket.create_server(place, family=family, backlog=BACKLOG)
        except OSError as error:
            if len(found) > 1 and family == socket.AF_INET6 and error.errno != errno.EADDRINUSE:
                continue  # localhost names ::1 even where IPv6 is off
            raise
        host, port = listener.getsockname()[:2]
        sockets.append((listener, msgspec.structs.replace(address, host=host, port=port)))
    return sockets


def remove_stale_socket(path: Path) -> None:
    """A killed sidecar leaves its socket file behind. A live one's is left alone."""
    with suppress(FileNotFoundError), socket.socket(socket.AF_UNIX) as probe:
        if stat.S_ISSOCK(path.stat().st_mode):
            probe.setblocking(False)
            if probe.connect_ex(str(path)) == errno.ECONNREFUSED:
                path.unlink()
