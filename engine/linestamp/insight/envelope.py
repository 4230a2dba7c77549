"""The shape of every tool's answer."""

import time
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from linestamp.errors import LinestampError
from linestamp.insight.times import iso
from linestamp_symbols.identity import IDENTITY_EPOCH

SCHEMA_VERSION = "1.0"

Status = Literal["ok", "empty", "partial", "error", "not_configured"]


class Data(Struct, kw_only=True):
    status: Status = "ok"
    human_summary: str = ""


class Failure(Data, kw_only=True):
    """Stands in for a tool's data when the status is `error` or `not_configured`."""

    precondition: str | None = None
    remediation: str | None = None


class Summary(Struct):
    headline: str


class Action(Struct):
    """A useful next call."""

    tool: str
    args: dict[str, Any]
    reason: str


class Image(Struct):
    alt: str
    data: bytes
    mime_type: str = "image/png"


class Envelope[DataT: Data](Struct, kw_only=True):
    schema_version: str = SCHEMA_VERSION
    schema_epoch: int = IDENTITY_EPOCH
    tool: str
    generated_at: str
    view: str = "summary"
    summary: Summary
    data: DataT
    actions: list[Action] = []
    truncated: bool = False
    next_cursor: str | None = None
    warnings: list[str] = []
    images: list[Image] = []


class NotConfigured(LinestampError):
    """The tool needs something that has not been set up."""

    def __init__(self, precondition: str, remediation: str) -> None:
        super().__init__(f"{precondition} {remediation}")
        self.precondition = precondition
        self.remediation = remediation


def answer[DataT: Data](
    tool: str,
    headline: str,
    data: DataT,
    *,
    actions: Sequence[Action] = (),
    warnings: Sequence[str] = (),
    truncated: bool = False,
    next_cursor: str | None = None,
    images: Sequence[Image] = (),
) -> Envelope[DataT]:
    """Wrap `data`. The headline doubles as `human_summary` where the tool wrote none."""
    data.human_summary = data.human_summary or headline
    return Envelope(
        tool=tool,
        generated_at=iso(int(time.time())),
        summary=Summary(headline),
        data=data,
        actions=list(actions),
        truncated=truncated,
        next_cursor=next_cursor,
        warnings=list(dict.fromkeys(warnings)),
        images=list(images),
    )


def failure(tool: str, error: LinestampError) -> Envelope[Failure]:
    if isinstance(error, NotConfigured):
        data = Failure(
            status="not_configured", precondition=error.precondition, remediation=error.remediation
        )
        return answer(tool, str(error), data)
    return answer(tool, str(error), Failure(status="error"))
