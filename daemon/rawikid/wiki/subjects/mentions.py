"""How one source uses each phrase, and which of its passages say most about it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import log
from zlib import crc32

import msgspec

from rawikid.sources.document import Document
from rawikid.text import lexicon
from rawikid.text.wording import length
from rawikid.wiki.subjects import signs
from rawikid.wiki.subjects.leads import Lead
from rawikid.wiki.subjects.passages import Run
from rawikid.wiki.subjects.words import Role, Word, name_key, phrases, wording_key, words_in

# Of a book, only so many passages are taken apart, evenly spread.
MOST_PASSAGES = 5000
# Kept for each phrase and source.
BEST_PASSAGES = 3

# As a lead, the score of a phrase that never stands alone in the first sentence of a passage.
NO_LEAD = -3.0

# Two names in a title or in front matter count as much as this many sources that pair them.
DECLARED = 100
SURNAME = 3

# What makes a passage one about a phrase.
DEFINES = 2.4
NAMES = 1.4
OPENS = 0.9
STANDS_ALONE = 0.8
HEADED = 0.9
RECURS = 0.45
FIRST_IN_PARAGRAPH = 0.3
# What makes it a poor claim anywhere.
INSTANCE = 1.0
TO_READER = 0.8
OF_ITS_PAGE = 1.6
UNSTOPPED = 0.9
TERSE = 0.7
LONG = 0.02  # for each word beyond the usual
USUAL_WORDS = 38

_DETERMINERS = lexicon.words("determiners")
_BEFORE_NOUNS = _DETERMINERS | lexicon.words("prepositions") | lexicon.words("before_nouns")
_AFTER_NOUNS = lexicon.words("after_nouns")
_BEFORE_VERBS = lexicon.words("before_verbs")
_INSTANCE = lexicon.pattern("supposing")
_DEFINED_AFTER = lexicon.pattern("defined_after")
_NAMED_BEFORE = lexicon.pattern("named_before")
_SAYS = lexicon.pattern("person_after")
_PERSON_BEFORE = lexicon.words("person_before")
_BEFORE_PLACES = ("in", "near", "from")
_VERB_TAGS = frozenset(("v", "d", "ad", "l", "i"))
_VERSION = re.compile(r"`? ?v?\d+\.\d")
_NUMBER = re.compile(r" #?\d")
_ASIDE = re.compile(r"`?(?: ?[(（][^()（）]{1,60}[)）])?[`”\"]?")


class Usage(msgspec.Struct, array_like=True, gc=False):
    """Counts that add up over sources. All but the first two count uses."""

    sources: int = 0
    marked: int = 0  # sources that set it off, define it or give its acronym
    uses: int = 0
    ending: int = 0  # no further word of a name follows
    beginning: int = 0
    alone: int = 0  # both
    nominal: int = 0  # after "the" or "of"
    verbal: int = 0  # after "to" or "can", or before "the"
    capital: int = 0  # inside a sentence
    lower: int = 0
    supposed: int = 0  # in an example
    acting: int = 0  # as people do
    personal: int = 0  # the same, with a name like a person's
    versioned: int = 0
    numbered: int = 0  # as in "Figure 3"
    located: int = 0  # after "in"
    with_verb: int = 0  # a Chinese word of it can be a verb or an adverb


class Mention(msgspec.Struct, gc=False):
    """`best` are the places of its best passages, each after its score, and so is its `lead`."""

    form: str
    words: str  # their keys, parted by spaces
    setting: int  # a checksum of the words around its first use
    usage: Usage
    best: list[tuple[float, int]]
    lead: tuple[float, int] = (NO_LEAD, 0)


class Mentions(msgspec.Struct, frozen=True):
    phrases: dict[str, Mention]
    pairs: dict[tuple[str, str], int]
    words: int


def mentions_in(document: Document, found: Sequence[Run], title: str) -> Mentions:
    marked = signs.marked_names(document, [one for run in found for one in run.sentences])
    mentions: dict[str, Mention] = {}
    declared = [(title, alias) for alias in signs.declared_aliases(document) if title]
    pairs = dict(signs.name_pairs(title, words_in(title)))
    # At the end of a long title, the name in brackets may be that of all of it.
    declared += (pair for pair in pairs if title.find(pair[0]) <= len(pair[0]))
    pairs |= dict.fromkeys(declared, DECLARED)
    scores: dict[str, list[tuple[float, int, tuple[str, ...]]]] = {}
    headed: dict[tuple[str, ...], set[str]] = {}
    total = 0
    for place in range(0, len(found), 1 + len(found) // MOST_PASSAGES):
        passage = found[place]
        text, first = passage.text, passage.first
        words = words_in(text)
        total += len(words)
        context = (*first.headings[-1:], first.label)
        if context not in headed:
            headed[context] = {key for one in context for _, _, key in phrases(words_in(one))}
        for pair, weight in signs.name_pairs(text, words):
            pairs[pair] = max(weight, pairs.get(pair, 0))
        lead, supposed = Lead(passage, bool(document.date)), bool(_INSTANCE.search(text))
        worth = _quality(passage, lead, supposed)
        about, leading = _count(text, words, lead, supposed, mentions)
        for key, score in leading.items():
            if (score := round(score + lead.worth, 2)) > mentions[key].lead[0]:
                mentions[key].lead = score, place
        for key, score in about.items():
            score += worth + HEADED * (key in headed[context])
            scores.setdefault(key, []).append((score, place, context))
    marked.update(name_key(other) for _, other in pairs)
    for key, mention in mentions.items():
        mention.usage.marked |= key in marked
        mention.best = _best(scores[key])
        if mention.lead[0] == NO_LEAD:
            mention.lead = NO_LEAD, mention.best[0][1]
    return Mentions(mentions, pairs | dict.fromkeys(_surnames(mentions), SURNAME), total)


def _best(scored: list[tuple[float, int, tuple[str, ...]]]) -> list[tuple[float, int]]:
    """A passage gains if others under its heading have the phrase too."""
    if len(scored) == 1:
        return [(round(scored[0][0], 2), scored[0][1])]
    near = Counter(context for _, _, context in scored)
    ranked = ((round(s + RECURS * log(near[c]), 2), place) for s, place, c in scored)
    return sorted(ranked, key=lambda one: (-one[0], one[1]))[:BEST_PASSAGES]


def _surnames(mentions: Mapping[str, Mention]) -> Iterator[tuple[str, str]]:
    """A person's full name, with the part by which the same source goes on to call them."""
    for full in mentions.values():
        if (
            full.usage.acting
            and " " in full.form
            and all(one[0].isupper() for one in full.form.split())
        ):
            for key in full.words.split()[1:]:
                if (part := mentions.get(key)) and part.usage.acting and part.usage.alone:
                    yield full.form, part.form


