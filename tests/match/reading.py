from datetime import UTC, datetime

import msgspec

from linestamp.match import reading
from linestamp.match.reader import Reader

READER = Reader()
NOW_NS = int(datetime(2025, 3, 4, 12, tzinfo=UTC).timestamp()) * 10**9


def read(event, reader=READER):
    """`event` is a line, or a record as a dict."""
    if isinstance(event, dict):
        return reading.read_record(reader, msgspec.msgpack.encode(event), NOW_NS)
    return reading.read_text(reader, event.encode() if isinstance(event, str) else event, NOW_NS)
