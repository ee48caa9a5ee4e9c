"""The articles of a wiki, found by path, name and source without reading them."""

import itertools
from collections import Counter
from collections.abc import Iterable

import msgspec

from rawikid.text.plain import folded
from rawikid.wiki.article import places
from rawikid.wiki.store.listing import ArticleListing

# Shared, so that a revision of one catalog is never mistaken for one of its successor.
_revisions = itertools.count(1)


class Advice(msgspec.Struct, frozen=True):
    """From the plan: articles of an earlier release that it lacks, and pairs that may be one.

    `due` are the keys of subjects with evidence that their articles' authors have not seen.
    """

    unplanned: list[str] = []
    maybe_same: list[tuple[str, str]] = []
    due: list[str] = []


class ArticleCatalog:
    """The listings of all articles, indexed by name, source and link.

    `moves` are people's moves whose links are still to be followed; `forwards` are all.
    """

    def __init__(self) -> None:
        self.entries: dict[str, ArticleListing] = {}
        self.attachments: set[str] = set()
        self.moves: dict[str, str] = {}
        self.forwards: dict[str, str] = {}
        self.deleted: set[str] = set()
        self.topics: Counter[str] = Counter()
        self.traits: Counter[tuple[str, str]] = Counter()
        self.by_others = 0
        self.revision = 0
        self._changed: dict[str, int] = {}
        self._by_name: dict[str, tuple[str, ...]] = {}
        self._by_source: dict[str, tuple[str, ...]] = {}
        self._by_link: dict[str, tuple[str, ...]] = {}

    def put(self, entry: ArticleListing) -> None:
        if self.entries.get(entry.path) != entry:
            self.drop(entry.path)
            self.entries[entry.path] = entry
            self._count(entry, 1)

    def drop(self, path: str) -> None:
        if entry := self.entries.pop(path, None):
            self._count(entry, -1)

    def named(self, name: str) -> list[ArticleListing]:
        """The articles with this file name, title or alias."""
        return [self.entries[path] for path in sorted(self._by_name.get(folded(name), ()))]

    def citing(self, source: str) -> list[str]:
        return sorted(self._by_source.get(source, ()))

    def mentioning(self, path: str) -> list[ArticleListing]:
        """The articles that cite or link to a file, and those with a wikilink that may mean it."""
        entry = self.entries.get(path)
        names = map(_wikilink_key, (path, *((entry.title, *entry.aliases) if entry else ())))
        linking = (one for key in (path, *names) for one in self._by_link.get(key, ()))
        return [self.entries[one] for one in sorted({*linking, *self.citing(path)} - {path})]

    def followed(self, path: str) -> str | None:
        """Where an article is now, after any moves."""
        return last if (last := self.last_path(path)) in self.entries else None

    def last_path(self, path: str) -> str:
        """Where an article is now, or was when it went."""
        for _ in self.forwards:
            if path in self.entries or path not in self.forwards:
                break
            path = self.forwards[path]
        return path

    def changed_since(self, revision: int) -> list[str]:
        newest_first = reversed(self._changed)
        return list(itertools.takewhile(lambda p: self._changed[p] > revision, newest_first))[::-1]

    def _count(self, entry: ArticleListing, step: int) -> None:
        names = {folded(name) for name in (places.stem_of(entry.path), entry.title, *entry.aliases)}
        _index(self._by_name, names, entry.path, step)
        _index(self._by_source, entry.sources, entry.path, step)
        _index(self._by_link, {*entry.links, *map(_wikilink_key, entry.names)}, entry.path, step)
        self.topics[entry.topic] += step
        self.by_others += step * (not entry.own)
        for trait in entry.traits:
            self.traits[trait] += step
        self._changed.pop(entry.path, None)
        self._changed[entry.path] = self.revision = next(_revisions)


def _wikilink_key(name: str) -> str:
    return f"[[{folded(places.name_of(name)).removesuffix('.md')}"


def _index(index: dict[str, tuple[str, ...]], keys: Iterable[str], path: str, step: int) -> None:
    # Tuples, since nearly every key has one article and a set takes four times the memory.
    for key in keys:
        paths = index.pop(key, ())
        paths = (*paths, path) if step > 0 else tuple(one for one in paths if one != path)
        if paths:
            index[key] = paths
