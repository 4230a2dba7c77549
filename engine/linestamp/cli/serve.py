"""`linestamp serve`."""

import logging
import time

from linestamp.cli.options import with_settings
from linestamp.cli.terminal import printable
from linestamp.settings import Settings
lazy from linestamp.sidecar import service


class PlainFormatter(logging.Formatter):
    """Tags and peers' answers are quoted in messages, and must stay on their line."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        return f"{moment} {record.levelname} {printable(record.message)}"


@with_settings("library", "rules", "listen", "forward", "metrics", "state", "archive", "forward_metadata")
def serve(settings: Settings) -> None:
    """Run the sidecar: stamp, count and rule on the events that come in, and send the rest on.

    Rules, libraries and certificates reload when their files change. SIGTERM drains and stops.
    docs/settings.md lists the other settings, such as TLS, shared keys and limits.

    \b
    Example:
      linestamp serve --library app.lib --rules rules.toml --forward forward://127.0.0.1:24225
    """
    handler = logging.StreamHandler()
    handler.setFormatter(PlainFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("linestamp").setLevel(logging.INFO)
    service.serve(settings)
