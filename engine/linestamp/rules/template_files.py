"""The templates kept in the state folder. Rows are only ever added."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from linestamp.errors import LinestampError

FILE_NAME = "templates.sqlite"
VERSION = 1


def save_templates(state: Path, templates: Mapping[str, str]) -> None:
    """Durable on return."""
    if not templates:
        return
    state.mkdir(parents=True, exist_ok=True)
    with _opened(state / FILE_NAME, "rwc") as database, database:
        database.execute("BEGIN IMMEDIATE")
        database.execute("CREATE TABLE IF NOT EXISTS templates (id TEXT PRIMARY KEY, text TEXT NOT NULL)")
        database.execute(f"PRAGMA user_version = {VERSION}")
        database.executemany("INSERT OR IGNORE INTO templates VALUES (?, ?)", templates.items())


def find_template(state: Path, template_id: str) -> str | None:
    if not (state / FILE_NAME).exists():
        return None
    with _opened(state / FILE_NAME, "rw") as database:
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            return None
        row = database.execute("SELECT text FROM templates WHERE id = ?", (template_id,)).fetchone()
    return str(row[0]) if row else None


@contextmanager
def _opened(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)) as database:
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise LinestampError(f"{path} has format version {version}; a newer linestamp wrote it")
            yield database
    except sqlite3.Error as error:
        raise LinestampError(f"cannot use the templates in {path}: {error}") from error
