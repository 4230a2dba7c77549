"""Pasted lines or a file, by pattern. `linestamp replay` gives the same answer."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from linestamp import limits
from linestamp.errors import LinestampError
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.proposal import Proposal, propose
from linestamp.insight.times import duration_text, iso
from linestamp.insight.variables import Variable, wording_of
from linestamp.insight.volumes import Price, Volume, cost_of, money_text, percent, price_of, volume_of
from linestamp.match.inspector import Inspector
from linestamp.match.loading import load_reader
from linestamp.meter.deltas import OVERFLOW, RuleDelta
from linestamp.meter.source import Row
from linestamp.replay.files import find_files, pasted_lines
from linestamp.replay.run import Replay
from linestamp.settings import Settings
from linestamp.units import counted, size_text
from linestamp_symbols.identity import hash_value

DEFAULT_LIMIT = 500


class BatchPattern(Struct, kw_only=True):
    pattern_hash: str
    pattern: str
    covered: bool
    source: str | None
    service: str
    count: int
    share_percent: float
    bytes: int
    bytes_share_percent: float
    emitted_bytes: int
    cost: float | None
    severity_mix: dict[str, int]
    outcomes: dict[str, int]
    template: str
    example: str
    variables: list[Variable]
    variables_examined: int
    """The events that `variables` was tallied over: less than `count` for a trace or a large input."""


class Unlisted(Struct):
    patterns: int = 0
    events: int = 0
    bytes: int = 0


class Resolved(Data, kw_only=True):
    events: int
    bytes: int
    emitted_bytes: int
    """With stamps and templates."""
    saved_bytes: int | None
    """By the configured rules, net of stamps and templates. Null without rules."""
    saved_percent: float | None
    price_per_gb: float | None
    cost: float | None
    covered_percent: float
    files: int
    input_bytes: int
    blank_lines: int
    first_time: str | None
    last_time: str | None
    outcomes: dict[str, int]
    rules: list[RuleDelta]
    total_patterns: int
    patterns: list[BatchPattern]
    unlisted: Unlisted
    proposal: Proposal


def resolve_batch(
    settings: Settings,
    *,
    lines: Annotated[str | list[str] | None, "Log lines, as one text or a list."] = None,
    file: Annotated[str | None, "A log file or folder, in place of lines."] = None,
    service: Annotated[str | None, "For lines that name no service."] = None,
    limit: Annotated[int, Meta(ge=1), "Patterns to list; `unlisted` sums the rest."] = DEFAULT_LIMIT,
    price_per_gb: Price = None,
) -> Envelope[Resolved]:
    """Group log lines by pattern, with counts, severities and variables. Needs no deployment."""
    if file is not None and lines is None:
        path = Path(file).expanduser().absolute()
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise LinestampError(f"{file} is neither a file nor a folder.")
        files = find_files([path], service)
    elif lines is not None and file is None:
        text = lines if isinstance(lines, str) else "\n".join(lines)
        if len(text) > limits.PASTED_BYTES:
            raise LinestampError(f"`lines` is over {size_text(limits.PASTED_BYTES)}. Give a `file`.")
        files = [pasted_lines(text, service)]
    else:
        raise LinestampError("Give either `lines` or `file`.")
    replay = Replay(settings)
    replay.run(files)
    return summarize(replay, limit, price_of(settings, price_per_gb))


def summarize(replay: Replay, limit: int, price: float | None) -> Envelope[Resolved]:
    series, intake = replay.totals.series, replay.intake
    total = volume_of(Row(*(getattr(one, name) for name in Row.__struct_fields__)) for one in series)
    volumes = list(total.split("pattern_hash").items())
    inspector = Inspector(replay.pipeline.matcher, load_reader(replay.settings))
    patterns = [_describe(replay, inspector, name, volume, total, price) for name, volume in volumes[:limit]]
    emitted = total.emitted_bytes + replay.totals.template_bytes
    ruled = bool(replay.pipeline.rules.rules)
    first, last = [iso(moment / 1e9) for moment in replay.totals.span_ns or ()] or (None, None)
    rest = [volume for _, volume in volumes[limit:]]
    data = Resolved(
        status="partial" if intake.damaged else "ok" if total.events else "empty",
        events=total.events,
        bytes=total.bytes,
        emitted_bytes=emitted,
        saved_bytes=total.bytes - emitted if ruled else None,
        saved_percent=percent(total.bytes - emitted, total.bytes) if ruled else None,
        price_per_gb=price,
        cost=cost_of(total.bytes, price),
        covered_percent=percent(sum(one.events for one in series if one.covered), total.events),
        files=intake.files,
        input_bytes=intake.size,
        blank_lines=intake.blank_lines,
        first_time=first,
        last_time=last,
        outcomes=_events_by(total, "outcome"),
        rules=replay.totals.rules,
        total_patterns=len(volumes),
        patterns=patterns,
        unlisted=Unlisted(len(rest), sum(one.events for one in rest), sum(one.bytes for one in rest)),
        proposal=propose(total, replay.totals.template_bytes, replay.pipeline.rules),
    )
    actions = [
        Action(
            "dependency_check",
            {"pattern_hash": rule.pattern_hash},
            "Before cutting it, see what relies on it.",
        )
        for rule in data.proposal.rules[:1]
    ]
    headline = _headline(data, replay.totals.span_ns)
    return answer(
        "resolve_batch", headline, data, actions=actions, warnings=intake.warnings, truncated=bool(rest)
    )


def _describe(
    replay: Replay, inspector: Inspector, name: str, volume: Volume, total: Volume, price: float | None
) -> BatchPattern:
    statement = None if name == OVERFLOW else replay.pipeline.matcher.statement_of(name)
    wording = wording_of([] if name == OVERFLOW else replay.examples.of(hash_value(name)), inspector)
    return BatchPattern(
        pattern_hash=name,
        pattern=volume.chief("pattern"),
        covered=statement is not None,
        source=f"{statement.site.file}:{statement.site.line}" if statement else None,
        service=volume.chief("service"),
        count=volume.events,
        share_percent=percent(volume.events, total.events),
        bytes=volume.bytes,
        bytes_share_percent=percent(volume.bytes, total.bytes),
        emitted_bytes=volume.emitted_bytes,
        cost=cost_of(volume.bytes, price),
        severity_mix=_events_by(volume, "severity"),
        outcomes=_events_by(volume, "outcome"),
        template=wording.template,
        example=wording.example,
        variables=wording.variables,
        variables_examined=wording.examined,
    )


def _events_by(volume: Volume, label: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in volume.rows:
        counts[getattr(row, label)] += row.events
    return dict(counts.most_common())


def _headline(data: Resolved, span_ns: tuple[int, int] | None) -> str:
    if not data.events:
        return "The input holds no log lines."
    text = f"{counted(data.events, 'event')} in {counted(data.total_patterns, 'pattern')}: "
    text += size_text(data.bytes) + money_text(data.bytes, data.price_per_gb)
    if span_ns and span_ns[1] - span_ns[0] >= 10**9:
        text += f" over {duration_text((span_ns[1] - span_ns[0]) / 1e9)}"
    if data.saved_bytes is None:
        return f"{text}."
    if data.saved_bytes < 0:
        return f"{text}. The stamps add {size_text(-data.saved_bytes)} more than the rules save."
    return f"{text}. The rules save {size_text(data.saved_bytes)} ({data.saved_percent:g}%), net of stamps."
