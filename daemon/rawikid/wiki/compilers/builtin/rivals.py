"""The few pairs of sentences that are worth asking the checker about: may one deny the other?"""

import re
from collections.abc import Iterator
from functools import cache
from heapq import nsmallest

import msgspec

from rawikid.text import lexicon
from rawikid.text.terms import overlap, share, terms
from rawikid.wiki.compilers.builtin.conflicts import contrasted, differing_kinds
from rawikid.wiki.compilers.builtin.facts import Fact, fact_of
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.store import Known, TermStore
from rawikid.wiki.subjects.titles import telling_terms
from rawikid.wiki.subjects.words import wording_key

# A phrase is rare if no more sources have it. The rarer, the more votes it gives a pair.
RARE_SOURCES = 12
FEWEST_VOTES = 4
PAIRS_LOOKED_AT = 40
# The overlap of two sentences on one matter, and of two in mostly or nearly the same words.
ONE_MATTER = 0.4
MOSTLY_SAME = 0.6
SAME_WORDS = 0.75
MOST_SWAPPED = 3
# Two sources that differ in more of their like sentences are two of a kind.
PARALLEL = 2

_OF_ITS_PAGE = lexicon.pattern("of_its_page")
_POINTS_BACK = lexicon.pattern("points_back")
_HAPPENED = lexicon.pattern("happened")
_VERSION = re.compile(
    r"\b(?:v?\d+(?:\.\d+){2}|v\d+\.\d+|\d+\.\d+-?[a-z]+\d)(?:[.-]?\w)*"
    r"|(?<=[A-Za-z] )\d+\.[\dx]+(?= (?:is|was|has|[Rr]elease|版))"
)
# A version, a ticket or an order is a case of its own.
_CASE = re.compile(rf"{_VERSION.pattern}|(?:#|\b[Nn]o\. ?)\d+")


class Side(msgspec.Struct, frozen=True):
    source: Known
    passage: Run
    sentence: str


class Rivals(msgspec.Struct, frozen=True):
    new: Side
    old: Side
    overlap: float

    @property
    def apart_in_time(self) -> bool:
        """Whether their sources have different dates, and so may tell of different events."""
        return len({self.new.source.date, self.old.source.date, ""}) == 3

    @property
    def apart(self) -> bool:
        """The same, or each is about a thing of its own."""
        return self.apart_in_time or len({self.new.source.home, self.old.source.home, ""}) == 3


def rivals_of(store: TermStore, source: Known) -> list[Rivals]:
    """The likeliest first."""
    found: dict[Known, list[Rivals]] = {}
    for pair in _on_one_matter(store, source):
        if _may_clash(pair):
            found.setdefault(pair.old.source, []).append(pair)
    pairs = (one for each in found.values() if len(each) <= PARALLEL for one in each)
    return sorted(pairs, key=lambda one: (-one.overlap, one.new.sentence, one.old.source.path))


def _on_one_matter(store: TermStore, source: Known) -> Iterator[Rivals]:
    votes = store.sharing(source, RARE_SOURCES)
    best = nsmallest(PAIRS_LOOKED_AT, votes, lambda one: (-votes[one], one[0], one[1].path, one[2]))
    editions = {other for other in {one[1] for one in best} if _are_editions(source, other)}
    termed = cache(terms)
    agreed: set[tuple[str, str]] = set()
    for own, other, theirs in best:
        if votes[own, other, theirs] < FEWEST_VOTES or other in editions:
            continue
        mine, its = store.passage(source, own), store.passage(other, theirs)
        for one in (each.text for each in mine.sentences if each.stopped and not each.leans):
            shared, two = max((overlap(termed(one), termed(x.text)), x.text) for x in its.sentences)
            if (one, other.path) in agreed or shared < ONE_MATTER:
                continue
            agreed.add((one, other.path))
            if wording_key(one) != wording_key(two):
                yield Rivals(Side(source, mine, one), Side(other, its, two), shared)


def _are_editions(one: Known, other: Known) -> bool:
    """Pages on two versions, or on two things of a kind. Issues of a periodical are neither."""
    mine, theirs = set(telling_terms(one.title)), set(telling_terms(other.title))
    versions = [_VERSION.findall(each.title) for each in (one, other)]
    if versions[0] != versions[1] and all(versions):
        return True
    return bool(one.home and other.home and mine & theirs and mine - theirs and theirs - mine)


def _may_clash(pair: Rivals) -> bool:
    one, other = fact_of(pair.new.sentence), fact_of(pair.old.sentence)
    if _are_two_cases(pair, one, other):
        return False
    same_words = pair.overlap >= SAME_WORDS
    figures = len(differing_kinds(one.amounts, other.amounts))
    names = _swapped(one.names - other.stems, other.names - one.stems)
    denied = _denies(one, other) or _denies(other, one)
    if (one.instance or other.instance) and (figures or not same_words):
        return False
    if figures and _is_news(pair):
        return False
    # With two differences, as of the year and the sum, each belongs to its own case.
    if differences := figures + names + denied:
        return differences == 1
    return same_words and not pair.apart and _has_other_words(one, other)


def _are_two_cases(pair: Rivals, one: Fact, other: Fact) -> bool:
    """Whether each sentence is likely to speak of a thing or an event of its own."""
    texts = pair.new.sentence, pair.old.sentence
    cases = [
        {*_CASE.findall(text), *fact.codes} for text, fact in zip(texts, (one, other), strict=True)
    ]
    if cases[0] - cases[1] and cases[1] - cases[0]:
        return True
    if contrasted(one, other) and pair.overlap < SAME_WORDS:
        return True
    # Two things can well be alike, but one event has one author.
    if not (_is_one_subject(one, other) or all(map(_HAPPENED.search, texts))):
        return True
    if not pair.apart:
        return False
    points = (found.search(text) for found in (_OF_ITS_PAGE, _POINTS_BACK) for text in texts)
    if one.instance or other.instance or pair.overlap < MOSTLY_SAME or any(points):
        return True
    return _names_its_page(pair.new, pair.old) or _names_its_page(pair.old, pair.new)


def _names_its_page(side: Side, other: Side) -> bool:
    """Whether what sets a sentence apart is what its title or its heading is about."""
    above = " ".join((side.source.title, *side.passage.first.headings))
    return not (set(terms(side.sentence)) - set(terms(other.sentence))).isdisjoint(terms(above))


def _is_one_subject(one: Fact, other: Fact) -> bool:
    """Whether each opens with words that the other has too."""
    return all(
        word.stem in theirs.stems
        for own, theirs in ((one, other), (other, one))
        for word in own.words[:2]
    )


def _denies(denial: Fact, other: Fact) -> bool:
    """Whether one denies a clause that the other has, and does not deny."""
    clause = {word.stem for word in denial.words if word.clause in denial.denied}
    return bool(clause) and not other.denied and share(clause, other.stems) >= SAME_WORDS


def _swapped(mine: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(mine and theirs) and min(len(mine), len(theirs)) <= MOST_SWAPPED


def _has_other_words(one: Fact, other: Fact) -> bool:
    return 0 < len(one.stems - other.stems) <= 2 and 0 < len(other.stems - one.stems) <= 2


def _is_news(pair: Rivals) -> bool:
    """A later figure for a thing that changes. What has happened does not change."""
    happened = all(_HAPPENED.search(one.sentence) for one in (pair.new, pair.old))
    return pair.apart_in_time and not (happened and pair.overlap >= SAME_WORDS)
