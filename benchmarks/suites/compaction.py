"""How much smaller `compact` makes the messages of each Loghub set, with no library.

Each set runs through the pipeline under one `"*"` rule, and must expand to its exact bytes. A figure is the
mean over the sets. Templates are counted two ways: each template's record once, and as they are sent, which
is again on every day of event time that uses them. A 2,000-line sample has few lines to bear that cost.
"""

from collections.abc import Iterator
from statistics import mean

import msgspec

from benchmarks.harness import Figure, Inputs
from linestamp.match.matcher import Matcher
from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.stream import Stream
from linestamp.rules.expand import Expander
from linestamp.rules.file import parse_rules
from linestamp.settings import Settings
from linestamp.wire.json_lines import entries_to_json

RULES = '[[rule]]\npattern = "*"\naction = "compact"'


def run(inputs: Inputs) -> Iterator[Figure]:
    paths = sorted(inputs.need_loghub().glob("*.log"))
    results = {path.stem: _measure(path.read_text(errors="replace").splitlines()) for path in paths}
    for column, (name, at_least) in enumerate(
        (
            ("lines that expand to their exact bytes", 100),
            ("messages smaller by", 55),
            ("smaller with each template counted once", None),
            ("smaller with templates counted as sent", None),
        )
    ):
        shares = {name: 100 * result[column] for name, result in results.items()}
        detail = ", ".join(f"{name} {share:.0f}" for name, share in shares.items())
        yield Figure(name, mean(shares.values()), "%", at_least=at_least, detail=detail)


def _measure(lines: list[str]) -> tuple[float, float, float, float]:
    pipeline = Pipeline(Settings(), Matcher(), parse_rules(RULES), live=False)
    entries = b"".join(msgspec.msgpack.encode([0, {"log": line}]) for line in lines)
    batch = pipeline.process(b"app", entries, Stream())
    output = b"".join(entries_to_json(None, packed, dated=False) for _, packed, _ in batch.forwarded)
    rows = msgspec.json.Decoder().decode_lines(output)
    restored = [msgspec.json.decode(line)["log"] for line in Expander(Settings()).expand(output.splitlines())]
    before = sum(len(line.encode()) for line in lines)
    after = sum(len(row["log"].encode()) for row in rows if "log" in row)
    templates = [msgspec.msgpack.encode(row) for row in rows if "linestamp_template" in row]
    return (
        mean(one == other for one, other in zip(lines, restored, strict=True)),
        1 - after / before,
        1 - (after + sum(map(len, set(templates)))) / before,
        1 - (after + sum(map(len, templates))) / before,
    )
