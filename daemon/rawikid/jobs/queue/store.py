"""The SQLite file that makes jobs and marks outlast the daemon."""

import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path

import msgspec
import structlog

from rawiki.errors import VersionMismatch
from rawikid.files import set_aside
from rawikid.jobs.queue.job import Job
from rawikid.memory import shared

log = structlog.get_logger()

FORMAT_VERSION = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 4000000;
CREATE TABLE IF NOT EXISTS entries (
    kind TEXT, base TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, base, name)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT_VERSION};
"""
_MARK = "mark"
_NAMES = ("base", "path", "version")
# Rows go in as one JSON array. Row by row, each would wait its turn for the interpreter lock.
_KEYS = ", ".join(f"json_extract(value, '$[{place}]')" for place in range(3))
_DELETE = f"DELETE FROM entries WHERE (kind, base, name) IN (SELECT {_KEYS} FROM json_each(?))"
_REPLACE = f"REPLACE INTO entries SELECT {_KEYS}, json_extract(value, '$[3]') FROM json_each(?)"


class QueueStore:
    """The daemon works from memory, so a write that fails is kept and made with the next one."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._db: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._unsaved: dict[tuple[str, str, str], str | None] = {}
        self._marks: dict[tuple[str, str], str] = {}
        self.damaged: list[Path] = []
        self.fault: str | None = None

    def load(self) -> list[Job]:
        try:
            select = self._connect().execute
            marks = select("SELECT base, name, value FROM entries WHERE kind = ?", [_MARK])
            self._marks = {(base, name): value for base, name, value in marks}
            # Row by row: freed all at once, the rows would leave holes between the jobs.
            rows = select("SELECT value FROM entries WHERE kind != ?", [_MARK])
            return [shared(msgspec.json.decode(value, type=Job), *_NAMES) for (value,) in rows]
        except (sqlite3.Error, msgspec.DecodeError, OSError) as error:
            self._failed(error)
            return []

    def save(self, jobs: Iterable[Job] = (), gone: Iterable[Job] = ()) -> None:
        with self._lock:
            for job in gone:
                self._unsaved[job.kind, job.base, job.path] = None
            for job in jobs:
                self._unsaved[job.kind, job.base, job.path] = msgspec.json.encode(job).decode()
            self._commit()

    def mark(self, base: str, name: str) -> str | None:
        return self._marks.get((base, name))

    def set_mark(self, base: str, name: str, value: str | None) -> None:
        with self._lock:
            if self._marks.get((base, name)) == value:
                return
            if value is None:
                del self._marks[base, name]
            else:
                self._marks[base, name] = value
            self._unsaved[_MARK, base, name] = value
            self._commit()

    def drop_marks(self, base: str) -> None:
        for owner, name in list(self._marks):
            if owner == base:
                self.set_mark(base, name, None)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _commit(self) -> None:
        if not self._unsaved:
            return
        changes = self._unsaved.items()
        gone = [key for key, value in changes if value is None]
        kept = [(*key, value) for key, value in changes if value is not None]
        try:
            with self._connect() as db:
                db.execute(_DELETE, [msgspec.json.encode(gone).decode()])
                db.execute(_REPLACE, [msgspec.json.encode(kept).decode()])
        except (sqlite3.Error, OSError) as error:
            self._failed(error)
        else:
            self._unsaved, self.fault = {}, None

    def _connect(self) -> sqlite3.Connection:
        if self._db is None:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._file, check_same_thread=False)
            if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise VersionMismatch(f"A newer rawiki wrote {self._file}. Upgrade rawiki.")
            self._db.executescript(_SCHEMA)
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _failed(self, error: Exception) -> None:
        self._disconnect()
        if self.fault != str(error):
            log.warning("state file failed", error=str(error))
        self.fault = str(error)
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, msgspec.DecodeError) or code in (
            sqlite3.SQLITE_CORRUPT,
            sqlite3.SQLITE_NOTADB,
            sqlite3.SQLITE_ERROR,
        ):
            parts = (Path(f"{self._file}{suffix}") for suffix in ("", "-wal", "-shm"))
            self.damaged += [set_aside(part) for part in parts if part.exists()][:1]
            self._unsaved |= {(_MARK, *key): value for key, value in self._marks.items()}
            self.fault = None
