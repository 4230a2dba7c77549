def slice_of(token: int, slices: int) -> int: ...
def count_probes(tokens: bytes) -> int: ...
def build_filter(tokens: bytes, slices: int, width: int) -> bytes:
    """`slices` slices of `width` bytes each. `tokens` are 64-bit, little-endian."""

def gather_slice(filters: list[bytes], slices: int, number: int) -> bytes:
    """One slice of every filter, end to end."""

def filters_holding(gathered: bytes | memoryview, widths: list[int], token: int) -> int:
    """Bit i is set if filter i may hold the token. A filter of no width holds everything."""
