"""Whether two sentences say the same, or something else about the same subject.

A false dispute costs a reader's trust, so each test here errs towards "no".
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

import msgspec

from rawikid.text.amounts import DATE_PARTS, Amount
from rawikid.text.terms import overlap, share
from rawikid.text.wording import is_unspaced
from rawikid.wiki.compilers.builtin.facts import Fact, Word, fact_of
from rawikid.wiki.subjects.titles import telling_terms

# How alike two texts are: 0 if unrelated, 1 if as alike as a question and its answer.
Likeness = Callable[[str, str], float]

# A sentence with this share of its words in another adds nothing to it.
COVERED = 0.85
# A sentence that only adds detail to another still overlaps this much with it.
DETAILED = 0.6
# With no embedder, or between articles, the words must overlap this much.
WORDS_ALONE = 0.7
DENIAL_OVERLAP = 0.75
# The likeness of two words that mean the same, and of two sentences that do.
SYNONYMS = 0.6
PARAPHRASES = 0.5
# Between articles, a sentence with fewer words leaves its subject to its title.
SELF_CONTAINED_WORDS = 3

# A word of these lists narrows a sentence to a case of its own, unless it names the usual one.
_QUALIFIERS = frozenset({"reach", "speed", "age", "week", "hours", "season"})
_USUAL = ("standard", "domestic", "adult", "full-time")

_EDITION = re.compile(r"\d+(?:[-./年月] ?\d+)+")


class Setting(msgspec.Struct, frozen=True):
    """Where a sentence stands. `terms` are those of the text around it."""

    title: str
    heading: str
    file_name: str
    terms: frozenset[str]


def restates(new: Fact, old: Fact) -> bool:
    """Whether `new` says nothing that `old` does not."""
    return (
        share(new.stems, old.stems) >= COVERED
        and len(new.denied) == len(old.denied)
        and all(any(_agree(one, other) for other in old.amounts) for one in new.amounts)
        and new.codes <= old.codes
        and new.names <= old.stems
        and new.contrasts <= old.contrasts
        and (new.stems <= old.stems or not any(_swaps(new.words, old.words)))
    )


def contradicts(one: Fact, other: Fact, near: bool, likeness: Likeness | None) -> bool:
    """`near` tells that the two are on one topic, so that their wording may differ freely."""
    instance = (one.instance or other.instance) and not (near and one.frame == other.frame)
    if instance or one.codes != other.codes or contrasted(one, other):
        return False
    differing = differing_kinds(one.amounts, other.amounts)
    if bool(one.denied) != bool(other.denied):
        denial, assertion = (one, other) if one.denied else (other, one)
        return not differing and _denies(denial, assertion, likeness)
    # Where the year and the sum both differ, each sum is that of its year.
    if len(differing) != 1 or not (one.stems and other.stems):
        return False
    shared = overlap(one.stems, other.stems)
    if not near and (shared < WORDS_ALONE or _size(one.words) < SELF_CONTAINED_WORDS):
        return False
    if one.names - other.stems and other.names - one.stems:
        return False
    mine, theirs = _surplus(one.words, other.words), _surplus(other.words, one.words)
    if not (mine or theirs):
        return True
    if likeness is None:
        return shared >= WORDS_ALONE and not (mine and theirs)
    # Embedders find "paid in 5 days" as like "returned in 30 days" as a paraphrase is. So either
    # one sentence only adds detail, or what the two do not share must mean the same.
    if mine and theirs:
        # Two cities are as alike as two synonyms, so a subject may not change where all else stays.
        swapped = one.words[: len(mine)] == tuple(mine) and other.words[: len(theirs)] == tuple(
            theirs
        )
        alike = not (swapped and shared) and likeness(_joined(mine), _joined(theirs)) >= SYNONYMS
    else:
        alike = shared >= DETAILED
    return alike and likeness(one.frame, other.frame) >= PARAPHRASES


def same_setting(one: Fact, here: Setting, other: Fact, there: Setting) -> bool:
    """Whether two sentences speak of one thing, given what stands above and around each."""
    in_series = set(telling_terms(here.title)) & set(telling_terms(there.title))
    if _editions(here) != _editions(there) and (in_series or all(map(_editions, (here, there)))):
        return False
    if not (one.names - other.stems <= there.terms and other.names - one.stems <= here.terms):
        return False
    for mine, theirs in ((here.heading, there.heading), (here.title, there.title)):
        first, second = fact_of(mine), fact_of(theirs)
        told = one.stems | one.codes, other.stems | other.codes
        if first.contrasts and second.contrasts and contrasted(first, second):
            return False
        if "`" in mine + theirs and first.codes - told[0] != second.codes - told[1]:
            return False
    subjects = one.names & other.names or one.codes
    return bool(subjects) or not are_siblings(here.title, here.terms, there.title, there.terms)


def are_siblings(title: str, around: frozenset[str], other: str, elsewhere: frozenset[str]) -> bool:
    """Whether each of two titles names a thing of which the other's text knows nothing."""
    mine, theirs = set(telling_terms(title)), set(telling_terms(other))
    if _EDITION.findall(title) != _EDITION.findall(other) and mine & theirs:
        return True
    unknown = {term for term in mine - theirs - elsewhere if not term.isdigit()}
    foreign = {term for term in theirs - mine - around if not term.isdigit()}
    # A word that only the title has, such as "policy", names the kind of text and not a thing.
    return bool(unknown & around and foreign & elsewhere)


