"""From scored names and titles to subjects: one for each thing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from os.path import commonprefix

from msgspec.structs import replace

from rawikid.text.tokens import stems
from rawikid.text.words import is_unspaced, length
from rawikid.wiki.plan.people import People, Words
from rawikid.wiki.plan.scoring import Name
from rawikid.wiki.plan.subject import KINDS, Plan, PlanDecisions, Subject, SubjectKind
from rawikid.wiki.plan.synonyms import Stated
from rawikid.wiki.plan.titles import facet_of, without_qualifier
from rawikid.wiki.plan.words import key_of, name_words

# A name that is this likely to be real may be joined, and takes uses from the names inside it.
_REAL = 0.4
# A name with a smaller share of its uses outside longer names is only a piece of those.
_ALONE = 0.15
# An article stays until its subject's probability is this share of the cut.
_STAYS = 0.3
# A name in brackets, or a name in full, is believed if it stands for this many uses at most.
_USES_PER_BRACKET = 20
_LEGAL_FORM = re.compile(
    r"(?i),? (?:co|corp|corporation|inc|llc|ltd|limited|plc|gmbh|ag)\.?$"
    r"|(?:股份)?(?:有限)?(?:责任)?公司$"
)


class Joiner:
    """Everything in it goes by a name's key. Names that are one thing share a group.

    `notes` has the number of each short source.
    """

    def __init__(
        self,
        names: Iterable[Name],
        titled: Iterable[Subject],
        notes: Mapping[str, int],
        stated: Iterable[Stated],
        decided: PlanDecisions,
        established: Collection[str],
    ) -> None:
        self._names = {"".join(name.words): name for name in names}
        self._titled = {key_of(one.title): one for one in titled}
        self._note_of = {
            notes[path]: key
            for key, one in self._titled.items()
            for path in one.main_sources
            if path in notes
        }
        self._established = {key_of(title): title for title in established}
        self._dismissed = set(map(key_of, decided.dismissed))
        self._texts = {key: name.text for key, name in self._names.items()}
        self._groups: dict[str, list[str]] = {}
        self._full: set[str] = set()  # names that make better titles than their short forms
        self._chosen = {key_of(into): into for _, into in sorted(decided.same)}
        self._asked = {key_of(name) for name, _ in decided.same} | self._titled.keys()
        self._unsure: list[tuple[str, str]] = []
        self._add_fuller()
        self._own = self._own_uses()
        self._pieces = {
            key
            for key, own in self._own.items()
            if sum(own.values()) < max(2, _ALONE * sum(self._names[key].uses.values()))
        }
        for name, into in sorted(decided.same):
            self._chosen.pop(key_of(name), None)
            self._join(self._key(name), self._key(into), decided=True)
        self._join_titled()
        self._join_people()
        self._join_stated(stated)
        self._join_variants()
        self._join_endings()

    def plan(self, cut: float) -> Plan:
        subjects: list[Subject] = []
        title_of: dict[str, str] = {}
        likely = (key for key, name in self._names.items() if name.probability > cut)
        kept = (self._established.keys() | self._chosen.keys()) & self._names.keys()
        for key in sorted({*likely, *kept, *self._titled, *self._groups}):
            group = self._groups.get(key, [key])
            if key == group[0] and (subject := self._subject(group, cut)):
                subjects.append(subject)
                title_of |= dict.fromkeys(group, subject.title)
        pairs = {(title_of.get(one, ""), title_of.get(other, "")) for one, other in self._unsure}
        unsure = {min(pair, pair[::-1]) for pair in pairs if all(pair) and pair[0] != pair[1]}
        subjects.sort(key=lambda one: -self._weight(one))
        return Plan(subjects, sorted(unsure))

    def _weight(self, subject: Subject) -> float:
        """A source may be titled by a word whose uses mostly mean something else."""
        name = self._names.get(key_of(subject.title)) if subject.main_sources else None
        return (name.real**2 if name else subject.probability) * subject.uses + len(
            subject.main_sources
        )

    def _subject(self, group: Sequence[str], cut: float) -> Subject | None:
        titled = [self._titled[key] for key in group if key in self._titled]
        kept = [key for key in group if key in self._established or key in self._chosen]
        if not self._dismissed.isdisjoint(kept or group):
            return None
        names = [self._names[key] for key in group if key in self._names]
        if not (kept or titled) and (self._pieces.issuperset(group) or self._in_note(names)):
            return None
        certain = titled or not self._chosen.keys().isdisjoint(group)
        probability = 1.0 if certain else max((one.probability for one in names), default=0)
        if probability <= (cut * _STAYS if kept else cut):
            return None
        uses = {key: self._uses(key) for key in group}
        ranks = self._chosen, self._established, self._titled, self._full
        title = max(group, key=lambda key: (*(key in rank for rank in ranks), uses[key]))
        # A rare form such as "Senator Ann Lee" adds nothing to "Ann Lee".
        idle = {key for key in group if key.endswith(title) and 0 < uses[key] < 3} - self._asked
        others = sorted(
            (key for key in group if key != title and key not in idle), key=lambda key: -uses[key]
        )
        text = self._chosen.get(title) or self._established.get(title) or self._title(title)
        return Subject(
            text,
            tuple(self._titled[k].title if k in self._titled else self._texts[k] for k in others),
            _kind(names),
            probability,
            sum(uses.values()),
            tuple(sorted(path for one in titled for path in one.main_sources)),
            title in self._names and not self._names[title].proper,
        )

    def _in_note(self, names: Sequence[Name]) -> bool:
        """Whether all that is said of them is in a note or two with articles: a recipe's leeks."""
        if not all(name.uses.keys() <= self._note_of.keys() for name in names):
            return False
        return len({self._note_of[source] for name in names for source in name.uses}) < 3

    def _title(self, key: str) -> str:
        if key in self._titled and not (key in self._names and self._names[key].proper):
            return self._titled[key].title
        text = re.sub(r"^(?:[A-Z]\.)+[A-Z]$", r"\g<0>.", self._texts[key])
        first = text.split()[0]
        is_word = first.replace("-", "").isalpha() and first.islower()
        return text[0].upper() + text[1:] if is_word else text

    def _uses(self, key: str) -> int:
        if key in self._own:
            return sum(self._own[key].values())
        return sum(self._names[key].uses.values()) if key in self._names else 0

    def _key(self, text: str) -> str:
        self._texts.setdefault(key := key_of(text), text)
        return key

    def _is_real(self, key: str) -> bool:
        return key in self._titled or (key in self._names and self._names[key].real >= _REAL)

    def _join(self, one: str, other: str, decided: bool = False) -> None:
        """Two articles that exist are joined only by a person."""
        first, second = (self._groups.get(key, [key]) for key in (one, other))
        if first[0] == second[0]:
            return
        if not decided and all(not self._established.keys().isdisjoint(g) for g in (first, second)):
            self._unsure.append((one, other))
        else:
            group = sorted({*first, *second})
            self._groups |= dict.fromkeys(group, group)

    def _add_fuller(self) -> None:
        """Full names that are too rare to have been scored take the scores of their surname."""
        for name in list(self._names.values()):
            rare: defaultdict[str, Counter[int]] = defaultdict(Counter)
            for text, source in name.fuller:
                if key_of(text) not in self._names:
                    rare[text][source] += 1
            for text, uses in rare.items():
                words = tuple(word.key for word in name_words(text))
                full = replace(name, text=text, words=words, probability=0, uses=uses, fuller=())
                self._names[self._key(text)] = full

    def _own_uses(self) -> dict[str, dict[int, int]]:
        """For the real names and those in capitals, the uses that are inside no longer one."""
        takers = {key for key, name in self._names.items() if name.real >= _REAL or name.proper}
        own = {key: dict(self._names[key].uses) for key in self._names if key in takers}
        for key in sorted(own, key=len, reverse=True):
            words, taken = self._names[key].words, own[key]
            parts = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(b)}
            for uses in (own[part] for part in parts & takers if part != key):
                for source in uses.keys() & taken.keys():
                    uses[source] -= taken[source]
                    if uses[source] <= 0:
                        del uses[source]
        return own

    def _join_titled(self) -> None:
        bare = Counter(
            key_of(without_qualifier(subject.title)) for subject in self._titled.values()
        )
        facets = set()
        for key, subject in self._titled.items():
            self._texts.setdefault(key, subject.title)
            for alias in subject.aliases:
                if key_of(alias) not in self._titled:
                    self._join(key, self._key(alias))
            short = key_of(without_qualifier(subject.title))
            if bare[short] == 1 and self._is_real(short):
                self._join(key, short)
            for main in map(key_of, facet_of(subject.title)):
                if main != key and main in self._titled:
                    facets.add(key)
                    self._join(key, main)
                    self._full.add(main)
        for one, other in pairwise(sorted(self._titled.keys() - facets)):
            shared = commonprefix([one, other])  # noqa: RUF071
            begins = shared == one and length(self._titled[one].title) >= 2
            named = self._is_real(shared) and len(shared) > 0.6 * max(len(one), len(other))
            apart = re.search(r"\d", one + other) or bare[shared] > 1
            if (begins or named) and not apart:
                self._unsure.append((one, other))

    def _join_people(self) -> None:
        names, person = self._names, KINDS.index("person")
        forms = {
            name.words: own
            for key, own in self._own.items()
            if own and (name := names[key]).proper and "and" not in name.words
            if name.kinds[person] > (0.2 if len(name.words) == 1 else 0.4)
        }
        people = People(forms)
        self._full |= {"".join(one) for one in forms if len(one) > 1 and people.bare(one) == one}
        for verdict in people.verdicts():
            short, others = "".join(verdict.short), ["".join(one) for one in verdict.people]
            if verdict.sure:
                if others[0] in self._full and self._uses(others[0]) * 2 > self._uses(short):
                    self._full.discard(short)
                # A word that is mostly in the names of other things is no short form.
                known = self._uses(short) + sum(
                    map(self._uses, self._groups.get(others[0], others))
                )
                if known * 2 >= sum(names[short].uses.values()):
                    self._join(short, others[0])
            elif len(verdict.short) == 1 and len(others) > 1 and names[short].kinds[person] > 0.5:
                self._pieces.add(short)  # its article would be about several people
            else:
                self._unsure += [(short, other) for other in others]

    def _join_stated(self, stated: Iterable[Stated]) -> None:
        meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for one, count in Counter(stated).items():
            if self._is_borne_out(one, count):
                name, other = self._key(one.name), self._key(one.other)
                meanings[other][name] += count
                if one.how == "exact" and self._uses(name) * _USES_PER_BRACKET > self._uses(other):
                    self._full.add(name)
        for other, counts in sorted(meanings.items()):
            [(name, count)] = counts.most_common(1)
            if count > counts.total() / 2:
                self._join(other, name)

    def _is_borne_out(self, stated: Stated, count: int) -> bool:
        name, other = key_of(stated.name), key_of(stated.other)
        if stated.how == "exact":
            is_word = stated.other.isupper() and self._texts.get(other, "")[1:].islower()
            return not is_word and (self._is_real(name) or self._is_real(other))
        if stated.how == "said":
            return self._is_real(name) and self._is_real(other)
        # Brackets hold remarks too, and a much used name is bound to stand before some.
        if stated.name[0].isupper():
            return self._is_real(name) and self._uses(name) <= count * _USES_PER_BRACKET
        uses = min(self._uses(name), self._uses(other))
        return self._is_real(name) and self._is_real(other) and uses <= count * _USES_PER_BRACKET

    def _join_variants(self) -> None:
        """A company is one with its legal name. Words of one stem, or initials, are only alike."""
        real = [key for key in self._own if self._is_real(key) and key not in self._pieces]
        firms: dict[str, str] = {}
        for key in (*real, *self._titled):
            if (short := key_of(_LEGAL_FORM.sub("", self._texts[key]))) != key:
                self._join(key, firms.setdefault(short, key))
                if (
                    self._is_real(short)
                    and (name := self._names.get(short))
                    and name.kinds[-1] < 0.3
                ):
                    self._join(key, short)
        self._unsure += _alike({key: self._names[key] for key in real})

    def _join_endings(self) -> None:
        """A name's ending is its short form if it is rarer, and hardly used without it: 龙井."""
        for key, own in self._own.items():
            words = self._names[key].words
            for short in ("".join(words[at:]) for at in range(1, len(words))):
                if short in self._groups or short in self._pieces or short in self._titled:
                    continue
                if (uses := self._own.get(short)) and self._is_real(key) and self._is_real(short):
                    beside = sum(count for source, count in uses.items() if source in own)
                    is_name = self._names[short].proper or is_unspaced(short)
                    if is_name and self._uses(short) < min(self._uses(key) / 2, beside / 0.9):
                        self._join(short, key)


def _kind(names: Sequence[Name]) -> SubjectKind:
    """Each use has a vote, and without a clear lead it is a concept."""
    uses = [sum(name.uses.values()) for name in names]
    votes = {
        kind: sum(name.kinds[at] * count for name, count in zip(names, uses, strict=True))
        for at, kind in enumerate(KINDS)
    }
    votes["concept"] += 1.8 + sum(uses) / 10
    return max(votes, key=votes.__getitem__)


def _alike(names: dict[str, Name]) -> Iterator[tuple[str, str]]:
    lasts = {key: name.words[-1] for key, name in names.items() if name.words[-1].isalpha()}
    first: dict[Words, str] = {}
    for key, stem in zip(lasts, stems(list(lasts.values())), strict=True):
        name = names[key]
        if (other := first.setdefault((*name.words[:-1], stem), key)) != key:
            yield key, other
        initials = "".join(word[0] for word in name.text.split() if word.istitle()).lower()
        if len(initials) > 1 and name.kinds[0] < 0.5 and initials in names:
            yield key, initials
