"""Deliver frames to a Forward server: connect, reconnect with backoff, and give up in time."""

import asyncio
import socket
import ssl
import time
from collections import deque
from collections.abc import Sequence

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.settings import Settings
from linestamp.sidecar.link import Link, Post
from linestamp.sidecar.monitor import Backoff, Monitor, cause_of, log
from linestamp.sidecar.security import client_context, split_user
from linestamp.wire.address import Address
from linestamp.wire.frame import Outgoing
from linestamp.wire.handshake import ClientHandshake

# What is written cannot be taken back. Behind a slow next hop the rest waits here, where it can time
# out without becoming a duplicate.
WINDOW_BYTES = 4_000_000
# A connection that was idle may turn out dead, so a frame gets a second one. More would only copy it.
MOST_WRITES = 2
CHECK_SECONDS = 0.1


class ForwardHop:
    def __init__(self, address: Address, settings: Settings, monitor: Monitor) -> None:
        self.address = address
        self.settings = settings
        self.monitor = monitor
        self.timeout = settings.forward_timeout_seconds
        self.tls: ssl.SSLContext | None = client_context(settings) if address.tls else None
        self.user = split_user("forward_user", settings.forward_user) if settings.forward_user else ("", "")
        self.link: Link | None = None
        self.waiting: deque[list[Post]] = deque()
        self.backoff = Backoff(limits.RECONNECT_SECONDS)
        self.connecting: asyncio.Task[None] | None = None
        self.check_timer: asyncio.TimerHandle | None = None

    @property
    def failing(self) -> bool:
        return self.backoff.failing

    @property
    def acked_at(self) -> float:
        return self.link.progressed_at if self.link else 0.0

    def submit(self, frames: Sequence[Outgoing]) -> list[asyncio.Future[bool]]:
        """For each frame, whether it was acked. Frames leave in the order they were submitted."""
        loop = asyncio.get_running_loop()
        deadline = time.monotonic() + self.timeout
        posts = [Post(frame, loop.create_future(), deadline) for frame in frames]
        self.waiting.append(posts)
        self.advance()
        self.check_timer = self.check_timer or loop.call_later(CHECK_SECONDS, self.check)
        return [post.done for post in posts]

    def advance(self) -> None:
        while self.waiting and self.link and self.link.unacked_bytes < WINDOW_BYTES:
            for post in self.waiting.popleft():
                self.link.write(post)
        if self.waiting and not self.link and not self.connecting:
            self.connecting = asyncio.create_task(self.connect())

    def link_changed(self, link: Link) -> None:
        if link is not self.link:
            return
        if link.fault:
            self.link = None
            if link.unacked:
                self.failed(link.fault)
                self.send_again(list(link.unacked.values()))
        elif link.latest_acked and self.failing:
            self.backoff.succeeded()
            log.info("next hop %s takes events again", self.address)
        self.advance()

    def send_again(self, posts: list[Post]) -> None:
        now = time.monotonic()
        for post in posts:
            if post.writes >= MOST_WRITES or post.deadline <= now:
                post.settle(False)
        if again := [post for post in posts if not post.done.done()]:
            self.waiting.appendleft(again)

    def failed(self, fault: str) -> None:
        self.backoff.failed()
        self.monitor.error("next_hop", fault, f"next hop {self.address}")

    async def connect(self) -> None:
        while self.waiting and not self.link:
            await asyncio.sleep(self.backoff.pause)
            key = self.settings.forward_shared_key
            handshake = None if key is None else ClientHandshake(socket.gethostname(), key, *self.user)
            link = Link(handshake, self.settings.forward_compress, self.link_changed)
            try:
                await self.open(link)
            except (OSError, LinestampError) as error:
                self.failed(cause_of(error))
            else:
                self.link = link
        self.connecting = None
        self.advance()

    async def open(self, link: Link) -> None:
        loop = asyncio.get_running_loop()
        address = self.address
        try:
            async with asyncio.timeout(self.timeout):
                if address.path:
                    await loop.create_unix_connection(lambda: link, address.path)
                else:
                    await loop.create_connection(lambda: link, address.host, address.port, ssl=self.tls)
                await link.greeted.wait()
        except TimeoutError:
            if not hasattr(link, "transport"):
                raise LinestampError(f"no connection within {self.timeout:g} s") from None
            link.fail(f"no handshake within {self.timeout:g} s; does it have a shared key?")
        if link.fault:
            raise LinestampError(link.fault)

    def check(self) -> None:
        now = time.monotonic()
        while self.waiting and self.waiting[0][0].deadline <= now:
            for post in self.waiting.popleft():
                post.settle(False)
        if (link := self.link) and link.unacked:
            if now - link.progressed_at > self.timeout:
                link.fail(f"no ack within {self.timeout:g} s")
            else:
                self.give_up_skipped(link, now)
        busy = self.waiting or (self.link and self.link.unacked)
        self.check_timer = asyncio.get_running_loop().call_later(CHECK_SECONDS, self.check) if busy else None

    def give_up_skipped(self, link: Link, now: float) -> None:
        """Vector passes over a frame that it cannot decode, and goes on acking later ones."""
        before = min(link.latest_acked, now - self.timeout)
        for chunk in [chunk for chunk, post in link.unacked.items() if post.written_at < before]:
            link.take(chunk).settle(False)
            self.monitor.error("next_hop", "it acked later frames, but not one", f"next hop {self.address}")
        self.advance()
