"""From the scored passages of all bases to the few that are shown."""

from collections import Counter
from collections.abc import Iterable, Sequence

import msgspec

from rawikid.bases.layout import WIKI
from rawikid.projection.records import ChunkRow

SCORE_DIGITS = 4
# One long file must not hide the others. It gets more places only where none else wants them.
_PLACES_PER_FILE = 2
# An article repeats its sources in fewer words, which flatters its score. Where a source comes
# this near, the source goes first.
_NEAR_SHARE = 0.75


class Scored(msgspec.Struct, frozen=True):
    """The candidate `number` of the base `base`. `strength` is its score as log odds.

    `is_named` marks the opening of an article whose name the query is. `shifts` has what each
    step after the first scoring added to the odds.
    """

    base: int
    number: int
    row: ChunkRow
    score: float
    strength: float
    cites: tuple[str, ...] = ()
    is_named: bool = False
    shifts: dict[str, float] = {}

    def moved(self, step: str, strength: float) -> "Scored":
        shifts = self.shifts | {step: strength - self.strength}
        return msgspec.structs.replace(self, strength=strength, shifts=shifts)

    @property
    def key(self) -> tuple[int, int]:
        return self.base, self.number

    @property
    def file(self) -> tuple[int, str]:
        return self.base, self.row.path

    @property
    def is_article(self) -> bool:
        return self.row.path.startswith(WIKI)


def ranked(scored: Iterable[Scored]) -> list[Scored]:
    return sorted(
        scored,
        key=lambda s: (-s.score, s.is_article and bool(s.score), -s.strength, s.file, s.row.start),
    )


def select(scored: Sequence[Scored], top_k: int) -> list[Scored]:
    """The best `top_k`, of which no article takes the place of a source that it cites."""
    order = _spread(ranked(_behind_sources(scored)))
    deserving = [each for each in order if not each.is_article][:top_k]
    first_places = {each.file: each for each in reversed(deserving)}
    chosen: dict[tuple[int, int], Scored] = {}
    for each in order:
        cited = [first_places.get((each.base, path)) for path in each.cites * (not each.is_named)]
        needed = {s.key: s for s in (each, *cited) if s}
        if len(chosen.keys() | needed.keys()) <= top_k:
            chosen |= needed
        elif not each.is_article:
            break
    return ranked(chosen.values())


def _behind_sources(scored: Sequence[Scored]) -> list[Scored]:
    best = {each.file: each.score for each in sorted(scored, key=lambda each: each.score)}
    held = []
    for each in scored:
        source = max((best.get((each.base, path), 0) for path in each.cites), default=0)
        is_near = _NEAR_SHARE * each.score <= source < each.score and not each.is_named
        held.append(msgspec.structs.replace(each, score=source) if is_near else each)
    return held


def _spread(order: list[Scored]) -> list[Scored]:
    places: Counter[tuple[int, str]] = Counter()
    first: list[Scored] = []
    later: list[Scored] = []
    for each in order:
        places[each.file] += 1
        (first if places[each.file] <= _PLACES_PER_FILE else later).append(each)
    return first + later
