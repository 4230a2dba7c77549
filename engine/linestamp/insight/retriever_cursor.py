"""The cursor that leads from one page of a query's events to the next."""

import base64

import msgspec
import xxhash

from linestamp.archive.preview import Place
from linestamp.errors import LinestampError
from linestamp.insight.times import iso


class Cursor(msgspec.Struct, frozen=True, array_like=True):
    question: int
    window: tuple[str, str]
    """In nanoseconds. `now` stays what it was on the first page."""
    query_id: str
    files: int
    after: Place

    def text(self) -> str:
        return base64.urlsafe_b64encode(msgspec.msgpack.encode(self)).decode().rstrip("=")


def question_of(*arguments: object) -> int:
    return xxhash.xxh32_intdigest(ascii(arguments).encode())


def read_cursor(text: str, question: int) -> tuple[Cursor, tuple[int, int]]:
    try:
        cursor = msgspec.msgpack.decode(base64.urlsafe_b64decode(text.strip() + "=="), type=Cursor)
        window = int(cursor.window[0]), int(cursor.window[1])
        for edge in window:
            iso(edge / 1e9)
    except ValueError, OverflowError:
        raise LinestampError("cursor is not the next_cursor of a query") from None
    if cursor.question != question:
        raise LinestampError(
            "this cursor belongs to another query; repeat the first page's arguments with it"
        )
    return cursor, window
