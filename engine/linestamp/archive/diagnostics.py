"""What a query read, and what it could not."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType

from linestamp import limits


class Trouble(Struct):
    key: str
    reason: str


class Diagnostics(Struct):
    bytes_read: int = 0
    """Of compressed data."""
    bytes_total: int = 0
    """Of the objects that reach into the window."""
    index_bytes_read: int = 0
    requests: int = 0
    frames_read: int = 0
    frames_skipped: int = 0
    objects_total: int = 0
    objects_unindexed: int = 0
    objects_unreadable: int = 0
    objects_past_budget: int = 0
    unreadable: list[Trouble] = []
    unusable_indexes: list[Trouble] = []
    debug: list[dict[str, Any]] | UnsetType = UNSET

    def note_unreadable(self, key: str, reason: str) -> None:
        self.objects_unreadable += 1
        if len(self.unreadable) < limits.NAMED_OBJECTS:
            self.unreadable.append(Trouble(key, reason))

    def note_unusable_index(self, key: str, reason: str) -> None:
        if len(self.unusable_indexes) < limits.NAMED_OBJECTS:
            self.unusable_indexes.append(Trouble(key, reason))

    def trace(self, step: str, key: str, **details: object) -> None:
        if self.debug is not UNSET and len(self.debug) < limits.DEBUG_ENTRIES:
            self.debug.append({"step": step, "key": key, **details})
