"""The articles' profiles on disk, so that a restart need not read the whole wiki again."""

import sqlite3
from contextlib import suppress
from pathlib import Path

import msgspec

from rawikid.wiki.subjects.profiles import Profile

# Raise this with any change to how a profile is made. Other versions' files are removed.
FORMAT_VERSION = 1
_FILE = f"profiles-{FORMAT_VERSION}.sqlite"


class Memo:
    """Only a cache: whatever goes wrong with it counts as a miss."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._database: sqlite3.Connection | None = None

    def get(self, path: str, stamp: str) -> Profile | None:
        rows = self._run("SELECT terms FROM profiles WHERE path = ? AND stamp = ?", path, stamp)
        with suppress(IndexError, TypeError, msgspec.DecodeError):
            return msgspec.msgpack.decode(rows[0][0], type=Profile)
        return None

    def put(self, path: str, stamp: str, profile: Profile) -> None:
        self._run(
            "REPLACE INTO profiles VALUES (?, ?, ?)", path, stamp, msgspec.msgpack.encode(profile)
        )

    def drop(self, path: str) -> None:
        self._run("DELETE FROM profiles WHERE path = ?", path)

    def close(self) -> None:
        if database := self._database:
            self._database = None
            database.close()

    def _run(self, statement: str, *values: str | bytes) -> list[tuple[bytes]]:
        try:
            return (self._database or self._open()).execute(statement, values).fetchall()
        except (sqlite3.Error, OSError):
            self.close()
            with suppress(OSError):
                (self._folder / _FILE).unlink()
            return []

    def _open(self) -> sqlite3.Connection:
        self._folder.mkdir(parents=True, exist_ok=True)
        for file in self._folder.glob("profiles-*.sqlite"):
            if file.name != _FILE:
                file.unlink()
        self._database = sqlite3.connect(
            self._folder / _FILE, isolation_level=None, check_same_thread=False
        )
        self._database.executescript(
            "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;"
            "CREATE TABLE IF NOT EXISTS profiles (path TEXT PRIMARY KEY, stamp TEXT, terms BLOB)"
        )
        return self._database
