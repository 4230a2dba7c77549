from linestamp.meter.deltas import Deltas

class Counters:
    def __init__(self, max_series: int = ..., idle_seconds: float = ...) -> None: ...
    def drain(self) -> Deltas:
        """What was committed since the last call. Also expires idle series."""
