"""The sidecar's own log and error counts."""

import asyncio
import logging
import time
from collections import Counter
from typing import Any

from linestamp import limits

log = logging.getLogger("linestamp")

# Each is exported from the start, so that an alert sees the first error as an increase.
ERROR_KINDS = (
    "malformed",
    "limit",
    "auth",
    "tls",
    "loop",
    "next_hop",
    "spool_full",
    "spool_write",
    "spool_damage",
    "upload",
    "templates",
    "reload",
    "history",
    "status",
    "internal",
)


class Monitor:
    def __init__(self) -> None:
        self.errors = Counter(dict.fromkeys(ERROR_KINDS, 0))
        self.quiet_until: dict[tuple[str, str], float] = {}

    def error(self, kind: str, message: str, peer: str = "") -> None:
        self.errors[kind] += 1
        self.complain(kind, message, peer, logging.ERROR)

    def complain(self, kind: str, message: str, peer: str = "", level: int = logging.WARNING) -> None:
        """Our own log may well flow through us, so a complaint that repeats is seldom written."""
        now = time.monotonic()
        self.quiet_until = {key: until for key, until in self.quiet_until.items() if until > now}
        topic = kind, "".join(filter(str.isalpha, message[:24]))
        if topic not in self.quiet_until:
            self.quiet_until[topic] = now + limits.COMPLAINT_SECONDS
            log.log(level, "%s%s", f"{peer}: " if peer else "", message)


def report_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """When S3 hangs up, the HTTP client may leave a failed task behind. The upload reports that itself."""
    if not ("future" in context and isinstance(context.get("exception"), ConnectionResetError)):
        loop.default_exception_handler(context)


def cause_of(error: BaseException) -> str:
    return str(error) or type(error).__name__


class Backoff:
    def __init__(self, bounds: tuple[float, float]) -> None:
        self.shortest, self.longest = bounds
        self.pause = 0.0

    def failed(self) -> float:
        """The pause before the next attempt."""
        self.pause = min(max(self.pause * 2, self.shortest), self.longest)
        return self.pause

    def succeeded(self) -> None:
        self.pause = 0.0

    @property
    def failing(self) -> bool:
        return self.pause > 0
