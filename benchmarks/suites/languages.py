"""The share of logging calls found in the services of open-telemetry/opentelemetry-demo, at 054282e3.

benchmarks/labels lists the calls, model-labelled from a broad text search of the services, tests aside.
A `LoggerMessage` method counts once, where its text is. A call such as `logger.Error(err.Error())` has no
text of its own: nothing in its line can lead back to it, so it can't be a statement. The figure is over
the calls with text, and its detail gives the share of all calls.
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Inputs
from linestamp_symbols.build import build
from linestamp_symbols.languages import language_of, load

LABELS = Path(__file__).parents[1] / "labels" / "opentelemetry-demo.csv"


def run(inputs: Inputs) -> Iterator[Figure]:
    library = build([inputs.need_source("opentelemetry-demo") / "src"]).library
    files_at = defaultdict(list)
    for statement in library.statements:
        files_at[statement.site.line].append(f"/{statement.site.file}")
    found, with_text, calls = defaultdict(int), defaultdict(int), defaultdict(int)
    with LABELS.open() as labels:
        for row in csv.DictReader(labels):
            language = load(language_of(row["file"]) or "").name
            calls[language] += 1
            if row["has_text"] == "yes":
                with_text[language] += 1
                found[language] += any(_same_file(row["file"], file) for file in files_at[int(row["line"])])
    for language, total in sorted(with_text.items()):
        count, every = found[language], calls[language]
        detail = f"{count} of {total}; {count / every:.0%} of all {every} calls"
        yield Figure(f"{language}: calls found", 100 * count / total, "%", at_least=95, detail=detail)


def _same_file(labelled: str, reported: str) -> bool:
    """A library names a file from its package's top, which may be above or below the labels' root."""
    return f"/{labelled}".endswith(reported) or reported.endswith(f"/{labelled}")
