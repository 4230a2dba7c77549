"""`linestamp explain`."""

import sys
from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import asdict

from linestamp.api import Stamper
from linestamp.cli.terminal import printable
from linestamp.cli.tool import tool_command
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Data, Envelope, answer
from linestamp.insight.signature import POSITIONAL
from linestamp.match.explain import Candidate, Header
from linestamp.settings import Settings

_MOST_SHOWN = 20


class Explained(Data, kw_only=True):
    pattern_hash: str
    pattern: str
    covered: bool
    reason: str
    message: str
    template: str
    variables: tuple[str, ...]
    header: Header
    statement: Candidate | None
    candidates: tuple[Candidate, ...]
    near_misses: tuple[Candidate, ...]


def explain_line(
    settings: Settings,
    *,
    line: Annotated[str, "The line as it was logged, header included; - reads standard input.", POSITIONAL],
    service: Annotated[str, "The service that logged it, if the line does not say."] = "",
) -> Envelope[Explained]:
    """Say which statement printed a line, where it is in the source, and why."""
    text = sys.stdin.buffer.read() if line == "-" else line
    if not text.strip():
        raise LinestampError("The line is empty.")
    found = Stamper.from_settings(settings).explain(text.strip(), service=service)
    origin = f"printed at {_place(found.statement)}" if found.statement else "not covered by a statement"
    data = Explained(human_summary=found.reason, **asdict(found))
    return answer("explain", f"{found.pattern_hash} {found.pattern}: {origin}", data)


def _place(candidate: Candidate) -> str:
    return f"{candidate.file}:{candidate.line}" + " (retired)" * candidate.retired


def _show(envelope: Envelope[Explained]) -> None:
    data, header, chosen = envelope.data, envelope.data.header, envelope.data.statement
    clues = {
        "level": "" if header.level == "UNKNOWN" else header.level,
        "logger": header.logger,
        "function": header.function,
        "file": header.file,
        "line": header.line,
    }
    rows = {
        "message": data.message,
        "template": data.template,
        "values": ", ".join(map(repr, data.variables)),
        "in": " ".join(filter(None, (chosen.scope, chosen.function))) if chosen else "",
        "header": header.text,
        "evidence": ", ".join(f"{name} {value}" for name, value in clues.items() if value),
        "why": data.reason,
    }
    for name, text in rows.items():
        if text:
            print(f"  {name:<9} {printable(text)}")
    _show_others("Also considered", [each for each in data.candidates if each is not chosen])
    _show_others("Near misses", data.near_misses)


def _show_others(title: str, others: Sequence[Candidate]) -> None:
    if others:
        print(f"\n{title}:")
    for other in others[:_MOST_SHOWN]:
        print(printable(f"  {other.pattern_hash} {_place(other)}  {other.template}"))
        print(printable(f"    {other.reason}"))
    if len(others) > _MOST_SHOWN:
        print(f"  and {len(others) - _MOST_SHOWN} more; --json lists them all")


explain = tool_command(
    explain_line,
    _show,
    settings=("library", "message_keys"),
    example="linestamp explain --library app.lib 'INFO shop.cart Added 2 items to cart 81'",
)
