"""The few pairs of sentences that are worth asking the checker about: may one deny the other?"""

import re
from collections.abc import Iterator

import msgspec

from rawikid.text import lexicon
from rawikid.text.terms import overlap, terms
from rawikid.wiki.compilers.builtin.conflicts import contrasted, differing_kinds
from rawikid.wiki.compilers.builtin.facts import Fact, fact_of
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.store import Known, TermStore
from rawikid.wiki.subjects.titles import telling_terms
from rawikid.wiki.subjects.words import wording_key

# A phrase is rare if no more sources have it. One that only two have gives a pair this many votes.
RARE_SOURCES = 8
FEWEST_VOTES = 12
PAIRS_LOOKED_AT = 40
# The overlap of two sentences on one matter, and of two in nearly the same words.
ONE_MATTER = 0.4
SAME_WORDS = 0.75
MOST_SWAPPED = 3
# Two sources that differ in more of their like sentences are two of a kind.
PARALLEL = 2

_OF_ITS_PAGE = lexicon.pattern("of_its_page")
_HAPPENED = lexicon.pattern("happened")
_VERSION = re.compile(
    r"\bv?\d+(?:\.\d+){2}|\bv\d+\.\d|(?<=[A-Za-z] )\d+\.[\dx]+(?= (?:is|was|has|版))"
)


class Side(msgspec.Struct, frozen=True):
    source: Known
    passage: Run
    sentence: str


class Rivals(msgspec.Struct, frozen=True):
    new: Side
    old: Side
    overlap: float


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
    best = sorted(votes, key=lambda one: (-votes[one], one[0], one[1].path, one[2]))
    agreed: set[tuple[str, str]] = set()
    for own, other, theirs in best[:PAIRS_LOOKED_AT]:
        if votes[own, other, theirs] < FEWEST_VOTES or _are_editions(source, other):
            continue
        mine, its = store.passage(source, own), store.passage(other, theirs)
        for one in (each.text for each in mine.sentences if not each.leans):
            shared, two = max((overlap(terms(one), terms(x.text)), x.text) for x in its.sentences)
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
    apart = [
        {term for term in each if not term.isdigit()} for each in (mine - theirs, theirs - mine)
    ]
    return bool(one.home and other.home and mine & theirs and all(apart))


def _may_clash(pair: Rivals) -> bool:
    texts = pair.new.sentence, pair.old.sentence
    one, other = map(fact_of, texts)
    if any(map(_OF_ITS_PAGE.search, texts)) or one.instance or other.instance:
        return False
    if _VERSION.findall(texts[0]) != _VERSION.findall(texts[1]) and all(
        map(_VERSION.search, texts)
    ):
        return False
    if contrasted(one, other) and pair.overlap < SAME_WORDS:
        return False
    figures = len(differing_kinds(one.amounts, other.amounts))
    codes = _swapped(one.codes - other.codes, other.codes - one.codes)
    names = _swapped(one.names - other.stems, other.names - one.stems)
    denied = bool(one.denied) != bool(other.denied)
    if figures and _is_news(pair):
        return False
    # With two differences, as of the year and the sum, each belongs to its own case.
    differences = figures + (codes or names) + denied
    if differences:
        return differences == 1 and not (codes and pair.overlap < SAME_WORDS)
    return pair.overlap >= SAME_WORDS and _has_other_words(one, other)


def _swapped(mine: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(mine and theirs) and min(len(mine), len(theirs)) <= MOST_SWAPPED


def _has_other_words(one: Fact, other: Fact) -> bool:
    return 0 < len(one.stems - other.stems) <= 2 and 0 < len(other.stems - one.stems) <= 2


def _is_news(pair: Rivals) -> bool:
    """A later figure for a thing that changes. What has happened does not change."""
    dates = pair.new.source.date, pair.old.source.date
    happened = all(_HAPPENED.search(one.sentence) for one in (pair.new, pair.old))
    return all(dates) and dates[0] != dates[1] and not (happened and pair.overlap >= SAME_WORDS)
