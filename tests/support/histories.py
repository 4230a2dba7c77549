"""Write made-up traffic into an embedded history."""

from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from linestamp.meter.deltas import Deltas, SeriesDelta
from linestamp.meter.history_replay import ReplayHistory
from linestamp_symbols.identity import hash_text

START = 1_750_032_000  # a Monday, at midnight
STAMP_BYTES = 25


def hash_of(label):
    return hash_text(xxh3_64_intdigest(label.encode()))


class Kind(NamedTuple):
    label: str
    service: str = "shop"
    severity: str = "INFO"
    outcome: str = "passed"
    size: int = 100

    @property
    def hash(self):
        return hash_of(self.label)

    def delta(self, events, pattern_hash=None):
        emitted = events * (self.size + STAMP_BYTES) if self.outcome == "passed" else 0
        labels = (pattern_hash or self.hash, self.label, self.service, self.severity, self.outcome)
        return SeriesDelta(*labels, False, events, events * self.size, emitted)


def write_history(state, counts, start=START, step=10):
    """`counts` gives each Kind's events in consecutive steps."""
    kinds, table = list(counts), np.array(list(counts.values()), int)
    hashes = [kind.hash for kind in kinds]
    with ReplayHistory(state, []) as history:
        for index, column in enumerate(table.T.tolist()):
            series = [kinds[row].delta(events, hashes[row]) for row, events in enumerate(column) if events]
            if series:
                history.record(start + index * step, Deltas(series, []))
