"""Which forms of people's names are one person's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

import msgspec

Words = tuple[str, ...]

# The forms of address that tell two people of one surname apart. Other titles are learnt.
_MEN = frozenset(["mr", "sir", "lord", "count", "m"])
_WOMEN = frozenset(["mrs", "miss", "ms", "madame", "lady", "countess"])
_WIFE = "mrs"
# A short form is someone's if they have this share of its uses in sources that name anyone.
_MOST = 0.8


class Verdict(msgspec.Struct, frozen=True):
    """Whose a short form is: one person's if `sure`, and otherwise perhaps any of theirs."""

    short: Words
    people: list[Words]
    sure: bool


class People:
    """`forms` has each form's own uses by source: those that are in no longer form."""

    def __init__(self, forms: Mapping[Words, Mapping[int, int]]) -> None:
        self._forms = forms
        # A title is a word that stands before the full names of several people.
        before = Counter(form[0] for form in forms if len(form) > 2 and form[1:] in forms)
        self.titles = _MEN | _WOMEN | {word for word, count in before.items() if count > 1}
        self._with: defaultdict[str, list[Words]] = defaultdict(list)
        for form in forms:
            for word in {form[-1], *self.bare(form)[:1]}:
                self._with[word].append(form)

    def bare(self, form: Words) -> Words:
        """Without titles. "Mrs. John Lee" keeps hers, as she is not John Lee."""
        while len(form) > 1 and form[0] in self.titles and form[0] != _WIFE:
            form = form[1:]
        return form

    def verdicts(self) -> Iterator[Verdict]:
        """The fullest forms first, so that a surname is weighed between whole people."""
        person = {form: form for form in self._forms}
        uses = {form: Counter(own) for form, own in self._forms.items()}
        for short in sorted(self._forms, key=lambda one: (-len(self.bare(one)), -len(one), one)):
            fuller = [one for one in self._with[short[-1]] if self._shortens(short, one)]
            named = [one for one in fuller if len(self.bare(one)) > 1 + (one[0] == _WIFE)]
            people = sorted({person[one] for one in named or fuller} - {short})
            shares: Counter[Words] = Counter()
            for source, count in self._forms[short].items():
                there = {one: uses[one][source] for one in people if uses[one][source]}
                shares.update({one: count * n / sum(there.values()) for one, n in there.items()})
            own = sum(self._forms[short].values())
            likely = [one for one, share in shares.most_common() if share >= shares.total() / 6]
            if len(people) == 1 and self._differs_little(short, people[0]):
                likely, sure = people, True
            elif likely:
                sure = shares[likely[0]] >= max(_MOST * shares.total(), own / 2)
                sure = sure and self._is_safe(short, likely[0])
            else:
                continue
            if sure:
                person |= {
                    form: likely[0] for form in self._with[short[-1]] if person[form] == short
                }
                uses[likely[0]] += uses[short]
            yield Verdict(short, likely[:1] if sure else likely, sure)

    def _shortens(self, short: Words, full: Words) -> bool:
        if short == full or ((short[0] == _WIFE) != (full[0] == _WIFE) and len(short) > 1):
            return False
        if {short[0], full[0]} & _MEN and {short[0], full[0]} & _WOMEN:
            return False
        own, other = self.bare(short), self.bare(full)
        rest = iter(other)
        return (len(other), len(full)) > (len(own), len(short)) and all(one in rest for one in own)

    def _differs_little(self, short: Words, full: Words) -> bool:
        """Two names or more, and the same but for titles and initials."""
        own, other = ([one for one in self.bare(form) if len(one) > 1] for form in (short, full))
        return len(own) > 1 and own == other

    def _is_safe(self, short: Words, full: Words) -> bool:
        """John Adams need not be John Quincy Adams, nor Mr. Lee the only Lee with a first name."""
        if len(self.bare(short)) > 1 + (short[0] == _WIFE):
            return self._differs_little(short, full)
        others = {one[0] for one in self._with[short[-1]]}
        opposite = _WOMEN if short[0] in _MEN else _MEN if short[0] in _WOMEN else frozenset()
        return short[0] == full[0] or others.isdisjoint(opposite)
