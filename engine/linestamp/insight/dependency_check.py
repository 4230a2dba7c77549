"""What still relies on a pattern."""

from pathlib import Path
from typing import Annotated, Literal

from linestamp.errors import LinestampError
from linestamp.insight.catalog import Catalog
from linestamp.insight.dependency_scripts import Vendor, script_for
from linestamp.insight.envelope import Action, Data, Envelope, answer
from linestamp.insight.quotation import Message
from linestamp.insight.references import Reference, Scan, Target, scan
from linestamp.insight.signature import POSITIONAL
from linestamp.settings import Settings
from linestamp.units import counted

_REFERENCES_SHOWN = 50
_SIMILAR_SHOWN = 10


class Dependencies(Data, kw_only=True):
    pattern_hash: str
    pattern: str | None
    verdict: Literal["blocked", "clear", "unverifiable"] = "unverifiable"
    text_checked: bool
    files_scanned: int
    reference_count: int
    references: list[Reference]
    similar: list[Reference]
    unread: list[str]
    script: str | None = None


def dependency_check(
    settings: Settings,
    *,
    pattern_hash: Annotated[str | None, "The pattern's hash or label, or a raw line.", POSITIONAL] = None,
    line: Annotated[str | None, "A line of the pattern. Needed for its text if no library has it."] = None,
    paths: Annotated[list[str] | None, "Folders or files to scan. Default: the `dashboards` setting."] = None,
    vendor: Annotated[Vendor | None, "Also return a read-only script that searches this product."] = None,
) -> Envelope[Dependencies]:
    """Before cutting a pattern, find the dashboards and alerts that refer to its hash, label or text.

    Scans Grafana, Prometheus and Loki rules, Terraform, Splunk and any other text files. The verdict is
    `blocked`, `clear` (for the files scanned) or `unverifiable`. `similar` phrases would not match it.
    """
    if pattern_hash is None and line is None:
        raise LinestampError("Give `pattern_hash` (a hash or label) or `line`.")
    target = _target(Catalog(settings), pattern_hash, line)
    found = scan([Path(path).expanduser() for path in paths] if paths else settings.dashboards, [target])
    data = Dependencies(
        pattern_hash=target.pattern_hash,
        pattern=next(iter(target.labels), None),
        text_checked=any(message.needles for message in target.messages),
        files_scanned=found.files,
        reference_count=len(found.references),
        references=found.references[:_REFERENCES_SHOWN],
        similar=found.similar[:_SIMILAR_SHOWN],
        unread=found.unread[:_REFERENCES_SHOWN],
        status="partial" if found.unread else "ok",
    )
    if vendor:
        texts = [term for message in target.messages for term in message.search_terms]
        labels = [label for label in target.labels if label.isprintable()]
        data.script = script_for(vendor, [target.pattern_hash, *labels, *texts])
    data.verdict, why = _verdict(data, found, vendor)
    reasons = {
        "clear": "See the ways to cut it.",
        "blocked": "Once the references are dealt with, see the ways to cut it.",
        "unverifiable": "See the ways to cut it; offloading can be undone and loses nothing.",
    }
    return answer(
        "dependency_check",
        f"{data.pattern or data.pattern_hash} is {data.verdict}: {why}",
        data,
        actions=[Action("pattern_mitigate", {"pattern_hash": data.pattern_hash}, reasons[data.verdict])],
        truncated=len(found.references) > _REFERENCES_SHOWN,
    )


def _target(catalog: Catalog, name: str | None, line: str | None) -> Target:
    sample = catalog.line(line) if line is not None else None
    named = catalog.identify(name) if name is not None else sample
    assert named
    if sample and sample.pattern_hash != named.pattern_hash:
        raise LinestampError(
            f"That line is of the pattern {sample.pattern_hash}, not of {named.pattern_hash}."
        )
    target = Target.of(
        named.pattern_hash, catalog.labels(named.pattern_hash), catalog.statements(named.pattern_hash)
    )
    if stamp := (sample or named).stamp:
        target.labels = list(dict.fromkeys([stamp.pattern, *target.labels]))
        if not stamp.covered:
            target.messages.append(Message(stamp.template.split("{}")))
    return target


def _verdict(
    data: Dependencies, found: Scan, vendor: str | None
) -> tuple[Literal["blocked", "clear", "unverifiable"], str]:
    if found.references:
        first, count = found.references[0], len(found.references)
        return (
            "blocked",
            f"{count} reference{'s' * (count > 1)}, the first by {first.by} at {first.file}:{first.line}.",
        )
    if found.unread:
        return (
            "unverifiable",
            f"nothing in {counted(found.files, 'file')} refers to it, but {found.unread[0]} was not read.",
        )
    if vendor:
        return (
            "unverifiable",
            f"nothing in {counted(found.files, 'local file')} refers to it; run `script` to search {vendor}.",
        )
    if not found.files:
        return (
            "unverifiable",
            "there was nothing to scan. Give `paths`, set `dashboards`, or name a `vendor`.",
        )
    if not data.text_checked:
        return "unverifiable", (
            f"nothing in {counted(found.files, 'file')} has its hash or label, but its text is unknown. "
            "Give a `line` of it, or a library that has it."
        )
    return "clear", f"nothing in {counted(found.files, 'file')} refers to its hash, label or text."
