"""An SQLite cache of costly results, which may be deleted at any time."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def is_damage(error: Exception) -> bool:
    """Whether a database is beyond use. A full disk or a lock leaves it as good as it was."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    """Opened at first need. The files of other versions are removed."""

    def __init__(self, folder: Path, name: str, version: int, schema: str) -> None:
        self.file = folder / f"{name}-{version}.sqlite"
        self._name, self._schema = name, schema
        self._connection: sqlite3.Connection | None = None

    def run(self, statement: str, *values: object) -> list[Any]:
        return self._open().execute(statement, values).fetchall()

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction():
            self._open().executemany(statement, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if (connection := self._open()).in_transaction:
            yield
            return
        with connection:
            connection.execute("BEGIN")
            yield

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            for file in set(self.file.parent.glob(f"{self._name}-*.sqlite")) - {self.file}:
                file.unlink()
            opened = sqlite3.connect(self.file, isolation_level=None, check_same_thread=False)
            opened.executescript(f"PRAGMA synchronous = OFF; {self._schema}")
            self._connection = opened
        return self._connection
