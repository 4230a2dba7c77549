class Stream:
    """Carries head lines and the last time across the batches of one ordered source."""

    def __init__(self, default_time_ns: int = 0) -> None:
        """`default_time_ns` stands in for the clock: for lines with no time, and for a missing year."""