def _editions(setting: Setting) -> list[str]:
    """Release notes, minutes and diaries each tell of their own version or day."""
    return _EDITION.findall(setting.title) or _EDITION.findall(setting.file_name)


def _agree(one: Amount, other: Amount) -> bool:
    return one.kind == other.kind and one.equals(other)


def differing_kinds(first: Sequence[Amount], second: Sequence[Amount]) -> list[str]:
    """One entry for each amount that stands against another of its kind. A date counts once."""
    differing = []
    for kind in {one.kind for one in first} & {one.kind for one in second}:
        unmatched = [
            [one for one in own if one.kind == kind and not any(_agree(one, two) for two in rest)]
            for own, rest in ((first, second), (second, first))
        ]
        count = min(map(len, unmatched))
        is_range = count == 2 and unmatched[0][1].start - unmatched[0][0].end <= 5
        differing += [kind] * (1 if is_range else count)
    dates = [kind for kind in differing if kind in DATE_PARTS]
    return [kind for kind in differing if kind not in DATE_PARTS] + dates[:1]


def contrasted(one: Fact, other: Fact) -> bool:
    mine = {group for group, _ in one.contrasts - other.contrasts}
    theirs = {group for group, _ in other.contrasts - one.contrasts}
    qualified = (
        group in _QUALIFIERS and not members.startswith(_USUAL)
        for group, members in one.contrasts ^ other.contrasts
    )
    return bool(mine & theirs) or any(qualified)


def _surplus(words: Sequence[Word], other: Sequence[Word]) -> list[Word]:
    """The words that another sentence lacks. A Chinese character counts each time it stands."""
    left = Counter(word.stem for word in other)
    surplus = []
    for word in words:
        if left[word.stem] <= 0:
            surplus.append(word)
        left[word.stem] -= is_unspaced(word.stem)
    return surplus


def _joined(words: Sequence[Word]) -> str:
    return ("" if is_unspaced(words[0].stem) else " ").join(word.written for word in words)


def _denies(denial: Fact, assertion: Fact, likeness: Likeness | None) -> bool:
    """Compare the two up to the clause that is denied: a reason may follow, but no condition."""
    if len(denial.denied) > 1 or denial.conditional != assertion.conditional:
        return False
    denied = [word for word in denial.words if word.clause <= denial.denied[0]]
    stems = {word.stem for word in denied}
    core = {word.stem for word in denied if word.clause == denial.denied[0]}
    last = max((word.clause for word in assertion.words if word.stem in core), default=-1)
    asserted = [word for word in assertion.words if word.clause <= last]
    if denial.conditional and denial.stems != assertion.stems:
        return False
    return (
        _size(denied) >= 2
        and overlap(stems, (word.stem for word in asserted)) >= DENIAL_OVERLAP
        and share(core, assertion.stems) >= DENIAL_OVERLAP
        and (denial.names & stems) == (assertion.names & {word.stem for word in asserted})
        and _same_frame(denied, asserted, likeness)
    )


def _size(words: Sequence[Word]) -> float:
    return sum(0.5 if is_unspaced(word.stem) else 1 for word in words)


def _same_frame(one: Sequence[Word], other: Sequence[Word], likeness: Likeness | None) -> bool:
    """Where one word stands in the place of another, it must mean the same."""
    return all(likeness and likeness(*swap) >= SYNONYMS for swap in _swaps(one, other))


def _swaps(one: Sequence[Word], other: Sequence[Word]) -> Iterator[tuple[str, str]]:
    first, second = [word.stem for word in one], [word.stem for word in other]
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    if matcher.ratio() < 0.5:
        return
    for operation, start, end, other_start, other_end in matcher.get_opcodes():
        old = [word for word in one[start:end] if word.stem not in second]
        new = [word for word in other[other_start:other_end] if word.stem not in first]
        if operation == "replace" and old and new:
            yield _joined(old), _joined(new)
