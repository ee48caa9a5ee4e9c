"""Which of the passages that mention a subject its article has, and in which order."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log2

import msgspec

from rawikid.text.terms import overlap, share, terms
from rawikid.wiki.subjects.aspects import headings_of, in_order, over_time
from rawikid.wiki.subjects.opening import defines
from rawikid.wiki.subjects.store import Evidence
from rawikid.wiki.subjects.words import wording_key

# Three sources give up to 6 claims, thirty give 13, and no number gives more than this.
MOST_CLAIMS = 16
MOST_IN_LEAD = 2
# Below this score, a passage is taken only so that the article rests on enough sources.
WORTHWHILE = 0.55
USABLE = -1.2
# What a passage loses for each that is taken from its source, or from its month.
SAME_SOURCE = 0.6
SAME_MONTH = 0.25
# Two passages repeat each other if they overlap this much, or if one holds this much of the other.
REPEAT = 0.55
HELD = 0.8
MOST_CITED = 3


class Point(msgspec.Struct, frozen=True):
    """A passage for an article, with the other sources that have the same words."""

    evidence: tuple[Evidence, ...]
    heading: str
    dated: bool


def room_for(sources: int) -> int:
    return min(MOST_CLAIMS, round(3 + 2 * log2(max(sources, 1))))


def best_of(
    evidence: Sequence[Evidence],
    said: Iterable[str],
    room: int,
    fewest_sources: int,
    least: float,
    first: Evidence | None = None,
) -> list[tuple[Evidence, ...]]:
    """The best first, after the given one. None repeats another, or what is `said` already."""
    copies: dict[str, dict[str, Evidence]] = {}
    for one in (first, *evidence) if first else evidence:
        copies.setdefault(wording_key(one.passage.text), {}).setdefault(one.source.path, one)
    waiting = [tuple(same.values())[:MOST_CITED] for same in copies.values()]
    taken = [frozenset(terms(text)) for text in said]
    chosen: list[tuple[Evidence, ...]] = []
    sources: Counter[str] = Counter()
    months: Counter[str] = Counter()

    def worth(same: tuple[Evidence, ...]) -> float:
        source = same[0].source
        crowding = SAME_MONTH * months[source.date[:7]] if source.date else 0
        return same[0].score - SAME_SOURCE * sources[source.path] - crowding

    while waiting and len(chosen) < room:
        best = max(waiting, key=lambda same: (first in same, worth(same)))
        waiting.remove(best)
        needed = len(sources) < fewest_sources and best[0].source.path not in sources
        if first not in best and worth(best) < (USABLE if needed else least):
            continue
        own = frozenset(terms(best[0].passage.text))
        if not any(overlap(own, other) >= REPEAT or share(own, other) >= HELD for other in taken):
            chosen.append(best)
            taken.append(own)
            sources.update(one.source.path for one in best)
            months[best[0].source.date[:7]] += 1
    return chosen


def arranged(
    chosen: Sequence[tuple[Evidence, ...]], keys: Collection[str], elsewhere: str, chinese: bool
) -> list[Point]:
    """The lead, a section for each aspect, and what is dated in order of time.

    With a heading `elsewhere`, the article has its own lead and aspects.
    """
    lead = [] if elsewhere else [*chosen[:1]]
    lead += [one for one in chosen[1:] if lead and defines(one[0], keys)][: MOST_IN_LEAD - 1]
    rest = [one for one in chosen if one not in lead]
    timeless = [one for one in rest if not one[0].source.date]
    dated = sorted((one for one in rest if one[0].source.date), key=_in_time)
    headings = [elsewhere] * len(timeless) if elsewhere else headings_of(timeless, chinese)
    order = in_order(headings)
    sections = sorted(zip(timeless, headings, strict=True), key=lambda one: order.index(one[1]))
    return [
        *(Point(one, "", bool(one[0].source.date) and not defines(one[0], keys)) for one in lead),
        *(Point(one, heading, False) for one, heading in sections),
        *(Point(one, over_time(chinese), True) for one in dated),
    ]


def _in_time(same: tuple[Evidence, ...]) -> tuple[str, str, int]:
    return same[0].source.date, same[0].source.path, same[0].passage.first.offset
