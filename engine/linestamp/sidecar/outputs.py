"""The kinds of next hop: a Forward server, standard output, or none."""

import asyncio
import os
import select
import sys
import time
from collections.abc import Sequence

import msgspec

from linestamp.errors import LinestampError
from linestamp.settings import Settings
from linestamp.sidecar.monitor import Monitor
from linestamp.sidecar.next_hop import ForwardHop
from linestamp.sidecar.worker import Worker
from linestamp.wire.address import parse_address
from linestamp.wire.frame import Outgoing
from linestamp.wire.json_lines import entries_to_json


class NoHop:
    """The Reporter meters a copy of the stream, so there is nothing to send on."""

    failing = False
    acked_at = 0.0

    def submit(self, frames: Sequence[Outgoing]) -> list[asyncio.Future[bool]]:
        return []


class StdoutHop:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.failing = False
        self.acked_at = 0.0
        self.worker = Worker("stdout")

    def submit(self, frames: Sequence[Outgoing]) -> list[asyncio.Future[bool]]:
        return [self.worker.run(self.write, frame) for frame in frames]

    def write(self, frame: Outgoing) -> bool:
        try:
            write_all(sys.stdout.fileno(), as_json(frame))
        except (OSError, LinestampError) as error:
            message = f"cannot write to standard output: {error}"
            self.worker.loop.call_soon_threadsafe(self.monitor.error, "next_hop", message)
            self.failing = True
        else:
            self.failing, self.acked_at = False, time.monotonic()
        return not self.failing


def as_json(frame: Outgoing) -> bytes:
    if frame.options is None:
        return entries_to_json(frame.tag, frame.payload)
    record = {**frame.options, "payload": msgspec.Raw(frame.payload)}
    return entries_to_json(frame.tag, msgspec.msgpack.encode([0, record]), dated=False)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])


NextHop = ForwardHop | StdoutHop | NoHop


def forward_target(settings: Settings) -> str:
    target = (settings.forward or "stdout").strip()
    return target.lower() if target.lower() in ("stdout", "none") else target


def open_next_hop(settings: Settings, monitor: Monitor) -> NextHop:
    target = forward_target(settings)
    if target == "stdout":
        return StdoutHop(monitor)
    if target == "none":
        return NoHop()
    return ForwardHop(parse_address("forward", target), settings, monitor)
