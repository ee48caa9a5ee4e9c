"""Whether two passages on one matter disagree. A false dispute costs trust, so it leans to "no"."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

from rawikid.passages import PassageContext
from rawikid.text import lexicon
from rawikid.text.amounts import DATE_PARTS, Amount, amounts_in
from rawikid.text.markdown.reading import CODE_SPAN
from rawikid.text.terms import overlap, terms
from rawikid.text.words import is_unspaced
from rawikid.wiki.check.meaning import Judge
from rawikid.wiki.compilers.builtin.extracts import Extract
from rawikid.wiki.plan.titles import ORDINAL

SAME_WORDS = 0.75
# How sure the checker must be, in its surer direction and in the other.
_SURE = {"near": (0.9, 0.1), "apart": (0.95, 0.8)}
_ONE_CASE = 0.8
# So many shared words tell of one event, whoever is named first.
_ONE_EVENT = 9

_NEGATION = lexicon.pattern("negation")
_NAME = re.compile(r"(?<![^\W\d_])[A-Z][\w+#-]*")
_NAMES = re.compile(rf"{_NAME.pattern}(?: {_NAME.pattern})*")
# A version, a ticket or a name in code is a case of its own.
_CASE = re.compile(r"#\d+|\b\d+(?:\.\d+){2,}\w*|\b[a-zA-Z]+\d[\w.]*\b|\b\d+\.\d+[a-zA-Z]+\d+")

Nearness = Literal["near", "apart"]


def differences(one: str, other: str) -> list[str]:
    """What is exact and differs: the kinds of amount, and "denial". A date counts once."""
    sides, kinds = (_unmatched(one, other), _unmatched(other, one)), []
    for kind in {a.kind for a in sides[0]}:
        unmatched = [[a for a in side if a.kind == kind] for side in sides]
        count = min(map(len, unmatched))
        is_range = count == 2 and unmatched[0][1].start - unmatched[0][0].end <= 5
        kinds += [kind] * (1 if is_range else count)
    dates = sorted((kind for kind in kinds if kind in DATE_PARTS), key=DATE_PARTS.index)
    denials = [len(_NEGATION.findall(text)) % 2 for text in (one, other)]
    return (
        [k for k in kinds if k not in DATE_PARTS]
        + dates[:1]
        + ["denial"] * (denials[0] ^ denials[1])
    )


def nearness(one: Extract, other: Extract, main_subjects: Sequence[str]) -> Nearness | None:
    """None where their contexts make them two cases: two firms, projects, quarters or speakers.

    `main_subjects` are the subjects that their sources are about, if any.
    """
    first, second = one.context, other.context
    differing = differences(one.text, other.text)
    shared = overlap(terms(one.text), terms(other.text))
    if one.leans or other.leans or len(differing) > 1 or (first.speaker and second.speaker):
        return None
    if _differ(*({*ORDINAL.findall(" ".join(each.trail))} for each in (first, second))):
        return None  # Two chapters tell of two times.
    is_history = differing == ["year"] and shared >= SAME_WORDS and _opening(one) == _opening(other)
    has_date = [any(a.kind in DATE_PARTS for a in _amounts(each.text)) for each in (one, other)]
    if differing and has_date[0] != has_date[1]:
        return None
    periods = _period(first), _period(second)
    if not is_history and (_differ({first.date}, {second.date}) or _differ(*periods)):
        return None
    if (
        _differ(*({*_CASE.findall(e.text), *CODE_SPAN.findall(e.text)} for e in (one, other)))
        and not differing
    ):
        return None
    if _differ(*({*_CASE.findall(e.text)} for e in (one, other))):
        return None
    if min(_other_names(one.text, other.text), _other_names(other.text, one.text)) > 1:
        return None
    names = [{*_NAME.findall(each.text)} - {""} for each in (one, other)]
    own, theirs = set(terms(one.text)), set(terms(other.text))
    if main_subjects[0] and main_subjects[0] == main_subjects[1]:
        return "near"
    if all(main_subjects) and all(periods) and periods[0] != periods[1]:
        return None
    # Sentences from sources on two things must say themselves what they speak of.
    is_named = _opening(one) <= theirs and _opening(other) <= own
    if not (is_named or len(own & theirs) >= _ONE_EVENT):
        return None
    titles = [
        set(terms(context.title or context.name.rpartition("/")[2])) for context in (first, second)
    ]
    if not (all(main_subjects) or (first.title and second.title)):
        return "near"
    if titles[0] & titles[1]:
        # Two of a kind, unless one title extends the other, or the words are of what both name.
        is_of_both = len(titles[0] & titles[1] & set(terms(one.text)[:4])) > 1
        is_one = titles[0] <= titles[1] or titles[1] <= titles[0] or is_of_both
        return "near" if is_one and not (all(main_subjects) and titles[0] == titles[1]) else None
    has_name = any(not one.text.startswith(name) for name in names[0] & names[1])
    return "apart" if has_name or (is_unspaced(one.text) and shared >= SAME_WORDS) else None


def disagree(one: str, other: str, near: Nearness, judge: Judge) -> bool:
    """Raises `ModelUnavailable` where it takes the checker to tell.

    The checker takes any two like sentences to be of one case: to it, how long logs are kept denies
    how long backups are. So where something exact differs, it is asked whether the two say the same
    once that is evened out.
    """
    differing = differences(one, other)
    frames = [terms(_NEGATION.sub(" ", _without_amounts(text))) for text in (one, other)]
    if frames[0] == frames[1] and (near == "near" or not differing):
        return len(differing) == 1 and len(frames[0]) > 1
    surer, least = _SURE[near]
    # It also finds a contradiction between any two things that are said of one name.
    if not (differing or overlap(*(terms(_NAME.sub("", text)) for text in (one, other)))):
        return False
    if differing:
        pairs = [_evened(one, other), _evened(other, one)]
        if any(found.entailment < _ONE_CASE for found in judge.weigh(pairs)):
            return False
        if near == "near":
            return True
    if (there := judge.weigh([(one, other)])[0].contradiction) < least:
        return False
    back = judge.weigh([(other, one)])[0].contradiction
    return back >= least and max(there, back) >= surer


def _evened(one: str, other: str) -> tuple[str, str]:
    """The other as a premise, and the one with its amount. Or both without their denial."""
    one, other = _normal(one), _normal(other)
    if differences(one, other) == ["denial"]:
        return _NEGATION.sub("", other), _NEGATION.sub("", one)
    own, theirs = _unmatched(one, other), _unmatched(other, one)
    amount = other[theirs[0].start : theirs[-1].end]
    return other, one[: own[0].start] + amount + one[own[-1].end :]


def _unmatched(one: str, other: str) -> list[Amount]:
    """Those of its amounts of which the other has the kind, with another value."""
    theirs = _amounts(other)
    own = (a for a in _amounts(one) if any(a.kind == b.kind for b in theirs))
    return [a for a in own if not any(_agree(a, b) for b in theirs)]


def _other_names(one: str, other: str) -> int:
    """How many of its names the other lacks. A capital that opens it shows none."""
    return len({name[0] for name in _NAMES.finditer(one) if name.start() and name[0] not in other})


def _normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _amounts(text: str) -> list[Amount]:
    return amounts_in(_normal(text))


def _without_amounts(text: str) -> str:
    chars = list(_normal(text))
    for amount in _amounts(text):
        chars[amount.start : amount.end] = " " * (amount.end - amount.start)
    return "".join(chars)


def _agree(one: Amount, other: Amount) -> bool:
    return one.kind == other.kind and one.equals(other)


def _differ(one: set[str] | set[str | None], other: set[str] | set[str | None]) -> bool:
    """Whether each has something that the other lacks."""
    return any(each and each not in other for each in one) and any(
        each and each not in one for each in other
    )


def _period(context: PassageContext) -> set[str]:
    """The numbers of an edition, a year or a quarter."""
    told = " ".join(context.trail)
    return {
        *re.findall(r"\d[\d.]*\w*", told),
        *re.findall(r"(?:19|20)\d\d\w*", context.name),
    }


def _opening(extract: Extract) -> set[str]:
    return set(terms(extract.text)[:1])
