"""What the sidecar stores now and then besides events. A failure is counted, and tried again."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from linestamp import limits
from linestamp.archive.templates import put_templates
from linestamp.meter.counters import Counters
from linestamp.meter.history import History
from linestamp.rules.template_files import save_templates
from linestamp.rules.templates import Templates
from linestamp.sidecar.monitor import Backoff, Monitor, cause_of
from linestamp.sidecar.uploader import Uploader

TEMPLATE_SECONDS = 0.25


async def store_templates(templates: Templates, uploader: Uploader, state: Path, monitor: Monitor) -> None:
    """Lines go out whole until their template is confirmed here."""
    backoff = Backoff(limits.UPLOAD_RETRY_SECONDS)
    while True:
        await asyncio.sleep(backoff.pause or TEMPLATE_SECONDS)
        if not (pending := templates.pending()):
            continue
        try:
            await put_templates(uploader.store, pending)
            await asyncio.to_thread(save_templates, state, pending)
        except Exception as error:
            monitor.error("templates", f"cannot store templates, so lines stay whole: {cause_of(error)}")
            backoff.failed()
        else:
            templates.confirm(pending)
            backoff.succeeded()


class Historian:
    def __init__(self, state: Path, counters: Counters, uploader: Uploader, monitor: Monitor) -> None:
        self.state = state
        self.counters = counters
        self.uploader = uploader
        self.monitor = monitor
        self.history: History | None = None
        self.archive_bytes = 0
        self.began = time.time()
        self.closing = asyncio.Event()

    async def run(self) -> None:
        """Ends after one last record, once `closing` is set."""
        last = False
        while not last:
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    self.closing.wait(), self.history.pause(self.began) if self.history else 1
                )
            last = self.closing.is_set()
            try:
                await self.record()
            except Exception as error:
                self.monitor.error("history", f"cannot write the history: {cause_of(error)}")
        if self.history:
            await asyncio.to_thread(self.history.close)

    async def record(self) -> None:
        try:
            self.history = self.history or await asyncio.to_thread(History, self.state)
        finally:
            # Drained even with nowhere to write, because that is also what expires idle series.
            moment, self.began, deltas = self.began, time.time(), self.counters.drain()
        grown, self.archive_bytes = (
            self.uploader.stored_bytes - self.archive_bytes,
            self.uploader.stored_bytes,
        )
        await asyncio.to_thread(self.history.record, moment, deltas, grown)
