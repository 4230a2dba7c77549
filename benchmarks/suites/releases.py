"""Hashes across real releases, built with `--previous`.

Every statement whose scope, function and text stay the same must keep its hash. For the others there is a
random sample in benchmarks/labels, model-labelled from the two releases' statements without sight of the
pairing: each `lives` on at one of its successors, was `merged` into one (so it may pass its hash on, and
need not), or was `removed`. A hash that goes anywhere else counts as inherited by an unrelated statement.

The thresholds were adjusted after the first 100 ZooKeeper rows and nova 16 had been scored, and four of those
labels were corrected from the source. The other rows were labelled afterwards. Sources are the release tags.
"""

import csv
from collections import defaultdict
from collections.abc import Hashable, Iterator
from pathlib import Path

from benchmarks.harness import Figure, Inputs
from linestamp_symbols.build import build
from linestamp_symbols.identity import literal_text
from linestamp_symbols.library import Library
from linestamp_symbols.model import Statement

LABELS = Path(__file__).parents[1] / "labels"
RELEASES = [
    ("zookeeper-3.5.10", "zookeeper-3.6.4"),
    ("nova-16.0.0", "nova-19.0.0"),
    ("nova-19.0.0", "nova-21.0.0"),
]


def run(inputs: Inputs) -> Iterator[Figure]:
    for earlier, later in RELEASES:
        old = build([inputs.need_source(earlier)], jobs=2).library
        new = build([inputs.need_source(later)], previous=old, jobs=2).library
        name = f"{earlier} to {later.rpartition('-')[2]}"
        yield _unchanged(name, old, new)
        yield from _sample(name, old, new, LABELS / f"{earlier}_{later}.csv")


def _hashes_by_identity(library: Library) -> dict[Hashable, set[str]]:
    hashes = defaultdict(set)
    for each in library.statements:
        if not each.retired:
            hashes[each.site.scope, each.site.function, literal_text(each.site.wordings)].add(
                each.pattern_hash
            )
    return dict(hashes)


def _unchanged(name: str, old: Library, new: Library) -> Figure:
    before, after = _hashes_by_identity(old), _hashes_by_identity(new)
    pairs = [(before[key], after[key]) for key in before.keys() & after.keys()]
    kept, total = sum(len(a & b) for a, b in pairs), sum(min(len(a), len(b)) for a, b in pairs)
    title = f"{name}: unchanged, hash kept"
    return Figure(title, 100 * kept / total, "%", at_least=100, detail=f"{kept:,} of {total:,}")


def _is_at(statement: Statement, place: str) -> bool:
    return f"/{statement.site.file}:{statement.site.line}".endswith(f"/{place}")


def _sample(name: str, old: Library, new: Library, labels: Path) -> Iterator[Figure]:
    heirs = {each.pattern_hash: each for each in new.statements if not each.retired}
    with labels.open() as file:
        rows = list(csv.DictReader(file))
    lost, unrelated = [], []
    for row in rows:
        hashes = (each.pattern_hash for each in old.statements if _is_at(each, row["statement"]))
        heir = heirs.get(next(hashes, ""))
        is_right = heir is not None and any(_is_at(heir, place) for place in row["successors"].split())
        if heir and not is_right:
            unrelated.append(row["statement"])
        if row["fate"] == "lives" and not is_right:
            lost.append(row["statement"])
    living = sum(row["fate"] == "lives" for row in rows)
    share, detail = 100 * (1 - len(lost) / living), f"{living - len(lost)} of {living}"
    yield Figure(f"{name}: reworded or moved, hash kept", share, "%", at_least=90, detail=detail)
    detail = " ".join([f"of {len(rows)} sampled", *unrelated])
    yield Figure(f"{name}: inherited by an unrelated one", len(unrelated), at_most=0, detail=detail)
