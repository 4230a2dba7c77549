"""How the history names its series."""

import sqlite3
from collections.abc import Iterator

import msgspec

from linestamp.meter.deltas import Deltas, RuleDelta, SeriesDelta
from linestamp.meter.history_format import DAY
from linestamp.meter.names import RuleName, SeriesName
from linestamp_symbols.identity import IDENTITY_EPOCH

Series = tuple[str | bool, ...]
"""Its kind, then its labels."""


def series_of(name: SeriesName | SeriesDelta | RuleName | RuleDelta) -> Series:
    if isinstance(name, (SeriesDelta, SeriesName)):
        return "pattern", name.pattern_hash, name.pattern, name.service, name.severity, name.outcome
    return "rule", name.rule, name.action, name.outcome, name.dry_run


def amounts_of(deltas: Deltas, archive_bytes: int) -> Iterator[tuple[Series, tuple[int, int, int]]]:
    for rows in (deltas.series, deltas.rules):
        for row in rows:
            yield series_of(row), (row.events, row.bytes, row.emitted_bytes)
    for name, size in (("templates", deltas.template_bytes), ("archive", archive_bytes)):
        if size:
            yield ("overhead", name), (0, size, 0)


def series_id(database: sqlite3.Connection, origin: int, series: Series, first: int, last: int) -> int:
    """Find or add a series that was seen from `first` to `last`."""
    key = (origin, IDENTITY_EPOCH, series[0], msgspec.json.encode(series[1:]).decode())
    # An upsert would use up an id each time, and readers size their arrays by id.
    known = database.execute(
        "UPDATE series SET first_seen = min(first_seen, ?), last_day = max(last_day, ?)"
        " WHERE (origin, epoch, kind, labels) = (?, ?, ?, ?) RETURNING id",
        (first, last // DAY, *key),
    ).fetchall()
    insert = "INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id"
    return int((known or database.execute(insert, (*key, first, last // DAY)).fetchall())[0][0])
