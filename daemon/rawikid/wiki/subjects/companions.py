"""Which subjects go together: those that stand in the same passages."""

from collections import Counter
from collections.abc import Iterable

from rawikid.wiki.subjects.store import TermStore

MOST = 5
FEWEST_SOURCES = 2
# The cosine of two subjects' sets of passages.
CLOSE = 0.08


class Companions:
    def __init__(self, store: TermStore, subjects: Iterable[tuple[str, ...]]) -> None:
        self._places = {keys: store.places(keys) for keys in subjects}
        self._subjects: dict[tuple[int, int], list[tuple[str, ...]]] = {}
        for keys, places in self._places.items():
            for place in places:
                self._subjects.setdefault(place, []).append(keys)

    def of(self, keys: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The closest first. A name that holds the other goes with it for no better reason."""
        own = self._places.get(keys, set())
        met = [(other, place[0]) for place in own for other in self._subjects[place]]
        passages, sources = Counter(one for one, _ in met), Counter(one for one, _ in set(met))
        closeness = {
            other: count / (len(own) * len(self._places[other])) ** 0.5
            for other, count in passages.items()
            if sources[other] >= FEWEST_SOURCES and other != keys
        }
        close = (other for other in closeness if closeness[other] >= CLOSE)
        return sorted(close, key=lambda other: (-closeness[other], other))[:MOST]
