"""How often real lines get the statement that printed them.

Each of three Loghub logs is stamped raw, header included, with a library built from the release that printed
it. The truth is the `statement` column of its labels, which is model-labelled (for ZooKeeper, derived from
the line number in each line). Lines with no such label come from a dependency and are grouped by Loghub's
`template`. GA is the share of lines whose hash groups exactly the lines that their label groups.

Foreign lines are those of every other log, run against that library, and those of the logs with no source
here, run against the large library. Linux is left out where the library has PAM, which printed much of it.
"""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from benchmarks import corpus
from benchmarks.harness import Figure, Inputs
from benchmarks.suites.shapes import scores
from linestamp import Stamp, Stamper, Statement

SOURCES = {"Zookeeper": "zookeeper-3.4.5", "OpenSSH": "openssh-6.6p1", "OpenStack": "nova-14.0.0"}
PAM = "pam-1.1.8"


def is_at(statement: Statement, label: str) -> bool:
    site = statement.site
    places = (place.rpartition(":") for place in label.split())
    name = PurePosixPath(site.file).name
    return any(file == name and site.line <= int(line) <= site.end_line for file, _, line in places)


def stamps(stamper: Stamper, log: Path) -> list[Stamp]:
    return [stamper.stamp(line) for line in log.read_bytes().splitlines()]


def foreign_figure(name: str, stamper: Stamper, logs: Sequence[Path]) -> Figure:
    matched = [stamp.covered for log in logs for stamp in stamps(stamper, log)]
    detail = f"{sum(matched)} of {len(matched):,}"
    return Figure(
        f"{name}: foreign lines matched", 100 * sum(matched) / len(matched), "%", at_most=0.01, detail=detail
    )


def run(inputs: Inputs) -> Iterator[Figure]:
    loghub = inputs.need_loghub()
    logs = sorted(loghub.glob("*.log"))
    for name, source in SOURCES.items():
        own = corpus.source_library(inputs, inputs.need_source(source))
        with (loghub / f"{name}.labels.csv").open(newline="") as file:
            labels = list(csv.DictReader(file))
        stamper = Stamper(own)
        found = stamps(stamper, loghub / f"{name}.log")
        truth = [row["statement"] or row["template"] for row in labels]
        pairs = [(stamp.statement, row["statement"]) for stamp, row in zip(found, labels, strict=True)]
        wrong = sum(not is_at(statement, label) for statement, label in pairs if statement)
        named = [statement is not None for statement, label in pairs if label]
        yield Figure(f"{name}: GA", scores([each.pattern_hash for each in found], truth)[0], at_least=0.99)
        yield Figure(f"{name}: lines given a wrong statement", wrong, at_most=0)
        yield Figure(f"{name}: labelled lines covered", 100 * sum(named) / len(named), "%", at_least=99)
        yield foreign_figure(name, stamper, [log for log in logs if log.stem != name])
    with_pam = [corpus.source_library(inputs, inputs.need_source(tree)) for tree in (SOURCES["OpenSSH"], PAM)]
    covered = [stamp.covered for stamp in stamps(Stamper(with_pam), loghub / "OpenSSH.log")]
    yield Figure("OpenSSH with PAM: all lines covered", 100 * sum(covered) / len(covered), "%")
    strangers = [log for log in logs if log.stem not in (*SOURCES, "Linux")]
    yield foreign_figure("large library", Stamper(corpus.library_path(inputs)), strangers)
