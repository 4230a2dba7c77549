from linestamp.pipeline.identified import Identified

class Stream:
    """Carries head lines and the last time across the batches of one ordered source."""

    def __init__(self, default_time_ns: int = 0) -> None:
        """`default_time_ns` stands in for the clock: for lines with no time, and for a missing year."""
    def bind_traces(self, identified: Identified) -> None:
        """In place of `Pipeline.decide`, where only names are wanted: give continuations their heads'."""
