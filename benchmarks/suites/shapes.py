"""How well shape hashes group real lines when there is no library.

Every log under `--loghub` is read raw, header included, with the one built-in rule set. The truth is the
`template` column of its labels: Loghub-2.0's corrected templates, labelled by the Loghub authors and by Khan
et al. GA is the share of lines whose hash groups exactly the lines that their template groups; FGA is the F1
score over groups that are exactly right. Drain3 gets the same raw lines, with its defaults.
"""

import csv
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean

from benchmarks import peers
from benchmarks.harness import Figure, Inputs, Unavailable
from linestamp.match.reader import Reader
from linestamp.match.reading import read_text


def groups(keys: Sequence[Hashable]) -> set[frozenset[int]]:
    members = defaultdict(set)
    for number, key in enumerate(keys):
        members[key].add(number)
    return set(map(frozenset, members.values()))


def scores(found: Sequence[Hashable], truth: Sequence[Hashable]) -> tuple[float, float]:
    """GA and FGA."""
    ours, theirs = groups(found), groups(truth)
    right = ours & theirs
    return sum(map(len, right)) / len(truth), 2 * len(right) / (len(ours) + len(theirs))


def drain_groups(lines: Sequence[bytes]) -> list[int]:
    miner = peers.drain_miner()
    return [miner.add_log_message(line.decode(errors="replace"))["cluster_id"] for line in lines]


def run(inputs: Inputs) -> Iterator[Figure]:
    reader = Reader()
    ours, drains = [], []
    for log in sorted(inputs.need_loghub().glob("*.log")):
        with log.with_suffix(".labels.csv").open(newline="", encoding="utf-8") as file:
            truth = [row["template"] for row in csv.DictReader(file)]
        lines = log.read_bytes().splitlines()
        ours.append(scores([read_text(reader, line).shape_hash for line in lines], truth))
        try:
            drains.append(scores(drain_groups(lines), truth))
            peer = "Drain3: GA {:.3f}, FGA {:.3f}".format(*drains[-1])
        except Unavailable as error:
            peer = str(error)
        yield Figure(f"{log.stem}: GA", ours[-1][0], detail=f"FGA {ours[-1][1]:.3f}; {peer}")
    for place, (name, bar) in enumerate((("GA", 0.95), ("FGA", None))):
        peer = f"Drain3: {fmean(each[place] for each in drains):.3f}" if drains else ""
        yield Figure(f"mean {name}", fmean(each[place] for each in ours), at_least=bar, detail=peer)
