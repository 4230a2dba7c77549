"""How often `investigate` is right, on simulated traffic (benchmarks/incidents.py).

Each run is written to an embedded history and investigated through the tool, over a window that is in turn
the whole run, the time around the incident, or from just after it began. The analysis was tuned on seeds
below 100,000; these start there. The peer ranks patterns by their rate in the ten minutes around the
anchor's true onset over their rate before, so it is told what `investigate` must find for itself.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Inputs
from benchmarks.incidents import STEP, Run, simulate
from linestamp.insight.incident.findings import Investigation
from linestamp.insight.investigate import investigate
from linestamp.settings import Settings
from tests.support.histories import START, write_history

FIRST_SEED = 100_000


def investigated(run: Run, seed: int, anchors: list[str], *, whole: bool = False) -> list[Investigation]:
    windows = [(0, run.seconds), (run.onset - 900, run.onset + 900), (run.onset + 30, run.onset + 1_800)]
    start, end = ((START + min(edge, run.seconds)) * 1_000 for edge in windows[0 if whole else seed % 3])
    with tempfile.TemporaryDirectory() as folder:
        write_history(Path(folder), run.counts)
        settings = Settings(state=Path(folder))
        return [investigate(settings, anchor=anchor, from_=start, to=end).data for anchor in anchors]


def top_by_ratio(run: Run) -> str:
    split = (run.onset - 300) // STEP
    ratios = {
        kind.hash: (counts[split : split + 60].mean() + 0.01) / (counts[:split].mean() + 0.01)
        for kind, counts in run.counts.items()
        if kind != run.anchor
    }
    return max(ratios, key=ratios.__getitem__)


def run(inputs: Inputs) -> Iterator[Figure]:
    seeds = range(FIRST_SEED, FIRST_SEED + (300 if inputs.full else 40))
    headed, by_ratio, alarms, drifts = [0, 0], 0, [0, 0], 0
    courses: dict[object, list[bool]] = {}
    for seed in seeds:
        cascade, quiet = simulate(seed, "cascade"), simulate(seed, "quiet")
        first = cascade.causes[0].hash
        by_ratio += top_by_ratio(cascade) == first
        for index, found in enumerate(investigated(cascade, seed, [cascade.anchor.hash, "environment"])):
            right = bool(found.chain) and found.chain[0].pattern_hash == first
            headed[index] += right
            if not index:
                courses.setdefault(cascade.traits["course"], []).append(right)
        for index, found in enumerate(investigated(quiet, seed, [quiet.anchor.hash, "environment"])):
            alarms[index] += any(link.confidence >= 0.4 for link in found.chain)
    for seed in seeds[::4]:
        drift = simulate(seed, "drift")
        drifts += investigated(drift, seed, [drift.anchor.hash], whole=True)[0].shape == "drift"
    share, runs = 100 / len(seeds), f"{len(seeds)} runs"
    by_course = ", ".join(f"{course} {sum(right)}/{len(right)}" for course, right in courses.items())
    peer = f"rank by ratio: {by_ratio * share:.1f}%; {by_course}"
    yield Figure("cascades headed by the true first mover", headed[0] * share, "%", at_least=90, detail=peer)
    yield Figure("quiet runs with a link of 0.4 or more", alarms[0] * share, "%", at_most=2, detail=runs)
    yield Figure("the same cascades, anchored on `environment`", headed[1] * share, "%", detail=runs)
    yield Figure("the same quiet runs, anchored on `environment`", alarms[1] * share, "%", detail=runs)
    yield Figure(
        "drifts called drifts", 100 * drifts / len(seeds[::4]), "%", detail=f"{len(seeds[::4])} runs"
    )
