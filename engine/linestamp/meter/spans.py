"""Stretches of time."""

import numpy as np
from numpy.typing import NDArray

from linestamp.meter.source import Window


def join_spans(
    starts: NDArray[np.int64], ends: NDArray[np.int64], within: Window, slack: int
) -> list[Window]:
    """Merge spans that lie at most `slack` apart, and cut them to a window."""
    if not len(starts):
        return []
    order = np.argsort(starts)
    starts, ends = starts[order], np.maximum.accumulate(ends[order])
    breaks = np.flatnonzero(starts[1:] > ends[:-1] + slack)
    spans = zip(starts[np.r_[0, breaks + 1]].tolist(), ends[np.r_[breaks, -1]].tolist(), strict=True)
    cut = (Window(max(start, within.start), min(end, within.end)) for start, end in spans)
    return [span for span in cut if span.seconds > 0]
