"""Stop without losing anything: first make what is in hand safe, then empty the spool."""

import asyncio
import time
from collections.abc import Callable

from linestamp.errors import LinestampError
from linestamp.settings import Settings
from linestamp.sidecar.checks import state_is_ephemeral
from linestamp.sidecar.courier import Courier
from linestamp.sidecar.listeners import Listeners
from linestamp.sidecar.monitor import log
from linestamp.units import size_text

# What a lasting spool holds is safe, and so is what its sender has no ack for. A stop waits only this
# long for a next hop that has gone quiet on them.
PATIENCE_SECONDS = 3.0
POLL_SECONDS = 0.01


async def drain(settings: Settings, listeners: Listeners, courier: Courier) -> None:
    log.info("stopping")
    deadline = time.monotonic() + settings.drain_seconds
    backlog, uploader, hop = courier.backlog, courier.uploader, courier.hop
    lasting = not state_is_ephemeral(settings)
    impatient_from = time.monotonic() + PATIENCE_SECONDS

    async def until(done: Callable[[], bool]) -> None:
        while not done() and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)

    def hop_is_stuck() -> bool:
        return hop.failing or time.monotonic() > max(impatient_from, hop.acked_at + PATIENCE_SECONDS)

    courier.room.last_chance = True
    backlog.stop_waiting()
    courier.memory.limit += courier.memory.in_flight  # stalled frames must not keep the last ones unread
    courier.memory.wake()
    if not lasting:
        uploader.hurry()
    await listeners.stop()
    await until(lambda: not holds_only_copies(listeners, courier))
    await until(lambda: not listeners.connections or hop_is_stuck())
    uploader.hurry()
    await until(lambda: uploader.spool.empty or (lasting and uploader.backoff.failing))
    await until(lambda: backlog.spool.empty or (lasting and hop_is_stuck()))


def holds_only_copies(listeners: Listeners, courier: Courier) -> bool:
    """Whether some sender that asks for no ack has events that are not yet safe."""
    return courier.only_copies > 0 or any(not one.exhausted for one in listeners.connections)


def report_leftovers(settings: Settings, listeners: Listeners, courier: Courier) -> None:
    if holds_only_copies(listeners, courier):
        raise LinestampError(
            "stopped with events that neither the next hop nor the spool would take; their senders asked "
            "for no ack, so they are lost"
        )
    left = courier.room.used
    if not left:
        log.info("stopped; the spool is empty")
    elif state_is_ephemeral(settings):
        raise LinestampError(
            f"stopped with {size_text(left)} undelivered in {settings.state}, which is not persistent. "
            "None of it was acked, but a sender that asks for no ack will not send it again"
        )
    else:
        log.info("stopped; %s stay in the spool for the next start", size_text(left))
