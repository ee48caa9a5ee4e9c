"""Results on disk that are costly to make again, and that may be deleted at any time."""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

T = TypeVar("T")


def is_damage(error: Exception) -> bool:
    """Whether a database is beyond use. A full disk or a lock leaves it as good as it was."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Memo(Generic[T]):
    """One value for each key, good while its stamp is the same. What goes wrong is a miss.

    The files of other versions are removed.
    """

    def __init__(self, folder: Path, name: str, version: int, kind: type[T]) -> None:
        self._name, self._kind = name, kind
        self._file = folder / f"{name}-{version}.sqlite"
        self._database: sqlite3.Connection | None = None

    def get(self, key: str, stamp: str = "") -> T | None:
        rows = self._run("SELECT value FROM memo WHERE key = ? AND stamp = ?", key, stamp)
        with suppress(IndexError, TypeError, msgspec.DecodeError):
            return msgspec.msgpack.decode(rows[0][0], type=self._kind)
        return None

    def put(self, key: str, stamp: str, value: T) -> None:
        self._run("REPLACE INTO memo VALUES (?, ?, ?)", key, stamp, msgspec.msgpack.encode(value))

    def drop(self, key: str) -> None:
        self._run("DELETE FROM memo WHERE key = ?", key)

    def close(self) -> None:
        if database := self._database:
            self._database = None
            database.close()

    def _run(self, statement: str, *values: str | bytes) -> list[tuple[bytes]]:
        try:
            return (self._database or self._open()).execute(statement, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            self.close()
            if is_damage(error):
                self._file.unlink(missing_ok=True)
            return []

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        for file in self._file.parent.glob(f"{self._name}-*.sqlite"):
            if file != self._file:
                file.unlink()
        self._database = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
        self._database.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;"
            "CREATE TABLE IF NOT EXISTS memo (key TEXT PRIMARY KEY, stamp TEXT, value BLOB)"
        )
        return self._database
