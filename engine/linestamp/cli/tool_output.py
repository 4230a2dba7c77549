"""What every tool's command prints around its table."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import msgspec

from linestamp.cli.terminal import printable, warn
from linestamp.insight.envelope import Envelope, Failure
from linestamp.insight.volumes import amount_text

_COMMAND_OF = {
    "resolve_batch": "replay",
    "dependency_check": "deps",
    "top_patterns": "top",
    "pattern_trend": "trend",
    "event_lookup": "lookup",
    "pattern_mitigate": "mitigate",
    "discover_join": "join",
    "retriever_query": "query",
    "retriever_series": "series",
}
# Settings that say where the data is, so that a suggested command looks in the same place.
_CARRIED = ("state", "library", "rules", "archive", "prometheus_selector", "config", "environment")


def show_envelope(
    envelope: Envelope[Any], show: Callable[[Envelope[Any]], None], given_flags: Mapping[str, Any]
) -> None:
    if isinstance(envelope.data, Failure):
        print("linestamp:", "\n".join(map(printable, envelope.summary.headline.split("\n"))), file=sys.stderr)
        return
    say(printable(envelope.summary.headline))
    show(envelope)
    sys.stdout.flush()
    warn(envelope.warnings)
    carried = {key: given_flags[key] for key in _CARRIED if given_flags.get(key)}
    if "@" not in (given_flags.get("prometheus") or "@"):  # a URL with a password is not printed
        carried["prometheus"] = given_flags["prometheus"]
    if envelope.actions:
        say("\nNext:")
    for action in envelope.actions:
        words = ["linestamp", _COMMAND_OF.get(action.tool, action.tool), *_flags(action.args | carried)]
        say(f"  # {printable(action.reason)}\n  {printable(shlex.join(words))}")


def print_json(envelope: Envelope[Any]) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(envelope) + b"\n")


def say(text: str) -> None:
    """Print lines of ours. A value from a log that may hold a line break goes through `printable` first."""
    print("\n".join(map(printable, text.split("\n"))))


def money(amount: float | None) -> str:
    return "" if amount is None else amount_text(amount)


def _flags(arguments: Mapping[str, Any]) -> Iterator[str]:
    for name, given in arguments.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                yield flag
            elif value is not False and value is not None:
                yield from (flag, str(value))
