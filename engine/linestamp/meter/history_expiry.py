"""Keeps the embedded history small. What a replay wrote never expires by age: its times are old by nature."""

import sqlite3
from collections.abc import Sequence

from linestamp import limits
from linestamp.meter.history_format import DAY, HOUR, LIVE, SECOND, STEPS


def expire(database: sqlite3.Connection, now: float) -> None:
    today = int(now // DAY)
    with database:
        abandoned = database.execute("SELECT id FROM origins WHERE NOT complete AND begun < ?", (now - DAY,))
        remove_origins(database, [origin for (origin,) in abandoned])
        oldest = today - limits.HISTORY_DAYS
        for step in STEPS:
            database.execute(
                "DELETE FROM buckets WHERE step = ? AND start < ? AND origin = ?", (step, oldest * DAY, LIVE)
            )
        database.execute("DELETE FROM series WHERE origin = ? AND last_day < ?", (LIVE, oldest))
        recent = (now - limits.HISTORY_BY_SECOND_SECONDS) // HOUR * HOUR
        database.execute("DELETE FROM buckets WHERE step = ? AND start < ?", (SECOND, recent))
        for step in STEPS[:-1]:
            _thin(database, step, now)
        _forget_empty_hours(database)
    database.executescript("PRAGMA incremental_vacuum")


def _thin(database: sqlite3.Connection, step: int, now: float) -> None:
    """Take one step's buckets from the hours that are too old or do not fit, earliest written first."""
    hours = database.execute(
        f"SELECT start - start % {HOUR} AS hour, sum(length(cells)), max(origin) FROM buckets"
        " WHERE step = ? GROUP BY hour ORDER BY max(id) DESC",
        (step,),
    ).fetchall()
    cutoff = now - limits.HISTORY_DETAIL_DAYS[step] * DAY
    coarser = STEPS[STEPS.index(step) + 1]
    room = limits.HISTORY_DETAIL_BYTES[step]
    for hour, size, origin in hours:
        too_old = origin == LIVE and hour + HOUR <= cutoff
        if room > 0 and not too_old:
            room -= size
            continue
        for finer in STEPS[: STEPS.index(coarser)]:
            database.execute(
                "DELETE FROM buckets WHERE step = ? AND start >= ? AND start < ?", (finer, hour, hour + HOUR)
            )
        database.execute(
            "INSERT INTO thinned VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET finest = max(finest, excluded.finest)",
            (hour, coarser),
        )


def remove_origins(database: sqlite3.Connection, origins: Sequence[int]) -> None:
    for table, column in (
        ("buckets", "origin"),
        ("series", "origin"),
        ("inputs", "origin"),
        ("origins", "id"),
    ):
        database.executemany(f"DELETE FROM {table} WHERE {column} = ?", [(origin,) for origin in origins])


def _forget_empty_hours(database: sqlite3.Connection) -> None:
    database.execute(
        "DELETE FROM thinned WHERE hour NOT IN (SELECT start FROM buckets WHERE step = ?)", (HOUR,)
    )
