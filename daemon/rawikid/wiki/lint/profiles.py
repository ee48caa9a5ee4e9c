"""Finding the articles that share most words with another, in time that has a bound."""

import heapq
from collections import Counter
from collections.abc import Iterable
from math import fsum, hypot, log
from sys import intern

from rawikid.text.terms import terms

# Each term of a text, with how often it occurs.
Profile = dict[str, int]

MOST_TERMS = 240
# A term that more articles hold than this finds none of them. It still counts in their score.
COMMON = 60
SHORTLIST = 24
# A new wiki is too small to show which words are common, so it counts as this much larger.
UNSEEN_ARTICLES = 20


def profile_of(text: str) -> Profile:
    return dict(Counter(terms(text)).most_common(MOST_TERMS))


class Profiles:
    """An inverted index of articles, by their terms and their titles."""

    def __init__(self) -> None:
        self._profiles: dict[str, tuple[tuple[str, ...], bytes]] = {}
        self._names: dict[str, tuple[str, ...]] = {}
        self._holders: dict[str, list[str]] = {}

    def put(self, path: str, names: Iterable[str], profile: Profile) -> None:
        self.drop(path)
        counts = bytes(min(count, 255) for count in profile.values())
        self._profiles[path] = tuple(map(intern, profile)), counts
        self._names[path] = tuple({_name_key(name) for name in names})
        for key in (*self._profiles[path][0], *self._names[path]):
            self._holders.setdefault(key, []).append(path)

    def drop(self, path: str) -> None:
        if path in self._profiles:
            for key in (*self._profiles.pop(path)[0], *self._names.pop(path)):
                self._holders[key].remove(path)
                if not self._holders[key]:
                    del self._holders[key]

    def titled(self, title: str) -> list[str]:
        return sorted(self._holders.get(_name_key(title), ()))

    def terms_of(self, path: str) -> frozenset[str]:
        return frozenset(self._profiles[path][0])

    def rarity(self, term: str) -> float:
        holders = len(self._holders.get(term, ()))
        return log((len(self._profiles) + UNSEEN_ARTICLES) / max(holders, 1))

    def nearest(self, profile: Profile) -> list[str]:
        """The articles that share most of its rare terms."""
        wanted = self._weighted(profile.items())
        rough: dict[str, float] = {}
        for term, weight in wanted.items():
            if 0 < len(holders := self._holders.get(term, ())) <= COMMON:
                gain = weight * self.rarity(term)
                for path in holders:
                    rough[path] = rough.get(path, 0) + gain
        return heapq.nlargest(SHORTLIST, rough, key=lambda path: (rough[path], path))

    def weights_of(self, path: str) -> dict[str, float]:
        return self._weighted(zip(*self._profiles[path], strict=True))

    def _weighted(self, counts: Iterable[tuple[str, int]]) -> dict[str, float]:
        every, holders = log(len(self._profiles) + UNSEEN_ARTICLES), self._holders
        weights = {
            term: (1 + log(count)) * (every - log(len(holders.get(term, ())) or 1))
            for term, count in counts
        }
        norm = hypot(*weights.values()) or 1
        return {term: weight / norm for term, weight in weights.items()}


def cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return fsum(one[term] * other[term] for term in one.keys() & other.keys())


def _name_key(title: str) -> str:
    # No term starts with a space, so titles can share the index with them.
    return f" {' '.join(terms(title))}"
