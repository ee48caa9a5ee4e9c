"""Which subjects a base has, and by which names each goes."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from math import exp, sqrt

import msgspec

from rawikid.text.wording import is_unspaced
from rawikid.wiki.subjects.aliases import SHORT_FOR, Aliases
from rawikid.wiki.subjects.ordinary import RARE, frequency
from rawikid.wiki.subjects.overlap import distinct
from rawikid.wiki.subjects.ranking import VERBAL, Corpus, Term, keyness, score
from rawikid.wiki.subjects.store import TermStore
from rawikid.wiki.subjects.titles import subject_key

FEWEST_SOURCES = 3
# Vocabulary grows with the root of a corpus's words, and so does the number of its subjects.
SUBJECTS_PER_ROOT = 0.75
# A thing with a source of its own has an article already, and takes some of that room.
TAKEN_BY_HOME = 0.5
LEAST_ROOM = 0.55
LEAST_SCORE = 12.0
# What is left of a phrase of ordinary words if no passage scores enough to be about it.
IN_PASSING = 0.4
ABOUT = 1.5
# A thing that no source introduces is only a word that they use. For each point that its best lead
# falls short, the logarithm of its score loses so much, over the root of its number of sources.
GOOD_LEAD, UNINTRODUCED = 2.4, 3.0
# What is left of one word that is no proper name, unless it is defined or often set off.
WORD, DEFINED, SET_OFF = 0.3, 3.3, 0.1
MOST_ALIASES = 6
# A phrase that comes among the same words in most of its sources is part of a formula.
VARIED = 0.7
# A name that is this much commoner here than in ordinary language, as a logarithm, means one thing.
TELLING = 3.5


class Subject(msgspec.Struct, frozen=True):
    """`terms` are its names as the sources use them, the one that gives the title first."""

    terms: tuple[Term, ...]
    score: float

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(term.key for term in self.terms)


class Decided(msgspec.Struct, frozen=True):
    """The names that people have said to be the `same`, or to be no subject."""

    same: frozenset[tuple[str, str]] = frozenset()
    dismissed: frozenset[str] = frozenset()


class Choice:
    """The subjects of all that a store holds. It depends on no order of arrival."""

    def __init__(self, store: TermStore, decided: Decided) -> None:
        self._store = store
        terms = {
            key: Term(key, tuple(words.split()), usage)
            for key, words, usage in store.terms(FEWEST_SOURCES)
        }
        self.corpus = Corpus(*store.size(), terms)
        self._scores = {
            key: one for key, term in terms.items() if (one := score(term, self.corpus))
        }
        room = SUBJECTS_PER_ROOT * self.corpus.words**0.5
        self.room = round(max(room - TAKEN_BY_HOME * store.homes(), LEAST_ROOM * room))
        self._leads: dict[str, float] = {}
        for key in nlargest(3 * self.room, self._scores, key=lambda key: (self._scores[key], key)):
            settings, best, self._leads[key] = store.telling(key)
            self._scores[key] *= min(1.0, settings / terms[key].usage.sources / VARIED) ** 2
            self._scores[key] *= IN_PASSING if best < ABOUT and _is_plain(terms[key]) else 1
        self._aliases = Aliases(terms, self._scores, store.pairs(), self._term)
        for names in sorted(decided.same):
            self._aliases.unite({subject_key(name): name for name in names})
        groups = set(map(self.keys_with, self._scores.keys() - self._aliases.pieces))
        groups -= {self.keys_with(subject_key(name)) for name in decided.dismissed}
        good = [keys for keys in groups if self._score(keys) >= LEAST_SCORE]
        good.sort(key=lambda keys: (-self._score(keys) * self._introduced(keys), keys))
        self.ranked = list(distinct(good, terms, lambda keys: self._lead(keys) >= DEFINED))
        self._chosen = {key for keys in self.ranked[: self.room] for key in keys}

    def keys_with(self, key: str) -> tuple[str, ...]:
        return self._aliases.keys_with(key)

    def longer_than(self, keys: Sequence[str]) -> set[str]:
        """The names of other subjects that hold one of these."""
        return {other for key in keys for other in self._chosen if key in other}.difference(keys)

    def subject(self, keys: Sequence[str]) -> Subject | None:
        terms = sorted(filter(None, map(self._term, keys)), key=self._fitness, reverse=True)
        # A person goes by their full name, however seldom it is given.
        terms = sorted(terms, key=lambda one: not any(_is_full_name(one, other) for other in terms))
        # So does a thing by the name from which its acronym is made, or that one word is short for.
        terms = sorted(terms, key=lambda one: not self._spells_out(one, terms[0]))
        return Subject(tuple(terms), self._score(keys)) if terms else None

    def names(self, subject: Subject) -> list[str]:
        """The title, then the aliases, as the sources mostly spell them."""
        forms = [self._forms(term) for term in subject.terms]
        names = [each[0] for each in forms]
        unused = (key for key in self.keys_with(subject.keys[0]) if key not in subject.keys)
        names += [self._aliases.spelled[key] for key in unused]
        names += [name for each in forms for name in each[1:]]
        unique: dict[str, str] = {}
        for name in names:
            unique.setdefault(name.casefold(), name)
        title, *aliases = unique.values()
        title = title[0].upper() + title[1:] if _takes_capital(title, subject.terms[0]) else title
        return [title, *aliases[:MOST_ALIASES]]

    def is_telling(self, key: str) -> bool:
        """Whether a sentence that has this name is likely to mean the thing."""
        if (term := self._term(key)) is None or term.usage.verbal > VERBAL * term.usage.uses:
            return False
        if len(key) < 2 and key.isascii():
            return False
        rare = frequency(term.words[0]) < RARE and not term.key.isdigit()
        named = term.is_proper or rare or len(term.words) > 1 or key in self._chosen
        return named and keyness(term, self.corpus) >= TELLING

    def _spells_out(self, term: Term, part: Term) -> bool:
        is_paired = term.key in self._aliases.spelled and not is_unspaced(term.key)
        if len(part.words) > 1:
            return is_paired and term.words[1:] == part.words
        is_usual = term.usage.sources >= SHORT_FOR * part.usage.sources
        return (is_paired or is_usual) and len(term.words) > 1 and term.words[-1] == part.key

    def _term(self, key: str) -> Term | None:
        if term := self.corpus.terms.get(key):
            return term
        found = self._store.term(key)
        return Term(key, tuple(found[0].split()), found[1]) if found else None

    def _forms(self, term: Term) -> list[str]:
        forms = Counter[str]()
        for form, count in self._store.forms(term.key).items():
            forms[form.replace("`", "")] += count
        if term.is_proper and (capitalised := [one for one in forms if not one.islower()]):
            forms = Counter({one: forms[one] for one in capitalised})
        return sorted(forms, key=lambda form: (-forms[form], len(form), form))

    def _score(self, keys: Sequence[str]) -> float:
        keys = [*keys, *(one for key in keys for one in self._aliases.narrower.get(key, ()))]
        best, *others = sorted((self._scores.get(key, 0) for key in keys), reverse=True)
        terms = filter(None, map(self.corpus.terms.get, keys))
        is_word = self._lead(keys) < DEFINED and all(map(_is_word, terms))
        return (best + 0.3 * sum(others)) * (WORD if is_word else 1)

    def _lead(self, keys: Sequence[str]) -> float:
        return max(0.0, *(self._leads.get(key, 0) for key in keys))

    def _introduced(self, keys: Sequence[str]) -> float:
        sources = max(term.usage.sources for term in filter(None, map(self.corpus.terms.get, keys)))
        return exp(UNINTRODUCED * min(0, self._lead(keys) - GOOD_LEAD) / sqrt(sources))

    def _fitness(self, term: Term) -> tuple[float, str]:
        """A full name makes a better title than an acronym or a piece, unless it is rare.

        Best is one that the sources set off or abbreviate.
        """
        is_long = len(term.key) > 6 and 4 * term.usage.personal <= term.usage.sources
        full = 6.0 if len(term.words) > 1 or is_long or is_unspaced(term.key) else 1
        if is_unspaced(term.key) and term.key in self._aliases.spelled:
            # Where a name before brackets starts is a guess, and wrong if words often run into it.
            full *= (term.usage.beginning / term.usage.uses) ** 3
        full *= len(term.key) > 1 or term.key.isascii()
        full *= 3 if 3 * term.usage.marked > term.usage.sources and len(term.words) > 1 else 1
        full *= 3 if is_unspaced(term.key) and self._leads.get(term.key, 0) >= DEFINED else 1
        return term.usage.sources * full * (1 + 0.5 * len(term.words)), term.key


def _takes_capital(title: str, term: Term) -> bool:
    """Not the name of a command or a setting, which its sources seldom give one."""
    first = title.partition(" ")[0]
    is_lower = term.usage.lower >= term.usage.uses * (0.8 if "-" in first else 1)
    is_code = first == title and is_lower and frequency(first) < RARE
    return first.islower() and first.replace("-", "").isalpha() and not is_code


def _is_full_name(term: Term, part: Term) -> bool:
    return term.is_proper and part.usage.acting > 1 and part.key in term.words[1:]


def _is_word(term: Term) -> bool:
    """The segmenter parts a Chinese word from its suffix."""
    if term.is_proper or term.usage.marked >= max(2, SET_OFF * term.usage.sources):
        return False
    head, *rest = term.words
    if is_unspaced(term.key):
        return len("".join(rest)) <= 1
    return not rest and max(map(frequency, (head, head.removesuffix("er")))) > RARE


def _is_plain(term: Term) -> bool:
    return not (term.usage.marked or term.is_proper) and min(map(frequency, term.words)) > RARE
