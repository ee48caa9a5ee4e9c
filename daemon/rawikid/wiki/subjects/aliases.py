"""Which phrases name one and the same subject."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from heapq import nlargest

from rawikid.text import lexicon
from rawikid.text.terms import stem
from rawikid.text.wording import is_unspaced
from rawikid.wiki.subjects.ordinary import RARE, frequency
from rawikid.wiki.subjects.ranking import Term
from rawikid.wiki.subjects.signs import abbreviates
from rawikid.wiki.subjects.words import name_key

MOST_NAMES = 8
# A phrase that stands inside one longer name in this share of its uses is a piece of that name.
PIECE = 0.6
# A name is short for a longer one if that is in this share of the sources that have it.
SHORT_FOR = 0.5
# A long source has every phrase, so one of ordinary words needs this share of the uses too.
SHORT_IN_USES = 0.3
# A word labels a name if it goes with it in this share of the name's sources.
LABELLED = 0.25
# A word that is commoner than this adds little to a name.
USUAL = 2e-5
# "Net2" is a version of "Net", unless there are more such names than this: they are a catalogue.
VERSIONS = 4

_KINDS = lexicon.words("kinds")
_OPPOSING = lexicon.words("opposing")
_NUMBERED = re.compile(r"(\D{3,}?)v?(\d+)")


class Aliases:
    """`pieces` are phrases that have no article, as they only stand in or beside another name.

    Those that are `narrower` than a name are told of in its article, and are no aliases of it.
    """

    def __init__(
        self,
        terms: Mapping[str, Term],
        scores: Mapping[str, float],
        pairs: list[tuple[str, str, int]],
        look_up: Callable[[str], Term | None],
    ) -> None:
        self._terms, self._scores, self._look_up = terms, scores, look_up
        self._groups: dict[str, list[str]] = {}
        self.spelled: dict[str, str] = {}
        self.pieces: set[str] = set()
        self.narrower: dict[str, list[str]] = {}
        for one, other in (
            *self._paired(pairs),
            *self._shortened(),
            *self._varied(),
            *self._personal(),
        ):
            self._join(one, other)
        self.pieces -= self._groups.keys()

    def keys_with(self, key: str) -> tuple[str, ...]:
        return tuple(sorted(self._groups.get(key, [key])))

    def unite(self, names: Mapping[str, str]) -> None:
        """Make one subject of some names by their keys, however many it has by then."""
        group = sorted({one for key in names for one in self.keys_with(key)})
        self._groups.update(dict.fromkeys(group, group))
        self.spelled.update(names)
        self.pieces.difference_update(group)

    def _join(self, one: str, other: str) -> None:
        first, second = (self._groups.get(key, [key]) for key in (one, other))
        if first[0] != second[0] and len(first) + len(second) <= MOST_NAMES:
            group = first + second
            self._groups.update(dict.fromkeys(group, group))

    def _paired(self, pairs: list[tuple[str, str, int]]) -> Iterator[tuple[str, str]]:
        """Each name in brackets goes with the longest that sources often put before it."""
        readings: dict[str, Counter[str]] = {}
        for first, second, count in pairs:
            keys = name_key(first), name_key(second)
            self.spelled.update(zip(keys, (first, second), strict=True))
            readings.setdefault(keys[1], Counter())[keys[0]] += count
        for second, firsts in sorted(readings.items(), key=lambda one: -one[1].total()):
            for first in (*self._readings(firsts), *self._beside_translation(second, firsts)):
                if first != second and self._agree(first, second, firsts[first]):
                    yield first, second
                    # An identifier is also shortened behind its prefix.
                    prefix, mark, _ = self.spelled[first].partition("_")
                    if mark and (short := name_key(prefix) + second) in self._terms:
                        yield first, short

    def _readings(self, firsts: Counter[str]) -> Iterator[str]:
        """Translators differ, so each Chinese name that is no part of another may be right."""
        while firsts:
            usual = [key for key in firsts if 2 * firsts[key] >= max(firsts.values())]
            yield (best := max(usual, key=lambda key: (self._is_whole(key), len(key), key)))
            others = (key for key in firsts if is_unspaced(best) and is_unspaced(key))
            apart = (key for key in others if not key.endswith(best) and not best.endswith(key))
            firsts = Counter({key: firsts[key] for key in apart if key in self._scores})

    def _beside_translation(self, second: str, firsts: Counter[str]) -> Iterator[str]:
        """An acronym has its long form, however often it follows a Chinese name instead."""
        if is_unspaced(next(self._readings(firsts))):
            keys = (key for key in sorted(firsts) if self._abbreviate(key, second))
            yield from nlargest(1, keys, key=firsts.__getitem__)

    def _abbreviate(self, first: str, second: str) -> bool:
        one, other = self.spelled[first], self.spelled[second]
        return abbreviates(one, other) or abbreviates(other, one)

    def _is_whole(self, key: str) -> bool:
        term = self._terms.get(key)
        return term is not None and 2 * term.usage.beginning > term.usage.uses

    def _agree(self, first: str, second: str, count: int) -> bool:
        """Brackets also hold examples. A name that is common without the other needs more proof."""
        one, other = self.spelled[first], self.spelled[second]
        if self._abbreviate(first, second):
            return True
        fewer, more = sorted(
            t.usage.sources if (t := self._look_up(k)) else 0 for k in (first, second)
        )
        is_gloss = other.islower() and first in self._scores and is_unspaced(one)
        if is_gloss and " " in other and len(one) >= 2 * len(other.split()):
            return True
        return 4 * count >= fewer and 15 * count >= more

    def _shortened(self) -> Iterator[tuple[str, str]]:
        """ "Earl Grey" and "Earl Grey tea"."""
        for key in sorted(self._scores):
            term = self._terms[key]
            for words in (term.words[1:], term.words[:-1]):
                if part := self._terms.get("".join(words)):
                    yield from self._compared(term, part, is_end=words == term.words[1:])

    def _compared(self, whole: Term, part: Term, is_end: bool) -> Iterator[tuple[str, str]]:
        telling = _is_telling(part)
        apart = part.usage.alone >= max(3, 0.1 * part.usage.uses) and part.key in self._scores
        if _is_person(whole):
            self.pieces.update([part.key] if part.usage.sources < 2 * whole.usage.sources else [])
        elif self._is_labelled(whole, part, is_end) and apart:
            self.pieces.add(whole.key)
        elif whole.usage.uses >= PIECE * part.usage.uses and not (apart and telling):
            self.pieces.add(part.key)
        elif apart and whole.usage.sources >= SHORT_FOR * part.usage.sources:
            if whole.usage.uses > part.usage.uses:
                return  # "webmail" is mostly one word, so "mail" is something else
            if _is_short_for(whole, part, is_end):
                yield whole.key, part.key
            elif telling:
                self.pieces.add(whole.key)
                self.narrower.setdefault(part.key, []).append(whole.key)
        elif apart and telling and self._is_case(whole, part, is_end):
            self.pieces.add(whole.key)

    def _is_labelled(self, whole: Term, part: Term, is_end: bool) -> bool:
        """A proper name with the word for its kind: "engineer Okafor", "the Leafline scale"."""
        often = whole.usage.sources >= LABELLED * part.usage.sources
        return (
            part.is_proper
            and not whole.is_proper
            and (often or (is_end and not whole.usage.marked))
        )

    def _is_case(self, whole: Term, part: Term, is_end: bool) -> bool:
        """A name with a common word beside it, which no source treats as a name of its own."""
        added = whole.words[0 if is_end else -1]
        own = whole.usage.marked >= max(2, whole.usage.sources / 5)
        stronger = self._scores[part.key] > self._scores[whole.key]
        usual = frequency(added) > USUAL
        return stronger and not own and usual and (not is_end or part.is_proper)

    def _personal(self) -> Iterator[tuple[str, str]]:
        """ "Sam Okafor" is "Samuel Okafor", and "Okafor" is too unless another has that name."""
        families: dict[str, dict[str, str]] = {}
        for term in filter(_is_person, map(self._terms.__getitem__, sorted(self._scores))):
            if term.key not in self.pieces:
                family = families.setdefault(term.words[-1], {})
                yield family.setdefault(term.words[0][:3], term.key), term.key
        for surname, family in families.items():
            if len(family) > 1:
                self.pieces.add(surname)
            elif (bare := self._terms.get(surname)) and bare.is_proper and bare.usage.acting:
                yield from ((key, surname) for key in family.values())

    def _varied(self) -> Iterator[tuple[str, str]]:
        """ "Roasting" and "roast", "Net2" and "Net"."""
        stems: dict[tuple[str, ...], str] = {}
        numbered: dict[str, list[str]] = {}
        for key in sorted(self._scores.keys() - self.pieces):
            term = self._terms[key]
            if found := _NUMBERED.fullmatch(key):
                numbered.setdefault(found[1], []).append(key)
            elif not term.is_proper:
                first = stems.setdefault(tuple(map(stem, term.words)), key)
                if first.endswith("ing") != key.endswith("ing"):
                    yield first, key
        for name, keys in numbered.items():
            if name in self._scores and len(keys) <= VERSIONS:
                yield from ((name, key) for key in keys if not key[-2].isdigit())


def _is_short_for(whole: Term, part: Term, is_end: bool) -> bool:
    if is_end and whole.words[0] in _OPPOSING:
        return False
    share = whole.usage.uses / part.usage.uses
    if is_unspaced(part.key):
        # The last word says what a thing is: 承包人 is no 承包.
        return share >= (SHORT_IN_USES if is_end or whole.words[-1] in _KINDS else SHORT_FOR)
    return _is_telling(part) or share >= SHORT_IN_USES


def _is_telling(term: Term) -> bool:
    return term.is_proper or min(map(frequency, term.words)) < RARE or len(term.words) > 1


def _is_person(term: Term) -> bool:
    return term.is_proper and len(term.words) > 1 and 4 * term.usage.acting > term.usage.sources
