"""What is known of the sources' terms, on disk. It can be rebuilt from the sources at any time."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import IntEnum
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from rawikid.wiki.format.log_entry import HASH_CHARS
from rawikid.wiki.subjects.mentions import Usage, mentions_in
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.reading import Reading

# Raise this with any change to what is counted. Other versions' files are removed.
FORMAT_VERSION = 7
_FILE = f"terms-{FORMAT_VERSION}.sqlite"
# Of each source, so many key passages are kept, for the article of a series.
SUMMARY_PASSAGES = 10
_COUNTS = Usage.__struct_fields__
_SCHEMA = f"""
PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000;
PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 0;
CREATE TABLE IF NOT EXISTS sources (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, sha256 TEXT, title TEXT, home TEXT, date TEXT,
    words INTEGER, summary BLOB, usage BLOB);
CREATE INDEX IF NOT EXISTS homes ON sources (home, date, path);
CREATE INDEX IF NOT EXISTS versions ON sources (path, sha256, words);
CREATE TABLE IF NOT EXISTS passages (source, place, passage, PRIMARY KEY (source, place));
CREATE TABLE IF NOT EXISTS terms (key PRIMARY KEY, parts, {", ".join(_COUNTS)}) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS mentions (
    key, source, form, setting, score, best, lead, place,
    PRIMARY KEY (key, source)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS pairs (
    source, first, second, weight, PRIMARY KEY (source, first, second));
CREATE TABLE IF NOT EXISTS marks (kind, key, PRIMARY KEY (kind, key)) WITHOUT ROWID;
"""
_COUNT = (
    f"INSERT INTO terms VALUES (?, ?{', ?' * len(_COUNTS)}) ON CONFLICT DO UPDATE SET "
    "parts = min(parts, excluded.parts), "
    + ", ".join(f"{name} = {name} + excluded.{name}" for name in _COUNTS)
)
_UNCOUNT = f"UPDATE terms SET {', '.join(f'{one} = {one} - ?' for one in _COUNTS)} WHERE key = ?"
_ADD_SOURCE = "INSERT INTO sources VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
_encode = msgspec.msgpack.encode


class Mark(IntEnum):
    """Work that is due."""

    READ = 1  # a source that has come or changed
    ADDED = 2  # one that has come
    LOST = 3  # a phrase of a version that has gone
    WRITE = 4  # a subject
    LINK = 5  # an article
    GONE = 6  # an article that was removed, to which links may be left
    COMPARE = 7  # a source whose sentences may contradict another's


class Known(msgspec.Struct, frozen=True, gc=False):
    """A source. `home` is the key of the one thing that it is about, if there is one."""

    id: int
    path: str
    title: str
    home: str
    date: str


class Evidence(msgspec.Struct, frozen=True):
    """A passage that mentions a subject. `score` says how much it is about it."""

    source: Known
    passage: Run
    score: float


class TermStore:
    """Used by one thread at a time. Raises `sqlite3.Error` if damaged; `discard` mends that."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection: sqlite3.Connection | None = None

    @property
    def _database(self) -> sqlite3.Connection:
        if self._connection is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            for file in self._folder.glob("terms-*"):
                if not file.name.startswith(_FILE):
                    file.unlink()
            self._connection = sqlite3.connect(self._folder / _FILE, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        return self._connection

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()

    def discard(self) -> None:
        with suppress(sqlite3.Error):
            self.close()
        for file in self._folder.glob("terms-*"):
            file.unlink()

    def versions(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT path, sha256 FROM sources"))

    def size(self) -> tuple[int, int]:
        """The number of sources that have a statement, and of their words."""
        query = "SELECT count(*), total(words) FROM sources WHERE words > 0"
        sources, words = self._database.execute(query).fetchone()
        return sources, int(words)

    def put(self, reading: Reading, version: str = "") -> None:
        """Replace what is known of a source. The phrases of either version count as changed."""
        source, found = reading.source, reading.passages
        mentions = mentions_in(source.document, found, reading.title.text * reading.title.given)
        phrases = sorted(mentions.phrases.items())
        usage = _encode({key: one.usage for key, one in phrases})
        summary = _encode(reading.key_passages[:SUMMARY_PASSAGES])
        cited = sorted({place for _, one in phrases for _, place in (*one.best, one.lead)})
        version = version or source.sha256[:HASH_CHARS]
        row = (source.path, version, reading.title.text, reading.key, reading.date, mentions.words)
        with self._database as database:
            self._mark(Mark.ADDED, [] if self._remove(source.path) else [source.path])
            self._mark(Mark.READ, [source.path])
            self._mark(Mark.COMPARE, [source.path])
            id = database.execute(_ADD_SOURCE, (*row, summary, usage)).lastrowid
            database.executemany(
                "INSERT INTO passages VALUES (?, ?, ?)",
                ((id, place, _encode(found[place])) for place in cited),
            )
            database.executemany(_COUNT, ((k, m.words, *astuple(m.usage)) for k, m in phrases))
            database.executemany(
                "INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (k, id, m.form, m.setting, m.best[0][0], _encode(m.best), *m.lead)
                    for k, m in phrases
                ),
            )
            pairs = ((id, *pair, weight) for pair, weight in mentions.pairs.items())
            database.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?)", pairs)

    def put_unread(self, path: str, version: str) -> None:
        with self._database as database:
            database.execute(_ADD_SOURCE, (path, version, "", "", "", 0, _encode([]), _encode({})))

    def drop(self, path: str) -> None:
        with self._database:
            self._remove(path)

    def _remove(self, path: str) -> bool:
        database = self._database
        query = "DELETE FROM sources WHERE path = ? RETURNING id, usage"
        removed = database.execute(query, [path]).fetchall()
        for id, blob in removed:
            usage = msgspec.msgpack.decode(blob, type=dict[str, Usage])
            keys = [(key,) for key in usage]
            database.executemany(_UNCOUNT, ((*astuple(one), key) for key, one in usage.items()))
            database.executemany("DELETE FROM terms WHERE key = ? AND sources = 0", keys)
            database.executemany(f"DELETE FROM mentions WHERE key = ? AND source = {id}", keys)
            database.execute("DELETE FROM passages WHERE source = ?", [id])
            database.execute("DELETE FROM pairs WHERE source = ?", [id])
            self._mark(Mark.LOST, usage)
        return bool(removed)

    def keys_in(self, paths: Iterable[str]) -> Iterator[str]:
        """Those of these sources' phrases and titles."""
        for path in paths:
            query = "SELECT home, usage FROM sources WHERE path = ?"
            for home, blob in self._database.execute(query, [path]).fetchall():
                yield from (home, *msgspec.msgpack.decode(blob))

    def terms(self, fewest_sources: int) -> Iterator[tuple[str, str, Usage]]:
        """The key, the words and the usage of each phrase that so many sources have."""
        rows = self._database.execute("SELECT * FROM terms WHERE sources >= ?", [fewest_sources])
        return ((key, words, Usage(*counts)) for key, words, *counts in rows)

    def term(self, key: str) -> tuple[str, Usage] | None:
        row = self._database.execute("SELECT * FROM terms WHERE key = ?", [key]).fetchone()
        return (row[1], Usage(*row[2:])) if row else None

    def forms(self, key: str) -> Counter[str]:
        """How many sources spell a phrase in each way."""
        query = "SELECT form, count(*) FROM mentions WHERE key = ? GROUP BY form ORDER BY form"
        return Counter(dict(self._database.execute(query, [key])))

    def telling(self, key: str) -> tuple[int, float, float]:
        """Among how many different words the sources first use a phrase, and the scores of the
        passage that says most about it and of its best lead."""
        query = "SELECT count(DISTINCT setting), max(score), max(lead) FROM mentions WHERE key = ?"
        settings, best, lead = self._database.execute(query, [key]).fetchone()
        return settings, best, lead

    def homes(self) -> int:
        """The number of things that have a source of their own. A dated one tells of events."""
        query = "SELECT count(DISTINCT home) FROM sources WHERE home != '' AND date = ''"
        return int(self._database.execute(query).fetchone()[0])

    def pairs(self) -> list[tuple[str, str, int]]:
        """Two names for one thing, and the number of sources that give them."""
        query = "SELECT first, second, sum(weight) FROM pairs GROUP BY 1, 2 ORDER BY 1, 2"
        return self._database.execute(query).fetchall()

    def homes_of(self, paths: Iterable[str]) -> set[str]:
        query = "SELECT home FROM sources WHERE path = ? AND home != ''"
        return {key for path in paths for (key,) in self._database.execute(query, [path])}

    def homed(self, keys: Iterable[str]) -> set[str]:
        """The sources that have one of these for a title."""
        query = "SELECT path FROM sources WHERE home = ?"
        return {path for key in keys for (path,) in self._database.execute(query, [key])}

    def latest(self, home: str, most: int) -> list[Known]:
        query = (
            "SELECT id, path, title, home, date FROM sources WHERE home = ? "
            "ORDER BY date DESC, path DESC LIMIT ?"
        )
        return [Known(*row) for row in self._database.execute(query, [home, most])]

    def summary(self, source: Known) -> list[Run]:
        query = "SELECT summary FROM sources WHERE id = ?"
        (blob,) = self._database.execute(query, [source.id]).fetchone()
        return msgspec.msgpack.decode(blob, type=list[Run])

    def places(self, keys: Iterable[str]) -> set[tuple[int, int]]:
        """The best passages for these phrases, each as its source's id and its place."""
        query = "SELECT source, best FROM mentions WHERE key = ?"
        rows = (row for key in keys for row in self._database.execute(query, [key]))
        return {(id, place) for id, best in rows for _, place in msgspec.msgpack.decode(best)}

    def mentioning(self, keys: Iterable[str]) -> set[str]:
        query = "SELECT path FROM mentions JOIN sources ON id = source WHERE key = ?"
        return {path for key in keys for (path,) in self._database.execute(query, [key])}

    def evidence(self, keys: Iterable[str], most_sources: int) -> list[Evidence]:
        """The best passages of the sources that say most about any of these phrases."""
        query = (
            "SELECT id, path, title, home, date, best FROM mentions JOIN sources ON id = source "
            "WHERE key = ? ORDER BY score DESC, path LIMIT ?"
        )
        scores: dict[tuple[Known, int], float] = {}
        for key in keys:
            for *source, best in self._database.execute(query, [key, most_sources]).fetchall():
                for score, place in msgspec.msgpack.decode(best):
                    at = Known(*source), place
                    scores[at] = max(score, scores.get(at, score))
        ranked = sorted(scores, key=lambda at: (-scores[at], at[0].path, at[1]))
        return [Evidence(at[0], self.passage(*at), scores[at]) for at in ranked]

    def leads(self, keys: Iterable[str], most: int) -> list[Evidence]:
        """For each of these phrases, the passages that would best open its article."""
        query = (
            "SELECT id, path, title, home, date, place, lead FROM mentions JOIN sources "
            "ON id = source WHERE key = ? ORDER BY lead DESC, date, path LIMIT ?"
        )
        rows = [row for key in keys for row in self._database.execute(query, [key, most])]
        found = ((Known(*source), place, lead) for *source, place, lead in rows)
        return [Evidence(one, self.passage(one, place), lead) for one, place, lead in found]

    def known(self, path: str) -> Known | None:
        query = "SELECT id, path, title, home, date FROM sources WHERE path = ?"
        return next((Known(*row) for row in self._database.execute(query, [path])), None)

    def sharing(self, source: Known, most_sources: int) -> Counter[tuple[int, Known, int]]:
        """Its passages, each with one of another source, by the rare phrases that both have."""
        query = (
            "SELECT terms.key, best, sources.id, sources.path, title, home, date FROM json_each(?) "
            "CROSS JOIN terms ON terms.key = value CROSS JOIN mentions ON mentions.key = value "
            "CROSS JOIN sources ON sources.id = source WHERE terms.sources BETWEEN 2 AND ?"
        )
        keys = msgspec.json.encode(sorted(set(self.keys_in([source.path])))).decode()
        places: dict[str, dict[Known, list[int]]] = {}
        for key, best, *other in self._database.execute(query, [keys, most_sources]):
            found = [place for _, place in msgspec.msgpack.decode(best)]
            places.setdefault(key, {})[Known(*other)] = found
        shared = Counter[tuple[int, Known, int]]()
        for found_in in places.values():
            for own in found_in.pop(source, ()):
                for other, theirs in found_in.items():
                    shared.update(
                        {(own, other, one): most_sources // len(found_in) for one in theirs}
                    )
        return shared

    def passage(self, source: Known, place: int) -> Run:
        query = "SELECT passage FROM passages WHERE source = ? AND place = ?"
        (blob,) = self._database.execute(query, [source.id, place]).fetchone()
        return msgspec.msgpack.decode(blob, type=Run)

    def has_marks(self) -> bool:
        return self._database.execute("SELECT 1 FROM marks LIMIT 1").fetchone() is not None

    def marked(self, kind: Mark) -> list[str]:
        rows = self._database.execute("SELECT key FROM marks WHERE kind = ? ORDER BY key", [kind])
        return [key for (key,) in rows]

    def mark(self, kind: Mark, keys: Iterable[str]) -> None:
        with self._database:
            self._mark(kind, list(keys))

    def unmark(self, kind: Mark, keys: Iterable[str]) -> None:
        with self._database as database:
            rows = ((kind, key) for key in keys)
            database.executemany("DELETE FROM marks WHERE kind = ? AND key = ?", rows)

    def _mark(self, kind: Mark, keys: Iterable[str]) -> None:
        self._database.executemany("REPLACE INTO marks VALUES (?, ?)", ((kind, k) for k in keys))