def _quality(passage: Run, lead: Lead, supposed: bool) -> float:
    """How well a passage would read in any article: 0 at best but for opening a paragraph."""
    text, first = passage.text, passage.first
    words = length(text)
    return (
        FIRST_IN_PARAGRAPH * (first.place == 0 and not first.aside)
        - INSTANCE * supposed
        - TO_READER * lead.to_reader
        - OF_ITS_PAGE * lead.of_its_page
        - UNSTOPPED * (not first.stopped)
        - TERSE * (words < 7)
        - LONG * max(0, words - USUAL_WORDS)
    )


def whole_uses(text: str, keys: Collection[str]) -> Iterator[tuple[int, int]]:
    """Where each use of a name that is no part of a longer one starts, and its brackets end."""
    words = words_in(text)
    begins, ends = _bounds(text, words)
    for first, last, key in phrases(words):
        if key in keys and begins[first] and ends[last]:
            yield words[first].start, _after_brackets(text, words[last])


def is_only_within(text: str, keys: Collection[str], longer: Collection[str]) -> bool:
    """Whether a text has a name only in a longer one: "green tea" says little of tea."""
    if not any(name in wording_key(text) for name in longer):
        return False
    found = list(phrases(words_in(text)))
    around = [(first, last) for first, last, key in found if key in longer]
    own = ((first, last) for first, last, key in found if key in keys)
    return all(any(a <= first and last <= b for a, b in around) for first, last in own)


def _after_brackets(text: str, tail: Word) -> int:
    aside = _ASIDE.match(text, tail.end)
    return aside.end() if aside else tail.end


