"""The DuckDB file: each file's record, its chunks, and the extracted text of costly formats."""

import shutil
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from rawikid.memory import shared
from rawikid.projection.damage import Damaged, Stamp, blaming, stamp
from rawikid.projection.records import FORMAT_VERSION, ChunkRow, FileRecord
from rawikid.sources.document import Document

_CONFIG: dict[str, Any] = {
    "threads": 1,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # The default block of 256 kB makes even a small base's file several megabytes.
    "default_block_size": 16384,
    "checkpoint_threshold": "256kB",
    # Compressing the text takes as long as inserting it, and saves a third of the file.
    "force_compression": "uncompressed",
}
# A checkpoint writes each changed row group anew, so an edit must touch only a small one.
_ROW_GROUP = 2048
_ROW_TYPES = {
    "start": "INTEGER", "line": "INTEGER", "page": "INTEGER", "heading": "VARCHAR",
    "text": "VARCHAR", "lead_in": "VARCHAR", "days": "VARCHAR", "speakers": "VARCHAR",
    "parts": "VARCHAR", "path": "VARCHAR", "title": "VARCHAR", "version": "BIGINT",
    "digest": "BIGINT",
}  # fmt: skip
_TABLES = f"""
    CREATE TABLE format AS SELECT {FORMAT_VERSION} AS version;
    CREATE TABLE files (path VARCHAR, record VARCHAR);
    CREATE TABLE chunks ({", ".join(f'"{name}" {kind}' for name, kind in _ROW_TYPES.items())});
    CREATE TABLE documents (key VARCHAR, document VARCHAR);
"""
# Values arrive as one JSON array, which DuckDB reads far faster than it binds Python objects.
_ROWS = f"SELECT unnest(from_json(decode(?), '[{msgspec.json.encode(_ROW_TYPES).decode()}]'))"
_PAIRS = """SELECT unnest(from_json(decode(?), '[["VARCHAR"]]'))"""
STRINGS = """(SELECT unnest(from_json(decode(?), '["VARCHAR"]')))"""
NUMBERS = """(SELECT unnest(from_json(decode(?), '["BIGINT"]')))"""

_encode = msgspec.json.encode
_decode_record = msgspec.json.Decoder(FileRecord).decode


