"""The plan of one base, kept up as its sources come and go."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
import numpy as np

from rawikid.sources.document import Source
from rawikid.wiki.plan.corpus import Corpus, Uses
from rawikid.wiki.plan.joining import Joiner
from rawikid.wiki.plan.model import Model, fitted
from rawikid.wiki.plan.reading import read
from rawikid.wiki.plan.scoring import Name, Scorer
from rawikid.wiki.plan.store import PlanStore
from rawikid.wiki.plan.subject import Plan, PlanDecisions, Subject
from rawikid.wiki.plan.synonyms import Stated
from rawikid.wiki.plan.titles import SourceTitle, titled_subjects
from rawikid.wiki.plan.words import hash_of, key_of, name_words, spelling

# The probability above which a name is a subject.
CUT = 0.65
# A score leans a little on the whole base, so all are made again when this share has changed.
_DRIFT = 0.1


class _Scores(msgspec.Struct):
    model: int = 0
    changed: int = 0  # words, since all were scored
    names: dict[int, Name] = {}


class _LoadedPlan(msgspec.Struct, frozen=True):
    numbers: list[int]
    paths: list[str]
    corpus: Corpus


class Planner:
    """It keeps what it needs in `folder`, and after a question the words in memory until closed."""

    def __init__(self, folder: Path, model: Model | None = None) -> None:
        self._store, self._model = PlanStore(folder), model
        self._loaded: _LoadedPlan | None = None

    def put(self, source: Source, version: str) -> None:
        reading = read(source)
        title, stated = map(msgspec.msgpack.encode, (reading.title, reading.stated))
        written = zlib.compress(reading.written.encode(errors="replace"), 1)
        with self._store.transaction() as database:
            self._note_change(database, source.path)
            database.execute(
                "REPLACE INTO sources SELECT (SELECT number FROM sources WHERE path = :path),"
                " :path, :version, :title, :stated, :tokens, :written",
                {"path": source.path, "version": version, "title": title, "stated": stated}
                | {"tokens": reading.tokens, "written": written},
            )
            self._note_change(database, source.path)

    def drop(self, path: str) -> None:
        with self._store.transaction() as database:
            self._note_change(database, path)
            database.execute("DELETE FROM sources WHERE path = ?", (path,))

    def versions(self) -> dict[str, str]:
        with self._store.transaction() as database:
            return dict(database.execute("SELECT path, version FROM sources"))

    def close(self) -> None:
        self._loaded = None
        self._store.close()

    def plan(self, decided: PlanDecisions, established: Collection[str] = ()) -> Plan:
        """`established` are the titles that have articles. They keep them, and are slow to go."""
        return self._joiner(decided, established).plan(CUT)

    def candidates(self, limit: int) -> list[Subject]:
        """The likeliest subjects, down to low probabilities."""
        subjects = self._joiner(PlanDecisions(), ()).plan(0).subjects
        return sorted(subjects, key=lambda one: -one.probability)[:limit]

    def subject(self, name: str) -> Subject | None:
        """The subject of a name that someone asks for, whatever its score, if a source has it."""
        subjects = self._joiner(PlanDecisions(), [name], asked=name).plan(-1).subjects
        return next((one for one in subjects if key_of(one.title) == key_of(name)), None)

    def sources_with(self, names: Iterable[str]) -> dict[str, int]:
        """How often each source uses any of the names, in its text or title or as a speaker."""
        with self._store.transaction() as database:
            loaded = self._load(database)
        uses = Uses.joined([loaded.corpus.uses_of(name) for name in names])
        uses = uses[np.lexsort((-uses.ends, uses.starts))]
        apart = uses.starts >= np.maximum.accumulate(np.append(0, uses.ends))[:-1]
        counts = Counter(loaded.corpus.source_at(uses.starts[apart]).tolist())
        return {loaded.paths[at]: count for at, count in counts.items()}

    def _note_change(self, database: sqlite3.Connection, path: str) -> None:
        self._loaded = None
        database.execute(
            "INSERT INTO changes SELECT tokens FROM sources, scores WHERE path = ?", (path,)
        )

    def _load(self, database: sqlite3.Connection) -> _LoadedPlan:
        if not self._loaded:
            query = "SELECT number, path, tokens FROM sources ORDER BY path"
            rows = database.execute(query).fetchall()
            numbers, paths, tokens = ([row[at] for row in rows] for at in range(3))
            self._loaded = _LoadedPlan(numbers, paths, Corpus(tokens))
        return self._loaded

    def _joiner(
        self, decided: PlanDecisions, established: Collection[str], asked: str = ""
    ) -> Joiner:
        titles, notes, stated = {}, {}, []
        with self._store.transaction() as database:
            query = "SELECT number, path, title, stated FROM sources ORDER BY number"
            for number, path, title, pairs in database.execute(query):
                titles[path] = msgspec.msgpack.decode(title, type=SourceTitle)
                if titles[path].is_note:
                    notes[path] = number
                stated += msgspec.msgpack.decode(pairs, type=list[Stated])
            subjects = list(titled_subjects(titles, set(map(key_of, established))))
            wanted = [one.title for one in subjects] + [into for _, into in decided.same]
            names = self._names(database, wanted, asked)
        return Joiner(names, subjects, notes, stated, decided, established)

    def _names(self, database: sqlite3.Connection, wanted: list[str], asked: str) -> list[Name]:
        """The likely names and some others. Only those of changed sources are scored again."""

        def written(number: int) -> str:
            query = "SELECT written FROM sources WHERE number = ?"
            return zlib.decompress(database.execute(query, (number,)).fetchone()[0]).decode()

        loaded, model = self._load(database), self._model or fitted()
        scorer = Scorer(model, loaded.corpus, loaded.numbers, written)
        [stored] = database.execute("SELECT names FROM scores").fetchone() or [b"\x80"]
        scores = msgspec.msgpack.decode(stored, type=_Scores)
        changes = Corpus([tokens for [tokens] in database.execute("SELECT tokens FROM changes")])
        scores.changed += changes.words
        if scores.model != model.stamp or scores.changed > _DRIFT * loaded.corpus.words:
            scores = _Scores(model.stamp, 0, scorer.likely())
        elif changes.words:
            touched = changes.runs()
            for value in touched.tolist():
                scores.names.pop(value, None)
            scores.names |= scorer.likely(touched)
        scores.names |= scorer.given(one for one in wanted if _hash(one) not in scores.names)
        if (now := msgspec.msgpack.encode(scores)) != stored:
            database.execute("REPLACE INTO scores VALUES (1, ?)", (now,))
        database.execute("DELETE FROM changes")
        return list((scorer.given([asked]) | scores.names).values())


def _hash(name: str) -> int:
    return hash_of(spelling(name_words(name)))
