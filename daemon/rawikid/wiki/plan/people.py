"""Which forms of people's names are one person's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import msgspec

Words = tuple[str, ...]

# The forms of address that tell two people of one surname apart. Other titles are learnt.
_MEN = frozenset(["mr", "sir", "lord", "count", "m"])
_WOMEN = frozenset(["mrs", "miss", "ms", "madame", "lady", "countess"])
_WIFE = "mrs"
ONLY_FOR_PEOPLE = frozenset(["mr", "mrs", "ms", "miss", "dr"])
# A short form is someone's if they have this share of its uses in sources that name anyone.
_MOST = 0.8
# A family has several wives, so a full name that is rarer than this is too little evidence.
_MOST_PER_FULL = 5
# People are called by a surname more often than by a first name.
_AS_FIRST_NAME = 0.2
_IN_PASSING = 6


class Referent(msgspec.Struct, frozen=True):
    """Whose a short form is: one person's if `sure`, and otherwise perhaps any of theirs."""

    short: Words
    people: list[Words]
    sure: bool


class People:
    """`forms` has each form's own uses by source: those that are in no longer form."""

    def __init__(self, forms: Mapping[Words, Mapping[int, int]]) -> None:
        self._forms = forms
        # A title is a word that stands before, or after, the full names of several people.
        before = Counter(form[0] for form in forms if len(form) > 2 and form[1:] in forms)
        self.titles = _MEN | _WOMEN | {word for word, count in before.items() if count > 1}
        after = Counter(form[-1] for form in forms if len(form) > 2 and form[:-1] in forms)
        self._letters = {word for word, count in after.items() if count > 1} - {"jr", "sr"}
        self._with: defaultdict[str, list[Words]] = defaultdict(list)
        for form in forms:
            for word in set(form):
                self._with[word].append(form)

    def bare(self, form: Words) -> Words:
        """Without titles. "Mrs. John Lee" keeps hers, as she is not John Lee."""
        while len(form) > 1 and form[0] in self.titles and form[0] != _WIFE:
            form = form[1:]
        return form[:-1] if len(form) > 2 and form[-1] in self._letters else form

    def verdicts(self) -> Iterator[Referent]:
        """The fullest forms first, so that a surname is weighed between whole people."""
        person = {form: form for form in self._forms}
        uses = {form: Counter(own) for form, own in self._forms.items()}
        for short in sorted(self._forms, key=lambda one: (-len(self.bare(one)), -len(one), one)):
            people = sorted({person[one] for one in self._fuller(short)} - {short})
            if not people:
                continue
            shares = self._shares(short, {one: uses[one] for one in people})
            likely = [one for one, share in shares.most_common() if share >= shares.total() / 6]
            if len(people) == 1 and self._differs_little(short, people[0]):
                likely, sure = people, True
            elif likely:
                own = sum(self._forms[short].values())
                least = own / 2 if len(people) > 1 else own / 5
                sure = shares[likely[0]] >= max(_MOST * shares.total(), least)
                sure = sure and self._is_safe(short, likely[0])
            else:
                continue
            if sure:
                person[short] = likely[0]
                uses[likely[0]] += uses[short]
            yield Referent(short, likely[:1] if sure else likely, sure)

    def _fuller(self, short: Words) -> list[Words]:
        """Those with first names if there are any, and a wife's only if there is no other."""
        near = min((self._with[word] for word in self.bare(short)), key=len)
        fuller = [one for one in near if self._shortens(short, one)]
        named = [one for one in fuller if len(self.bare(one)) > 1 + (one[0] == _WIFE)]
        return [one for one in named if one[0] != _WIFE] or named or fuller

    def _shares(self, short: Words, people: Mapping[Words, Counter[int]]) -> Counter[Words]:
        """The short form's uses in each source, shared among the people whom that source names."""
        shares: Counter[Words] = Counter()
        named = set().union(*people.values())
        for source in sorted(named & self._forms[short].keys()):
            count = self._forms[short][source]
            # Someone who is named in passing is no rival to the one whom the source is about.
            least = max(uses[source] for uses in people.values()) / _IN_PASSING
            there = {
                one: uses[source] * (1 if self.bare(one)[-1] == short[-1] else _AS_FIRST_NAME)
                for one, uses in people.items()
                if uses[source] > least
            }
            total = sum(there.values())
            shares.update({one: count * weight / total for one, weight in there.items()})
        return shares

    def _shortens(self, short: Words, full: Words) -> bool:
        if short == full or ((short[0] == _WIFE) != (full[0] == _WIFE) and len(short) > 1):
            return False
        if {short[0], full[0]} & _MEN and {short[0], full[0]} & _WOMEN:
            return False
        own, other = self.bare(short), self.bare(full)
        if own[-1] not in (other[0], other[-1]):
            return False
        rest = iter(other)
        return (len(other), len(full)) > (len(own), len(short)) and all(one in rest for one in own)

    def _differs_little(self, short: Words, full: Words) -> bool:
        """Two names or more, and the same but for titles and initials."""
        own, other = ([one for one in self.bare(form) if len(one) > 1] for form in (short, full))
        return len(own) > 1 and own == other

    def _is_safe(self, short: Words, full: Words) -> bool:
        """John Adams need not be John Quincy Adams, nor Mr. Lee the only Lee with a first name."""
        own, other = (sum(self._forms[form].values()) for form in (short, full))
        is_ending = full[-len(short) :] == short
        if own < 2 and not is_ending:
            return False
        if short[0] == _WIFE and own > other * _MOST_PER_FULL:
            return False
        if len(self.bare(short)) > 1 + (short[0] == _WIFE):
            return is_ending or self._differs_little(short, full)
        if short[0] in (_WIFE, "miss") and short[0] != full[0]:
            return False
        others = {one[0] for one in self._with[short[-1]]}
        opposite = _WOMEN if short[0] in _MEN else _MEN if short[0] in _WOMEN else frozenset()
        return short[0] == full[0] or others.isdisjoint(opposite)
