"""Work on several cores, with some steps in the input's order.

An item stays on the thread that took it: moving its bytes to another core's cache costs more than most steps.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import count

from linestamp.allocator import keep_freed_blocks
from linestamp.cores import usable_cores

InTurn = Callable[[], AbstractContextManager[None]]

# The steps that go in order keep no more than this many threads busy.
_MOST_WORKERS = 4
_YIELD_SECONDS = 0.001


def work_in_turns[Item](items: Iterator[Item], work: Callable[[Item, InTurn], None]) -> None:
    """Call `work(item, in_turn)` for each item. Every call must enter `in_turn()` equally often.

    Its n-th `with in_turn():` waits for the n-th of every earlier item. After an error, earlier items finish
    and later ones get no more turns.
    """
    keep_freed_blocks(largest=32 << 20, in_all=32 << 20)
    workers = min(usable_cores(), _MOST_WORKERS)
    if workers > 1:
        _Crew(items, work).run(workers)
        return
    for item in items:
        work(item, nullcontext)


class _Cancelled(Exception):
    pass


class _Crew[Item]:
    def __init__(self, items: Iterator[Item], work: Callable[[Item, InTurn], None]) -> None:
        self._items, self._work = items, work
        self._taking = threading.Lock()
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._taken = 0
        self._in_hand = 0
        self._passed: Counter[int] = Counter()  # items, for each step
        self._errors: dict[int, BaseException] = {}  # by item

    def run(self, workers: int) -> None:
        try:
            for _ in range(workers):
                # One may be left waiting for a pipe, and must not hold up the exit.
                threading.Thread(target=self._serve, daemon=True).start()
            self._stopped.wait()
        except BaseException as error:  # such as Ctrl-C
            self._fail(-1, error)
        with self._changed:
            self._changed.wait_for(lambda: not self._in_hand)
            if self._errors:
                raise self._errors[min(self._errors)]

    def _serve(self) -> None:
        while taken := self._take():
            number, item = taken
            try:
                self._work(item, partial(self._turn, number, count()))
            except BaseException as error:
                self._fail(number, error)
            del taken, item
            with self._changed:
                self._in_hand -= 1
                self._changed.notify_all()

    def _take(self) -> tuple[int, Item] | None:
        with self._taking:
            if self._stopped.is_set():
                return None
            try:
                item = next(self._items)
            except StopIteration:
                self._stopped.set()
                return None
            except BaseException as error:
                self._fail(self._taken, error)
                return None
            with self._changed:
                self._in_hand += 1
            self._taken += 1
            return self._taken - 1, item

    @contextmanager
    def _turn(self, number: int, steps: Iterator[int]) -> Iterator[None]:
        step = next(steps)
        with self._changed:
            self._changed.wait_for(lambda: self._passed[step] == number or self._is_cancelled(number))
            if self._is_cancelled(number):
                raise _Cancelled
        # The thread ahead needs the interpreter while it takes its next item. Letting it finish once spaces
        # the threads out; otherwise they stay in step, and wait for each other at every item.
        if step == 0 and self._taking.acquire(timeout=_YIELD_SECONDS):
            self._taking.release()
        yield
        with self._changed:
            self._passed[step] += 1
            self._changed.notify_all()

    def _is_cancelled(self, number: int) -> bool:
        return min(self._errors, default=number) < number

    def _fail(self, number: int, error: BaseException) -> None:
        with self._changed:
            self._errors[number] = error
            self._changed.notify_all()
        self._stopped.set()
