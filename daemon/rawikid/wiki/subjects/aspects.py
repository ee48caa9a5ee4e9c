"""The headings of a subject's article, and the folder that it goes in."""

from collections import Counter
from collections.abc import Sequence

from rawikid.text import lexicon
from rawikid.text.wording import is_unspaced
from rawikid.wiki.subjects.ranking import Term
from rawikid.wiki.subjects.store import Evidence

# So few claims read best with no headings at all.
FEWEST_FOR_SECTIONS = 4
# Shares of a name's uses.
SELDOM_ACTING = 0.05
ACTING = 0.2
VERSIONED = 0.08
LOCATED = 0.4

# Each in English and in Chinese.
_OVER_TIME = ("Over time", "时间线")
_ELSEWHERE = ("In other sources", "其他来源")
_OTHER = ("Other points", "其他")
GATHERED_HEADINGS = frozenset(_OVER_TIME + _ELSEWHERE)

_ASPECTS = lexicon.named_patterns("aspects")
_NAMED_AS = lexicon.named_patterns("named_as")
_DESCRIBED_AS = lexicon.named_patterns("described_as")
_PEOPLE, _ORGANISATIONS, _PLACES, _PRODUCTS = _DESCRIBED_AS
_CONCEPTS = ("concepts", "概念")


def over_time(chinese: bool) -> str:
    return _OVER_TIME[chinese]


def elsewhere(chinese: bool) -> str:
    return _ELSEWHERE[chinese]


def headings_of(chosen: Sequence[tuple[Evidence, ...]], chinese: bool) -> list[str]:
    """An aspect needs two claims. An empty heading is the lead."""
    aspects = [_aspect(same[0], chinese) for same in chosen]
    counts = Counter(aspects)
    named = [one if counts[one] > 1 else "" for one in aspects]
    if len(chosen) < FEWEST_FOR_SECTIONS or named.count("") < 2:
        return named if len(chosen) >= FEWEST_FOR_SECTIONS else [""] * len(chosen)
    return [one or _OTHER[chinese] * any(named) for one in named]


def in_order(headings: Sequence[str]) -> list[str]:
    """The lead, the aspects as the lexicon lists them, and the rest."""
    listed = ["", *(name for names in (*_ASPECTS, _OTHER) for name in names)]
    return sorted(set(headings), key=lambda one: listed.index(one) if one in listed else 0)


def _aspect(evidence: Evidence, chinese: bool) -> str:
    """By the source's own headings or, failing that, by the words."""
    passage = evidence.passage
    texts = (*reversed(passage.first.headings[1:]), passage.text)
    for text in texts:
        hits = {names: len(pattern.findall(text)) for names, pattern in _ASPECTS.items()}
        if any(hits.values()):
            return max(hits, key=hits.__getitem__)[chinese]
    return ""


def folder_of(title: str, terms: Sequence[Term], lead: str, chinese: bool) -> str:
    """By its name, by what its first sentence calls it, or by the company that it keeps."""
    usage, proper = terms[0].usage, terms[0].is_proper
    named = (names for names, pattern in _NAMED_AS.items() if pattern.search(title))
    after = lead.casefold().partition(title.casefold())[2][:120]
    described = (names for names, pattern in _DESCRIBED_AS.items() if pattern.match(after))
    folder = next(named, None) or (next(described, None) if proper or chinese else None)
    # The segmenter takes many a word that starts like a surname for a name.
    acts = not is_unspaced(title) or usage.acting > SELDOM_ACTING * usage.uses
    if folder is None and usage.personal > ACTING * usage.uses and acts and not title.isupper():
        folder = _PEOPLE
    if folder is None and proper and usage.versioned > VERSIONED * usage.uses:
        folder = _PRODUCTS
    plain = title.istitle() and title.replace(" ", "").isalpha() and not chinese
    if folder is None and usage.located > LOCATED * usage.uses and (plain or not proper):
        folder = _PLACES
    return (folder or _CONCEPTS)[chinese]
