"""The plan's database, which may be deleted at any time."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rawikid.wiki.store.cache import is_damage

_VERSION = 6
_SCHEMA = """
PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sources (
    number INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, version TEXT,
    title BLOB, stated BLOB, tokens BLOB, written BLOB);
-- The words of sources that came or went since the names were scored.
CREATE TABLE IF NOT EXISTS changes (tokens BLOB);
CREATE TABLE IF NOT EXISTS scores (one INTEGER PRIMARY KEY, names BLOB);
"""


class PlanStore:
    def __init__(self, folder: Path) -> None:
        self._file = folder / f"plan-{_VERSION}.sqlite"
        self._database: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Damage that shows in use is raised, and the next transaction starts from nothing."""
        try:
            with self._database or self._open() as database:
                yield database
        except sqlite3.Error as error:
            self._discard_after(error)
            raise

    def close(self) -> None:
        if database := self._database:
            self._database = None
            database.close()

    def _discard_after(self, error: sqlite3.Error) -> bool:
        self.close()
        if damaged := is_damage(error):
            self._file.unlink(missing_ok=True)
        return damaged

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        for file in self._file.parent.glob("plan-*.sqlite"):
            if file != self._file:
                file.unlink()
        try:
            return self._connect()
        except sqlite3.Error as error:
            if not self._discard_after(error):
                raise
            return self._connect()

    def _connect(self) -> sqlite3.Connection:
        self._database = sqlite3.connect(self._file, check_same_thread=False)
        self._database.executescript(_SCHEMA)
        return self._database
