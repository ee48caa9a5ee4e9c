"""How much a phrase looks like the name of a subject, from the way in which the sources use it."""

from collections.abc import Mapping
from math import exp, log, log2, prod

import msgspec

from rawikid.text import lexicon
from rawikid.text.wording import is_unspaced
from rawikid.wiki.subjects.mentions import Usage
from rawikid.wiki.subjects.ordinary import RARE, frequency

# Shares of a phrase's uses. Adjectives seldom end a phrase, and pieces of names seldom begin one.
ENDING = 0.3
BEGINNING = 0.25
VERBAL = 0.4
NUMBERED = 0.8
# A word is a verb if this share of its uses shows it, and fewer show a noun.
A_VERB = 0.05
# A name that mostly qualifies other words, as "oolong" does, is one if it stands alone so often.
OFTEN_ALONE, SELDOM_ALONE = 20, 0.15
# Many Chinese words are verbs and nouns alike. A name stands where nouns do.
NOMINAL = 0.2
SUPPOSED = 0.4
# Words cling together if they meet this many bits more often than by chance.
CLINGING = 3.0
# In ordinary language, a phrase is about this much rarer than its rarest word.
RARER = 0.02
MOST_KEYNESS = 6.0
# What is left of a name that comes in no bursts, and how much bursts count.
STEADY = 0.25
BURSTS = 0.7
NAMED = 0.2
# What is left of one word in lower case that no source sets off.
PLAIN = 0.6
# A word that is commoner than this is a subject only if so many sources set it off.
EVERYDAY = 3e-5
MARKED_BY = 2

# A heading that more sources share than this, and a third of all, is that of a template.
TEMPLATE_SOURCES = 10

_JOINTS = lexicon.words("name_joints")
_VAGUE = lexicon.words("vague_titles")


class Term(msgspec.Struct, frozen=True, gc=False):
    key: str
    words: tuple[str, ...]
    usage: Usage

    @property
    def is_proper(self) -> bool:
        """Whether it has a capital wherever it stands."""
        return self.usage.capital > 4 * self.usage.lower


class Corpus(msgspec.Struct, frozen=True):
    sources: int
    words: int
    terms: Mapping[str, Term]


def score(term: Term, corpus: Corpus) -> float:
    """0 for a phrase that is no name."""
    usage = term.usage
    if not _is_name(term, corpus):
        return 0
    # The words of a subject come in bursts: fewer sources have them than chance would give.
    by_chance = corpus.sources * (1 - exp(-usage.uses / corpus.sources))
    bursts = max(0.0, log2(by_chance / usage.sources))
    whole = (usage.ending / usage.uses * usage.beginning / usage.uses) ** 0.5
    signs = 1 + log(1 + usage.marked) * (usage.marked / usage.sources) ** 0.25
    signs += NAMED * term.is_proper
    signs *= (
        PLAIN if len(term.words) == 1 and usage.lower > usage.capital and not usage.marked else 1
    )
    spread: float = (STEADY + bursts) ** BURSTS * log(usage.sources) * whole
    return float(keyness(term, corpus) ** 2 * spread * signs)


def keyness(term: Term, corpus: Corpus) -> float:
    """The logarithm of how much commoner it is here than in ordinary language."""
    usual = min(map(frequency, term.words)) * RARER ** (len(term.words) > 1 or term.is_proper)
    here = term.usage.uses / corpus.words
    return min(MOST_KEYNESS, max(0.0, log(here / usual)))


def _is_name(term: Term, corpus: Corpus) -> bool:
    usage, last = term.usage, term.words[-1]
    is_part = usage.ending < ENDING * usage.uses or usage.beginning < BEGINNING * usage.uses
    if is_part and usage.alone < max(OFTEN_ALONE, SELDOM_ALONE * usage.uses):
        return False
    supposed = SUPPOSED / 2 if term.is_proper and usage.marked < usage.sources / 5 else SUPPOSED
    verbal = VERBAL / 2 if usage.with_verb else VERBAL
    if usage.verbal > verbal * usage.uses or usage.supposed - usage.acting > supposed * usage.uses:
        return False
    if usage.nominal < _nominal_share(term) * usage.uses and usage.marked < MARKED_BY:
        return False
    if len(term.key) < 2 or _VAGUE.issuperset(term.words):
        return False
    if last.endswith(("ed", "ly")) and not (term.is_proper and len(term.words) == 1):
        return False
    everyday = len(term.words) == 1 and not term.is_proper and frequency(last) > EVERYDAY
    if everyday and usage.marked < MARKED_BY:
        return False
    if usage.numbered > NUMBERED * usage.uses and frequency(term.key) > RARE:
        return False
    if last.removeprefix("v")[:1].isdigit() and "." in last:
        return False
    if usage.marked > max(TEMPLATE_SOURCES, corpus.sources / 3) and usage.uses < 2 * usage.marked:
        return False
    if _JOINTS.intersection(term.words) and not usage.marked and usage.capital < usage.uses / 2:
        return False
    return _clings(term, corpus) and not _is_list(term, corpus) and not _is_clause(term, corpus)


def _nominal_share(term: Term) -> float:
    """Of several Chinese words, "the court hears" comes as often as any name does."""
    if term.usage.marked and len(term.words) == 1:
        return 0
    if not is_unspaced(term.key):
        return NOMINAL / 4 * (len(term.words) == 1 and not term.is_proper)
    return NOMINAL if term.usage.with_verb else NOMINAL / 2 * (len(term.key) > 3)


def _is_list(term: Term, corpus: Corpus) -> bool:
    """Two names with "and" between them, each of which mostly stands without the other."""
    sides = (corpus.terms.get(one.replace(" ", "")) for one in " ".join(term.words).split(" and "))
    apart = [one and one.usage.alone > 2 * term.usage.uses for one in sides]
    return len(apart) > 1 and all(apart)


def _is_clause(term: Term, corpus: Corpus) -> bool:
    """Chinese words that end in what these sources use as a verb: 董事会批准."""
    last = corpus.terms.get(term.words[-1])
    if not last or last is term or not is_unspaced(last.key) or term.usage.marked:
        return False
    return last.usage.verbal > max(last.usage.nominal, A_VERB * last.usage.uses)


def _clings(term: Term, corpus: Corpus) -> bool:
    """By the weakest joint between its words. Small words are not counted, and so always cling."""
    for joint in range(1, len(term.words)):
        halves = [
            corpus.terms.get("".join(one)) for one in (term.words[:joint], term.words[joint:])
        ]
        if all(halves):
            by_chance = prod(half.usage.uses for half in halves if half) / corpus.words
            if log2(term.usage.uses / by_chance) < CLINGING:
                return False
    return True
