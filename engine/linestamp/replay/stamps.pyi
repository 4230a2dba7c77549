from linestamp.pipeline.core import Pipeline
from linestamp.pipeline.identified import Identified
from linestamp.pipeline.stream import Stream

class Stamps:
    def lines(self, echoed: bytes | memoryview) -> bytes | memoryview:
        """`echoed` is what the line reader gave with these entries. Safe on any thread, in any order."""

class StampWriter:
    def __init__(self, pipeline: Pipeline) -> None: ...
    def stamps(self, identified: Identified, stream: Stream) -> Stamps:
        """Call in the input's order."""
