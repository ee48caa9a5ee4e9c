"""The plan of one base, kept up as its sources come and go."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from rawikid.sources.document import Source
from rawikid.wiki.plan.corpus import Corpus
from rawikid.wiki.plan.homes import Home, home_subjects
from rawikid.wiki.plan.reading import SEPARATOR, read
from rawikid.wiki.plan.store import Store
from rawikid.wiki.plan.subject import Decided, Plan, Subject
from rawikid.wiki.plan.words import CAPITAL, MARK, SMALL, key_of


class Planner:
    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)
        self._loaded: tuple[list[str], Corpus] | None = None

    def put(self, source: Source, version: str) -> None:
        reading = read(source)
        home = msgspec.msgpack.encode(reading.home) if reading.home else None
        written = zlib.compress(reading.written.encode(errors="replace"), 1)
        self._loaded = None
        with self._store.transaction() as database:
            row = source.path, version, home, reading.tokens, written
            database.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", row)

    def drop(self, path: str) -> None:
        self._loaded = None
        with self._store.transaction() as database:
            database.execute("DELETE FROM sources WHERE path = ?", (path,))

    def versions(self) -> dict[str, str]:
        with self._store.transaction() as database:
            return dict(database.execute("SELECT path, version FROM sources"))

    def close(self) -> None:
        self._loaded = None
        self._store.close()

    def plan(self, decided: Decided, established: Collection[str] = ()) -> Plan:
        with self._store.transaction() as database:
            rows = database.execute("SELECT path, home FROM sources WHERE home NOT NULL")
            homes = {path: msgspec.msgpack.decode(home, type=Home) for path, home in rows}
        kept = {key_of(title): title for title in established}
        found = {
            key_of(one.title): one
            for one in self.candidates(600)
            if one.probability > (0.2 if key_of(one.title) in kept else 0.5)
        }
        found |= {key_of(one.title): one for one in home_subjects(homes, kept)}
        for name, into in sorted(decided.same):
            if (other := found.pop(key_of(name), None)) or key_of(into) in found:
                one = found.get(key_of(into), Subject(into))
                homes_ = (*one.homes, *(other.homes if other else ()))
                found[key_of(into)] = replace(one, aliases=(*one.aliases, name), homes=homes_)
        gone = set(map(key_of, decided.dismissed))
        left = [replace(v, title=kept.get(k, v.title)) for k, v in found.items() if k not in gone]
        return Plan(sorted(left, key=lambda one: -one.uses), [])

    def sources_with(self, names: Iterable[str]) -> dict[str, int]:
        """How often each source uses any of the names."""
        paths, corpus = self._corpus()
        ends = [corpus.uses_of(name).ends for name in names]
        found = corpus.source_at(np.unique(np.concatenate(ends)) - 1).tolist() if ends else []
        return {paths[number]: uses for number, uses in Counter(found).items()}

    def subject(self, name: str) -> Subject | None:
        """The subject of a name that someone asks for, if any source uses it."""
        uses = sum(self.sources_with([name.lower()]).values())
        return Subject(name, uses=uses, common=True) if uses else None

    def candidates(self, limit: int) -> list[Subject]:
        """The likeliest names, down to low probabilities."""
        paths, corpus = self._corpus()
        uses = corpus.candidates(3)
        _, firsts, which, counts = np.unique(uses.names, True, True, True)
        one, last = uses.starts[firsts], uses.ends[firsts] - 1
        after = np.bincount(which, corpus.shape[uses.ends] & (MARK | SMALL) > 0) / counts
        capital = np.bincount(which, corpus.shape[uses.starts] & CAPITAL > 0) / counts
        rarity = 45 - (corpus.zipf[one].astype(int) + corpus.zipf[last]).clip(50) / 2
        scores = np.log(counts) + rarity / 6 + 2 * after + capital + (last == one + 1) - 7.5
        found = []
        for at in np.argsort(-scores)[:limit]:
            number = corpus.source_at(one[at : at + 1])[0]
            with self._store.transaction() as database:
                query = "SELECT written FROM sources WHERE path = ?"
                [written] = database.execute(query, (paths[number],)).fetchone()
            words = zlib.decompress(written).decode().split(SEPARATOR)
            start = corpus.firsts[number]
            name = "".join(words[one[at] - start : last[at] + 1 - start]).strip(" -`")
            chance, common = float(1 / (1 + np.exp(-scores[at]))), bool(capital[at] < 0.5)
            title = name[:1].upper() + name[1:]
            found.append(Subject(title, (), "concept", chance, int(counts[at]), (), common))
        return found

    def _corpus(self) -> tuple[list[str], Corpus]:
        if not self._loaded:
            with self._store.transaction() as database:
                rows = database.execute("SELECT path, tokens FROM sources ORDER BY path").fetchall()
            self._loaded = [path for path, _ in rows], Corpus([tokens for _, tokens in rows])
        return self._loaded