def _count(
    text: str, words: list[Word], lead: Lead, supposed: bool, mentions: dict[str, Mention]
) -> tuple[dict[str, float], dict[str, float]]:
    """Count a passage's uses of phrases. Gives how much it is about each, and leads with it."""
    begins, ends = _bounds(text, words)
    spelled = ["" if word.role is Role.NUMBER else f"{word.lower} " for word in words]
    verbs = [0, *accumulate(word.tag in _VERB_TAGS for word in words)]
    capital = [not word.tag and not text[word.start : word.end].islower() for word in words]
    about: dict[str, float] = {}
    in_label: dict[str, float] = {}
    in_body: dict[str, float] = {}
    for first, last, key in phrases(words):
        head, tail = words[first], words[last]
        form = text[head.start : tail.end]
        opens = not first or text[max(head.start - 2, 0)] in ".:!?"
        if (mention := mentions.get(key)) is None:
            keys = " ".join(word.key for word in words[first : last + 1])
            mention = mentions[key] = Mention(
                form, keys, _setting(spelled, first, last), Usage(sources=1), []
            )
        usage = mention.usage
        if not opens and not usage.capital + usage.lower:
            mention.form = form
        before = words[first - 1].lower if head.joined else ""
        after = words[last + 1] if last + 1 < len(words) and words[last + 1].joined else None
        usage.uses += 1
        usage.beginning += begins[first]
        usage.ending += ends[last]
        usage.alone += begins[first] and ends[last]
        usage.nominal += before in _BEFORE_NOUNS or bool(after and after.lower in _AFTER_NOUNS)
        usage.with_verb += verbs[last + 1] > verbs[first]
        usage.verbal += before in _BEFORE_VERBS or bool(after and after.lower in _DETERMINERS)
        shows_case = not opens or first < last
        usage.capital += shows_case and capital[first] and capital[last]
        usage.lower += form.islower()
        usage.supposed += supposed
        usage.numbered += _NUMBER.match(text, tail.end) is not None
        score = STANDS_ALONE * (0.4 * begins[first] + 0.6 * ends[last]) - 0.012 * min(first, 40)
        if begins[first] and ends[last]:
            leads = opens or (first == 1 and before in _DETERMINERS)
            rest = _after_brackets(text, tail)
            acts = before in _PERSON_BEFORE or _SAYS.match(text, rest) is not None
            defined = _DEFINED_AFTER.match(text, rest) is not None
            named = _NAMED_BEFORE.search(text, max(0, head.start - 16), head.start) is not None
            usage.acting += acts
            usage.personal += head.tag == "nr" if head.tag else acts and not form.islower()
            usage.versioned += _VERSION.match(text, tail.end) is not None
            usage.located += head.tag == tail.tag == "ns" or (
                before in _BEFORE_PLACES and form.istitle()
            )
            usage.marked |= (defined and leads) or named
            score += OPENS * leads + max(DEFINES * defined * (1 if leads else 0.4), NAMES * named)
            if lead.is_label(head.start):
                in_label[key] = lead.of_label(head.start, rest)
            elif rest < len(lead.text):
                worth = lead.of_use(head.start, rest, named, acts)
                in_body[key] = max(worth, in_body.get(key, worth))
        about[key] = max(score, about.get(key, score))
    return about, in_body | {key: one + in_body.get(key, 0) for key, one in in_label.items()}


def _setting(words: list[str], first: int, last: int) -> int:
    return crc32("".join(words[max(0, first - 2) : first] + words[last + 1 : last + 3]).encode())


def _bounds(text: str, words: list[Word]) -> tuple[list[bool], list[bool]]:
    """For each word, whether a name can begin with it, and whether one can end with it."""
    begins, ends = [True] * len(words), [True] * len(words)
    for place, (one, other) in enumerate(pairwise(words)):
        if other.joined:
            hyphen, parted = text[one.end : other.start] == "-", _parted(one, other)
            of_a_name = hyphen and not other.lower.endswith("ed")
            begins[place + 1] = not hyphen and (one.role is not Role.CONTENT or parted)
            ends[place] = not of_a_name and (other.role is not Role.CONTENT or parted)
    return begins, ends


def _parted(one: Word, other: Word) -> bool:
    """Whether two content words likely belong to different phrases."""
    if bool(one.tag) != bool(other.tag):
        return "v" in (one.tag, other.tag)
    return one.end < other.start and other.lower.endswith(("ed", "ly")) and len(other.lower) > 5
