"""Checking whom a claim is about, where its quotation does not name them."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from rawikid.passages import joined
from rawikid.text import lexicon
from rawikid.text.terms import share, terms
from rawikid.text.words import is_unspaced
from rawikid.wiki.check.checker import Entailment
from rawikid.wiki.check.grounds import Ground, Sentence, passages_of
from rawikid.wiki.check.names import capitalised

_FEWEST_EARLIER, _MOST_EARLIER = 2, 4
# In log-odds: the lead of the later mention; that of a name in the quoted sentence, whose words
# the model favours whatever their role; and below what a name does not fit at all.
_NEARER, _QUOTED, _UNLIKELY = 0.8, -1.5, -2.0
# Where the model takes two names for certain, it has not told them apart.
_CERTAIN = 0.98
_MOST_RIVALS = 3
_STOP = lexicon.words("stop")
_DESCRIPTION = re.compile(r"\b[Tt]he ([a-z]+)( [a-z]+)?")
_PRONOUN = re.compile(r"(?:He|She|It|They)\b|[他她它]们?")
_NAME_TAGS = ("nr", "ns", "nt", "nz", "eng")
_SPEECH = re.compile(r'"[^"]+"|“[^”]+”|「[^」]+」')
# A claim that has this share of its words from within quotation marks repeats what was said.
_SPOKEN = 0.8

AlsoCalled = Callable[[str], Iterable[str]]


class Contest(msgspec.Struct, frozen=True):
    """A claim has a name that its quotation lacks, and the passage, `said`, may have other `names`.

    `claims` has the claim with each of them. Its own comes first. Each of the others has one of the
    `leads`, by whether it was mentioned later.
    """

    names: list[str]
    claims: list[str]
    leads: list[float]
    said: str

    def winner(self, found: Sequence[Entailment]) -> str:
        """Another name that the passage fits no worse than the claim's, if one does."""
        chances = (min(max(one.entailment, 1e-6), _CERTAIN) for one in found)
        own, *others = (math.log(chance / (1 - chance)) for chance in chances)
        for name, odds, lead in zip(self.names[1:], others, self.leads, strict=True):
            if odds > _UNLIKELY and odds + lead >= own:
                return name
        return ""


def nearest(sentence: str, grounds: Sequence[Ground]) -> tuple[Ground, Sentence]:
    wanted = terms(sentence)
    every = ((ground, one) for ground in grounds for one in ground.sentences)
    return max(every, key=lambda pair: share(wanted, terms(pair[1].named or pair[1].text)))


def contest(
    sentence: str, before: str, grounds: Sequence[Ground], also_called: AlsoCalled
) -> Contest | None:
    """`before` is the claim's sentence before this one, which a pronoun points to."""
    ground, quoted = nearest(sentence, grounds)
    passages, whole = passages_of(ground.source), ground.source.document.text
    at = bisect_left(passages, quoted.start, key=lambda one: one.start)
    if quoted.named or at == len(passages):  # a row says whose it is
        return None
    own = passages[at]
    earlier = passages[max(0, at - _MOST_EARLIER) : at]
    back = [own, *(one for one in earlier[::-1] if one.context.headings == own.context.headings)]

    def is_in(name: str, text: str) -> bool:
        has, spellings = set(terms(text)), (set(terms(n)) for n in (name, *also_called(name)))
        return any(2 * len(has & one) >= len(one) for one in spellings)

    pronoun, meant = _PRONOUN.match(sentence), list(_names(before, whole))
    if pronoun and meant and _PRONOUN.match(quoted.text):
        sentence = max(meant, key=lambda one: is_in(one, joined(back))) + sentence[pronoun.end() :]
    else:
        before = ""
    leans = bool(_PRONOUN.match(quoted.text) or _SPEECH.search(quoted.text))
    opening = _DESCRIPTION.match(sentence) if leans else None
    ways = (_names, sentence), (_descriptions, opening[0] if opening else "")
    # A name that the source never has was not mixed up with another of its names.
    lacking = (
        (find, one)
        for find, text in ways
        for one in find(text, whole)
        if not is_in(one, quoted.text) and (leans or any(word in whole for word in one.split()))
    )
    find, name = next(lacking, (_names, ""))
    if not name:
        return None
    # The passage reaches back to the name.
    reach = next((at for at, one in enumerate(back) if is_in(name, one.text)), 0)
    back = back[: 1 + max(reach, _FEWEST_EARLIER)]
    names, leads, is_met = [name], list[float](), False
    inside = [*filter(None, [own.context.speaker]), *find(own.text, whole)]
    # Only whom a claim opens with may stand for someone of an earlier sentence.
    opens = name == next(find(sentence, whole), "") and not _PRONOUN.match(sentence)
    if opens and _PRONOUN.match(own.text) and not own.context.speaker:
        inside, before = [], f"{before} {own.text}"  # it stands for none of its own sentence
    above = (other for one in back[1:] * opens for other in [*find(one.text, whole)][::-1])
    for other in (*inside, *above):
        is_met |= (is_same := is_in(other, name) or is_in(name, other))
        is_new = not (is_same or is_in(other, " ".join([before, sentence, *names])))
        if is_new and len(names) <= _MOST_RIVALS:
            names.append(other)
            # What a heading names is near throughout.
            is_nearer = not is_met and (reach or not is_in(name, ground.setting))
            lead = _QUOTED if other in inside else _NEARER if is_nearer else -_NEARER
            leads.append(0 if other == own.context.speaker else lead)
    first = back[-1].context.speaker
    said = f"{ground.setting}: {first}{': ' * bool(first)}{joined(back[::-1])}"
    if not is_in(name, said):  # another of its quotations may say who
        naming = (one.text for each in grounds for one in each.sentences if is_in(name, one.text))
        said = f"{said} {next(naming, '')}".strip()
    return Contest(names, [sentence.replace(name, one) for one in names], leads, said)


def is_unattributed(sentence: str, grounds: Sequence[Ground]) -> bool:
    """Whether it gives someone's direct speech as a plain fact."""
    said, wanted = nearest(sentence, grounds)[1].text, set(terms(sentence))
    spoken = set(terms(" ".join(_SPEECH.findall(said))))
    if share(wanted, spoken) < _SPOKEN or _SPEECH.search(sentence):
        return False
    return not wanted - spoken or not any(
        set(terms(name)) - spoken for name in (*_names(sentence, ""), *_descriptions(sentence, ""))
    )


def _names(text: str, source: str) -> Iterator[str]:
    if is_unspaced(text):
        import rjieba

        tagged = rjieba.tag(text)
        return (word for word, tag in tagged if tag.startswith(_NAME_TAGS) and len(word) > 1)
    return capitalised(text, source)


def _descriptions(text: str, source: str) -> Iterator[str]:
    """Such as "the pilot". A second word belongs to it if the source has the two together again."""
    for found in _DESCRIPTION.finditer(text):
        first, second = found.groups("")
        if first not in _STOP:
            is_pair = second.strip() not in _STOP and source.count(first + second) > 1
            yield f"{found[0][:4]}{first}{second * is_pair}"
