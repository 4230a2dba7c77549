"""Faults to put in a sidecar's way."""

import resource
import socket
import threading
import time
from contextlib import suppress

from tests.support.forward import Server

DENIAL = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"
FORBIDDEN = b"HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%b" % (
    len(DENIAL),
    DENIAL,
)


class FaultProxy(Server):
    """Stands before a loopback port. Its modes are up, down, slow, mute (answers are lost) and forbidden."""

    def __init__(self, port):
        self.target = ("127.0.0.1", port)
        self.mode = "up"
        super().__init__()

    @property
    def port(self):
        return self.address[1]

    def set(self, mode):
        before, self.mode = self.mode, mode
        if mode == "down":
            self.down()
        else:
            self.up()
        if mode == "forbidden" or before == "mute":
            self.hang_up()

    def serve(self, client):
        if self.mode == "forbidden":
            client.recv(1 << 16)
            client.sendall(FORBIDDEN)
            while client.recv(1 << 16):
                pass
            return
        with socket.create_connection(self.target) as server:
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.copy, args=(server, client, True), daemon=True).start()
            self.copy(client, server, False)

    def copy(self, source, sink, answers):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                time.sleep(0.1 if self.mode == "slow" else 0)
                if not (answers and self.mode == "mute"):
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def fill_disk(process, full=True, room=0):
    """To this process, no file can grow past `room` bytes: its writes fail part-way, as on a full disk."""
    resource.prlimit(
        process.pid, resource.RLIMIT_FSIZE, (room if full else resource.RLIM_INFINITY, resource.RLIM_INFINITY)
    )
