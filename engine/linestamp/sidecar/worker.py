"""A thread for blocking calls that come with every frame."""

import asyncio
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class Worker:
    """Runs calls in order. It costs less than an executor, and a stuck call cannot hold up the exit."""

    def __init__(self, name: str) -> None:
        self.loop = asyncio.get_running_loop()
        self.jobs: queue.SimpleQueue[tuple[Callable[[Any], Any], Any, asyncio.Future[Any]]] = (
            queue.SimpleQueue()
        )
        threading.Thread(target=self.work, name=name, daemon=True).start()

    def run[Result](self, function: Callable[[Any], Result], argument: object) -> asyncio.Future[Result]:
        result: asyncio.Future[Result] = self.loop.create_future()
        self.jobs.put((function, argument, result))
        return result

    def work(self) -> None:
        with suppress(RuntimeError):  # the loop has closed
            while True:
                self.call(*self.jobs.get())

    def call(self, function: Callable[[Any], Any], argument: object, result: asyncio.Future[Any]) -> None:
        try:
            settle, outcome = result.set_result, function(argument)
        except Exception as error:
            settle, outcome = result.set_exception, error
        self.loop.call_soon_threadsafe(lambda: result.done() or settle(outcome))
