class Owned:
    """Bytes that compiled code fills and Python reads in place."""

    def __buffer__(self, flags: int, /) -> memoryview: ...
