"""Load for a sidecar or a Fluent Bit, and a next hop that costs little."""

import multiprocessing
import random
import socket
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import psutil
from msgspec.msgpack import encode

from linestamp.wire.frames import FrameReader
from linestamp.wire.values import whole_arrays
from tests.support.forward import Server, connect, wait_until

TAG = "kube.var.log.containers.shop"
ACK = encode({"ack": "c"})


class Sink:
    """Acks at once and counts entries, in a process of its own."""

    def __enter__(self) -> Self:
        context = multiprocessing.get_context("spawn")
        self.counted, port = context.Value("q"), context.Value("i")
        self.process = context.Process(target=_sink, args=(self.counted, port), daemon=True)
        self.process.start()
        self.url = f"forward://127.0.0.1:{wait_until(lambda: port.value)}"
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    @property
    def count(self) -> int:
        return self.counted.value


def _sink(counted, port) -> None:
    class Counting(Server):
        def serve(self, connection: socket.socket) -> None:
            reader, buffer, end = FrameReader(1 << 25, 1 << 25), memoryview(bytearray(1 << 25)), 0
            while size := connection.recv_into(buffer[end:]):
                start, end = 0, end + size
                while frame := reader.next_frame(buffer[start:end]):
                    start += reader.consumed
                    connection.sendall(frame.ack)
                    with counted.get_lock():
                        counted.value += whole_arrays(frame.entries)[1]
                if start:
                    buffer[: end - start], end = buffer[start:end], end - start

    port.value = Counting().address[1]
    multiprocessing.parent_process().join()


def forward_frames(entries: Sequence[bytes], size: int) -> list[bytes]:
    """As Fluent Bit 5 sends by default, with acks: Forward mode, and an empty metadata map on each entry."""
    frames = []
    for start in range(0, len(entries), size):
        some = [b"\x92" + entry[:11] + b"\x80" + entry[11:] for entry in entries[start : start + size]]
        head = b"\x93" + encode(TAG) + b"\xdd" + len(some).to_bytes(4)
        frames.append(b"".join([head, *some, encode({"chunk": "c", "size": len(some)})]))
    return frames


def exchange(connection: socket.socket, frame: bytes) -> None:
    connection.sendall(frame)
    if connection.recv(len(ACK), socket.MSG_WAITALL) != ACK:
        raise ConnectionError("a frame was not acked")


def send_acked(url: str, frames: Sequence[bytes], connections: int = 2) -> None:
    def send(some: Sequence[bytes]) -> None:
        with connect(url, 120) as connection:
            for frame in some:
                exchange(connection, frame)

    with ThreadPoolExecutor(connections) as pool:
        list(pool.map(send, [frames[first::connections] for first in range(connections)]))


def send_unacked(url: str, writes: Sequence[bytes]) -> None:
    with connect(url, 120) as connection:
        for write in writes:
            connection.sendall(write)


def cpu_of(pid: int, job: Callable[[], object]) -> float:
    """User and system seconds of the whole process, from the start of `job` until it is idle again."""
    process = psutil.Process(pid)

    def used() -> float:
        return sum(process.cpu_times()[:2])

    before = used()
    job()
    while True:
        after = used()
        time.sleep(0.5)
        if used() - after < 0.015:
            return used() - before


def peak_megabytes(pid: int) -> float:
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def new_shapes(chance: random.Random, count: int) -> list[str]:
    """Lines that differ in their words, so that each is a pattern of its own."""

    def word() -> str:
        return "".join(chance.choice("klmnprstv") + chance.choice("aeiou") for _ in range(3))

    words = [word() for _ in range(300)]
    return [f"job {' '.join(chance.choices(words, k=4))} finished in {number} ms" for number in range(count)]
