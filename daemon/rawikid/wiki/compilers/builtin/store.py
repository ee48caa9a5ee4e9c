"""What the compiler knows of its sources and subjects, and what is due. It may be deleted."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Literal

import msgspec

from rawikid.wiki.compilers.builtin.evidence import SubjectEvidence
from rawikid.wiki.store.cache import Database

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS sources (path TEXT PRIMARY KEY, version TEXT, title TEXT, fed BLOB);
CREATE TABLE IF NOT EXISTS pools (key TEXT PRIMARY KEY, names TEXT, pool BLOB);
CREATE TABLE IF NOT EXISTS marks (mark TEXT, name TEXT, PRIMARY KEY (mark, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS worded (key TEXT PRIMARY KEY, evidence TEXT);
CREATE TABLE IF NOT EXISTS sentences (id INTEGER PRIMARY KEY, path TEXT, start INT, terms BLOB);
CREATE INDEX IF NOT EXISTS by_path ON sentences (path);
CREATE TABLE IF NOT EXISTS postings (term INT, id INT, PRIMARY KEY (term, id)) WITHOUT ROWID;
"""

Mark = Literal[
    "write",  # subjects
    "word",  # subjects, by a model or an assistant
    "due",  # those of them whose articles are in such an author's words
    "ask",  # the plan may have candidates that no such author has seen
    "language",  # the one in which the model has written
    "link",  # articles
    "gone",  # articles whose links are still to go
    "unread",  # sources that could not be read
    "compare",  # sources, by what is exact
    "check",  # sources, by the checker
    "retire",  # the articles are to be held against a new plan
    "decided",  # the decisions that the plan has followed
    "unplanned",  # these two are advice for lint
    "maybe same",
]


class Known(msgspec.Struct, frozen=True):
    """A source whose evidence is in the pools of the subjects that it has `fed`."""

    version: str
    title: str
    fed: frozenset[str]


class EvidenceStore:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder, "evidence", FORMAT_VERSION, _SCHEMA)
        self._run = self.database.run

    def versions(self) -> dict[str, str]:
        return dict(self._run("SELECT path, version FROM sources"))

    def titles(self) -> list[str]:
        return [title for (title,) in self._run("SELECT title FROM sources")]

    def known(self, path: str) -> Known | None:
        rows = self._run("SELECT version, title, fed FROM sources WHERE path = ?", path)
        return next((Known(a, b, frozenset(msgspec.msgpack.decode(c))) for a, b, c in rows), None)

    def names(self) -> dict[str, str]:
        """For each subject's key, what its pool was gathered under."""
        return dict(self._run("SELECT key, names FROM pools"))

    def pool(self, key: str) -> SubjectEvidence:
        rows = self._run("SELECT pool FROM pools WHERE key = ?", key)
        return (
            msgspec.msgpack.decode(rows[0][0], type=SubjectEvidence) if rows else SubjectEvidence()
        )

    def put(
        self,
        sources: Mapping[str, Known | None],
        pools: Mapping[str, tuple[str, SubjectEvidence] | None],
        due: Collection[str],
    ) -> None:
        """All at once. None drops a source or a pool."""
        with self.database.transaction():
            for path, one in sources.items():
                self._run("DELETE FROM sources WHERE path = ?", path)
                if one:
                    row = path, one.version, one.title, msgspec.msgpack.encode(one.fed)
                    self._run("INSERT INTO sources VALUES (?, ?, ?, ?)", *row)
            for key, named in pools.items():
                self._run("DELETE FROM pools WHERE key = ?", key)
                if named:
                    pool = msgspec.msgpack.encode(named[1])
                    self._run("INSERT INTO pools VALUES (?, ?, ?)", key, named[0], pool)
            self.mark("write", due)

    def worded(self, key: str) -> str | None:
        """The stamp of the evidence that a subject's author last had."""
        return dict(self._run("SELECT * FROM worded WHERE key = ?", key)).get(key)

    def note_worded(self, key: str, evidence: str) -> None:
        self._run("REPLACE INTO worded VALUES (?, ?)", key, evidence)
        self.unmark("word", [key])
        self.unmark("due", [key])

    def word_again(self, keys: Collection[str]) -> None:
        self.database.run_many("REPLACE INTO worded VALUES (?, '')", ((key,) for key in keys))
        self.mark("word", keys)

    def marked(self, mark: Mark) -> list[str]:
        return [name for (name,) in self._run("SELECT name FROM marks WHERE mark = ?", mark)]

    def mark(self, mark: Mark, names: Iterable[str]) -> None:
        self.database.run_many("REPLACE INTO marks VALUES (?, ?)", ((mark, one) for one in names))

    def unmark(self, mark: Mark, names: Iterable[str]) -> None:
        rows = ((mark, one) for one in names)
        self.database.run_many("DELETE FROM marks WHERE mark = ? AND name = ?", rows)

    def mark_only(self, mark: Mark, names: Iterable[str]) -> None:
        self.unmark(mark, self.marked(mark))
        self.mark(mark, names)