class Catalog:
    """The connection opens on demand, since each one costs megabytes. Raises `Damaged`."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._lock = threading.RLock()
        self._connection: duckdb.DuckDBPyConnection | None = None
        self._stamp: Stamp | None = None

    def load(self) -> dict[str, FileRecord]:
        """All records, those of the newest files last. A missing catalog is made, empty."""
        with self._lock:
            self.close()
            self._stamp = stamp(self.file)
            if self._stamp is None:
                self._replace("")
                return {}
            with self._connected() as connection:
                if connection.execute("FROM format").fetchall() != [(FORMAT_VERSION,)]:
                    raise Damaged("catalog", "another release wrote it")
                # Row by row: freed all at once, the rows would leave holes between the records.
                found = iter(connection.execute("FROM files").fetchone, None)
                records = [
                    (sys.intern(path), shared(_decode_record(record), "sha256"))
                    for path, record in found
                ]
            self.close()
        return dict(sorted(records, key=lambda item: item[1].mtime_ns))

    def check(self) -> None:
        """Notices a file that was changed behind our back. It never waits for a write."""
        if self._lock.acquire(blocking=False):
            try:
                if stamp(self.file) != self._stamp:
                    raise Damaged("catalog", "its file was changed or deleted")
            finally:
                self._lock.release()

    def write(
        self, records: Mapping[str, FileRecord | None], stale: Sequence[int], parts: Sequence[bytes]
    ) -> None:
        """In one transaction: set these records, drop the `stale` versions and add rows."""
        kept = [(path, _encode(record).decode()) for path, record in records.items() if record]
        with self._connected() as connection:
            connection.begin()
            connection.execute(f"DELETE FROM files WHERE path IN {STRINGS}", [_encode([*records])])
            connection.execute(
                f"INSERT INTO files SELECT pair[1], pair[2] FROM ({_PAIRS}) AS new(pair)",
                [_encode(kept)],
            )
            if stale:
                connection.execute(
                    f"DELETE FROM chunks WHERE version IN {NUMBERS}", [_encode(stale)]
                )
            for part in parts:
                connection.execute(
                    f"INSERT INTO chunks SELECT unnest(chunk) FROM ({_ROWS}) AS new(chunk)", [part]
                )
            connection.commit()

    def select(self, query: str, values: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._connected() as connection:
            return connection.execute(query, values).fetchall()

    def rows(self, versions: Sequence[int]) -> list[ChunkRow]:
        found = self.select(f"FROM chunks WHERE version IN {NUMBERS}", [_encode(versions)])
        return [ChunkRow(*values) for values in found]

    def document(self, key: str) -> Document | None:
        with self._connected() as connection:
            found = connection.execute("SELECT document FROM documents WHERE key = ?", [key])
            row = found.fetchone()
            return msgspec.json.decode(row[0], type=Document) if row else None

    def keep_document(self, key: str, document: Document) -> None:
        self.select("INSERT INTO documents VALUES (?, decode(?))", [key, _encode(document)])

    def drop_documents(self, keys: Sequence[str]) -> None:
        self.select(f"DELETE FROM documents WHERE key IN {STRINGS}", [_encode(keys)])

    def rewrite(self) -> None:
        """Copy what is live into a new file, as DuckDB does not shrink one."""
        with self._lock:
            with self._connected() as connection:
                connection.execute("CHECKPOINT")
            self.close()
            tables = ("files", "chunks", "documents")
            copies = "".join(f"INSERT INTO {table} FROM old.{table};" for table in tables)
            self._replace(f"ATTACH {_quoted(self.file)} AS old (READ_ONLY); {copies}")

    def erase(self) -> None:
        with self._lock:
            self.close()
            _unlink(self.file)
            self._stamp = None

    def close(self) -> None:
        with self._lock:
            connection, self._connection = self._connection, None
            if connection:
                untouched = stamp(self.file) == self._stamp
                # The log holds all that a failed last checkpoint leaves unwritten.
                with suppress(duckdb.Error):
                    connection.close()
                if untouched:
                    self._stamp = stamp(self.file)

    @contextmanager
    def _connected(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self._lock, blaming("catalog", duckdb.Error, msgspec.DecodeError, UnicodeError):
            self.check()
            try:
                self._connection = self._connection or _connect(self.file)
                yield self._connection
            except BaseException:
                # After a fatal error a connection is of no more use.
                self._stamp = stamp(self.file)
                self.close()
                raise
            self._stamp = stamp(self.file)

    def _replace(self, filling: str) -> None:
        draft = self.file.with_suffix(".draft")
        draft.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _unlink(draft)
        try:
            with blaming("catalog", duckdb.Error), _connect(draft) as connection:
                connection.execute(f"{_TABLES}{filling} CHECKPOINT base")
            _log_of(self.file).unlink(missing_ok=True)
            _drop_spill(self.file)
            draft.replace(self.file)
        finally:
            _unlink(draft)
        self._stamp = stamp(self.file)


def _connect(file: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config=_CONFIG | {"temp_directory": f"{file}.tmp"})
    options = f"TYPE duckdb, ROW_GROUP_SIZE {_ROW_GROUP}"
    return connection.execute(f"ATTACH {_quoted(file)} AS base ({options}); USE base")


def _quoted(file: Path) -> str:
    return "'" + str(file).replace("'", "''") + "'"


def _log_of(file: Path) -> Path:
    return file.with_name(file.name + ".wal")


def _unlink(file: Path) -> None:
    _log_of(file).unlink(missing_ok=True)
    file.unlink(missing_ok=True)
    _drop_spill(file)


def _drop_spill(file: Path) -> None:
    """DuckDB leaves what it spilled to the disk behind when it is killed."""
    with suppress(FileNotFoundError):
        shutil.rmtree(f"{file}.tmp")
