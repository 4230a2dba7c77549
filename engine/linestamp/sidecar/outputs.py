"""The kinds of next hop: a Forward server, standard output, or none."""

import asyncio
import os
import queue
import select
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from linestamp.errors import LinestampError
from linestamp.settings import Settings
from linestamp.sidecar.monitor import Monitor
from linestamp.sidecar.next_hop import ForwardHop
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
    """A write can block for ever, so it happens on a thread that does not hold up the exit."""

    def __init__(self, monitor: Monitor) -> None:
        self.monitor = monitor
        self.failing = False
        self.acked_at = 0.0
        self.loop = asyncio.get_running_loop()
        self.jobs: queue.SimpleQueue[tuple[Outgoing, asyncio.Future[bool]]] = queue.SimpleQueue()
        threading.Thread(target=self.work, name="stdout", daemon=True).start()

    def submit(self, frames: Sequence[Outgoing]) -> list[asyncio.Future[bool]]:
        results: list[asyncio.Future[bool]] = [self.loop.create_future() for _ in frames]
        for job in zip(frames, results, strict=True):
            self.jobs.put(job)
        return results

    def work(self) -> None:
        while True:
            frame, result = self.jobs.get()
            fault = None
            try:
                write_all(sys.stdout.fileno(), as_json(frame))
            except (OSError, LinestampError) as error:
                fault = f"cannot write to standard output: {error}"
            with suppress(RuntimeError):  # the loop has closed
                self.loop.call_soon_threadsafe(self.settle, result, fault)

    def settle(self, result: asyncio.Future[bool], fault: str | None) -> None:
        self.failing = fault is not None
        if fault:
            self.monitor.error("next_hop", fault)
        else:
            self.acked_at = time.monotonic()
        if not result.done():
            result.set_result(fault is None)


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
