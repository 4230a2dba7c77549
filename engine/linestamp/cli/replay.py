import shlex
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from linestamp.cli.log_files import Files, Service
from linestamp.cli.options import with_settings
from linestamp.cli.terminal import binary_stdout, print_table, printable, progress, warn
from linestamp.cli.tool_output import print_json
from linestamp.errors import LinestampError
from linestamp.insight.envelope import failure
from linestamp.insight.resolve_batch import DEFAULT_LIMIT, Resolved, summarize
from linestamp.replay.files import LogFile, find_files
from linestamp.replay.run import Replay
from linestamp.settings import Settings
from linestamp.units import counted, size_text
lazy from linestamp.report.page import render

_TABLE_ROWS = 15
_STANDARD_OUTPUT = Path("-")


@with_settings("library", "rules", "price_per_gb")
def replay(
    settings: Settings,
    files: Files = None,
    *,
    given_flags: Mapping[str, Any],
    out: Annotated[
        Path | None, typer.Option(help="Write what the next hop would get, as JSON lines.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Write a self-contained HTML report.")] = None,
    state: Annotated[
        Path | None, typer.Option(help="Keep the history and withheld events here, for the other commands.")
    ] = None,
    propose: Annotated[
        Path | None, typer.Option(help="Write your rules and the proposed ones to a new file.")
    ] = None,
    service: Service = None,
    limit: Annotated[
        int | None,
        typer.Option(min=1, help=f"Patterns to list. Default: {_TABLE_ROWS}; {DEFAULT_LIMIT} in JSON."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole answer as JSON.")] = False,
) -> None:
    """Run log files through the sidecar's pipeline, on their own timestamps, and show what costs most.

    It never writes to a configured next hop, archive or state.

    Example: linestamp replay /var/log/app --report report.html
    """
    detailed = as_json or report is not None
    if as_json and out == _STANDARD_OUTPUT:
        raise typer.BadParameter("--json and --out - both want standard output.")
    try:
        found = find_files(files or [], service)
        _check_outputs(found, [path for path in (out, report, propose) if path and path != _STANDARD_OUTPUT])
        if propose and propose.exists():
            raise LinestampError(f"{propose} exists; --propose writes only a new file")
        run = Replay(settings, variables=detailed, timeline=report is not None, forward=out is not None)
        _run(run, found, out, state)
    except LinestampError as error:
        if not as_json:
            raise
        print_json(failure("resolve_batch", error))
        raise

    envelope = summarize(run, limit or (DEFAULT_LIMIT if detailed else _TABLE_ROWS), settings.price_per_gb)
    if report:
        report.write_text(render(envelope, run.timeline, [file.name for file in found]), encoding="utf-8")
    if propose:
        in_force = settings.rules.read_text("utf-8-sig") + "\n" if settings.rules else ""
        propose.write_text(in_force + envelope.data.proposal.rules_toml, encoding="utf-8")
    if as_json:
        print_json(envelope)
    elif out != _STANDARD_OUTPUT:
        print(envelope.summary.headline)
        if envelope.data.events:
            _show(envelope.data, limit or _TABLE_ROWS, bool(settings.library))
            _advise(envelope.data, files or [], {**given_flags, "service": service}, report, propose, state)
    sys.stdout.flush()
    warn(envelope.warnings)
    if run.intake.damaged:
        raise typer.Exit(1)


def _check_outputs(files: Sequence[LogFile], outputs: Sequence[Path]) -> None:
    inputs = {Path(file.name).resolve() for file in files}
    for path in outputs:
        if path.resolve() in inputs:
            raise LinestampError(f"{path} is an input too, and would be overwritten")
        if not path.parent.is_dir():
            raise LinestampError(f"cannot write {path}: no folder {path.parent}")


def _run(run: Replay, files: Sequence[LogFile], out: Path | None, state: Path | None) -> None:
    sizes = [file.size for file in files if file.size is not None]
    with ExitStack() as stack:
        sink = None
        if out:
            sink = stack.enter_context(binary_stdout() if out == _STANDARD_OUTPUT else out.open("wb"))
        update = stack.enter_context(progress("Replaying", sum(sizes) if len(sizes) == len(files) else None))
        run.run(files, out=sink, state=state, on_block=lambda: update(run.intake.position))


def _show(data: Resolved, rows: int, has_library: bool) -> None:
    ruled = data.saved_bytes is not None
    print()
    print_table(
        ["pattern_hash", ">Bytes", ">Share", ">Events", "Level", *["Outcome"] * ruled, "~Message"],
        (
            [
                one.pattern_hash,
                size_text(one.bytes),
                f"{one.bytes_share_percent:.1f}%",
                f"{one.count:,}",
                next(iter(one.severity_mix)).replace("UNKNOWN", "-"),
                *["+".join(one.outcomes)] * ruled,
                one.template or one.pattern,
            ]
            for one in data.patterns[:rows]
        ),
    )
    if data.total_patterns > rows:
        size = data.bytes - sum(one.bytes for one in data.patterns[:rows])
        print(f"and {counted(data.total_patterns - rows, 'more pattern')}, {size_text(size)}")
    if has_library:
        print(f"\nThe library covers {data.covered_percent:g}% of the events.")
    if data.rules:
        print()
        print_table(
            ["~Rule", "Outcome", ">Events", ">In", ">Out"],
            (
                [
                    rule.rule,
                    rule.outcome + " (dry run)" * rule.dry_run,
                    f"{rule.events:,}",
                    size_text(rule.bytes),
                    size_text(rule.emitted_bytes),
                ]
                for rule in sorted(data.rules, key=lambda rule: -rule.bytes)[:rows]
            ),
        )


def _advise(
    data: Resolved,
    files: Sequence[Path],
    flags: Mapping[str, Any],
    report: Path | None,
    proposed: Path | None,
    state: Path | None,
) -> None:
    print(f"\n{data.proposal.in_words}")
    if report:
        print(f"The report is in {printable(str(report))}.")
    again = ["linestamp", "replay", *(map(str, files) if files else ["FILE"])]
    again += [word for path in flags.get("library", ()) for word in ("--library", path)]
    again += ["--service", flags["service"]] if flags["service"] else []
    if state:
        window = ["--from", data.first_time] if data.first_time else []
        tool = "query" if "offloaded" in data.outcomes and window else "top"
        words = ["linestamp", tool, "--state", str(state), *window]
    elif proposed:
        words = [*again, "--rules", str(proposed), "--state", "trial"]
    elif data.saved_bytes is not None:
        words = [*again, *(["--rules", flags["rules"]] if "rules" in flags else []), "--state", "trial"]
    else:
        words = [*again, "--propose", "rules.toml", *([] if report else ["--report", "report.html"])]
    print(f"\nNext:\n  {printable(shlex.join(words))}")
