"""Notice events that the next hop keeps sending back."""

import re
from collections import OrderedDict
from collections.abc import Sequence

from linestamp import limits
from linestamp.wire.errors import LoopError
from linestamp.wire.frame import Frame, Outgoing
from linestamp.wire.values import first_event_print

GROWN_TAG = re.compile(rb"(.{2,64}?)\1{%d}" % (limits.LOOP_LAPS - 1), re.DOTALL)
ADVICE = "The next hop routes its input back here: keep its Match from covering the tags that return"


class LoopDetector:
    """A loop shows as a tag that gains a prefix each lap, or as an event that returns as it was sent.

    A forwarder appends whole frames to its chunks, so a looped chunk opens with the first event of
    some sent frame. Only events that were changed here are remembered: a retry of one that came
    already stamped would look like its own return.
    """

    def __init__(self) -> None:
        self.laps: OrderedDict[int | bytes, int] = OrderedDict()

    def check(self, frame: Frame, outgoing: Sequence[Outgoing]) -> None:
        if frame.tag not in self.laps:
            grown = GROWN_TAG.match(frame.tag)
            if grown and frame.tag.removeprefix(grown[1]) in self.laps:
                raise LoopError(
                    f"routing loop: the tag grew to {frame.tag.decode(errors='replace')!r}. {ADVICE}"
                )
        arrived = first_event_print(frame.entries)
        laps = self.laps.get(arrived, 0)
        if laps >= limits.LOOP_LAPS:
            raise LoopError(f"routing loop: the same event came back {laps} times. {ADVICE}")
        for each in outgoing:
            self.remember(each.tag, 0)
            sent = first_event_print(each.payload)
            if sent and (laps or sent != arrived):
                self.remember(sent, laps + 1)

    def remember(self, key: int | bytes, laps: int) -> None:
        self.laps[key] = laps
        self.laps.move_to_end(key)
        if len(self.laps) > limits.LOOP_MEMORY:
            self.laps.popitem(last=False)
