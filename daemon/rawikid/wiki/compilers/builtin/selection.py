"""Choosing a source's key statements. The choice depends on the source alone."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log

import msgspec

from rawikid.text import lexicon
from rawikid.text.terms import overlap, share, terms
from rawikid.text.wording import is_unspaced, length
from rawikid.wiki.compilers.builtin.statements import Sentence
from rawikid.wiki.editor.quotations import Quote, Statement

# A short source gives all that it says. A hundred passages give 23 and a thousand 41.
WHOLE_SOURCE = 14
GROWTH = 0.25
MOST = 48
# Of a longer source, past the first few, a passage is taken only if it is worth this much.
FEWEST = 6
WORTHWHILE = 0.3
# Sentences that lean on the first are kept with it, up to this many words in all.
PASSAGE_WORDS = 85
# Only the best are weighed against each other, so that a book takes no quadratic time.
SHORTLIST = 300
# Two passages of one source that overlap this much repeat each other.
REPEAT = 0.75

# What adds to a passage's centrality, which lies between 0 and 1.
FIRST_OF_SOURCE = 1.0
IN_LEAD = 0.25
FIRST_OF_SECTION = 0.3
FIRST_OF_PARAGRAPH = 0.1
NAMES_TITLE = 0.25
DEFINES = 0.15
HAS_FIGURE = 0.12
LARGE_SECTION = 0.08
# What takes away from it.
ASIDE = 0.3
IN_LIST = 0.22
IN_STEPS = 0.25
DEEP_HEADING = 0.1
UNSTOPPED = 0.3
TERSE = 0.35
ADDRESSES_READER = 0.12
LABELLED = 0.15
# Two or three claims under a heading read better than one under each, or ten under one.
NEW_SECTION = 0.2
CROWDED_SECTION = 0.07
TERSE_WORDS = 9

_EXAMPLES = lexicon.pattern("examples")
_DEFINING = lexicon.pattern("defining")
_OWN_SUBJECT = re.compile(r"This \w+|该|該|此(?![外时后前])")
_READER = re.compile(r"\b(?:[Ww]e|I|[Pp]lease)\b|[你您我]|请(?!求)|注意|这里|此处")
_LABEL = re.compile(r"[^，。,.]{1,30}(?:：|: )")
_FIGURE = re.compile(r"(?<![\w.`-])\d|[\u4e00-\u9fff]\d", re.ASCII)


class Run(msgspec.Struct, frozen=True):
    """A sentence that stands alone, with those after it that lean on it."""

    sentences: tuple[Sentence, ...]

    @property
    def first(self) -> Sentence:
        return self.sentences[0]

    @property
    def text(self) -> str:
        texts = [sentence.text for sentence in self.sentences]
        return ("" if is_unspaced(texts[0]) else " ").join(texts)

    @property
    def self_contained(self) -> bool:
        """An item, a labelled value or advice to the reader is about the page that it is on."""
        first = self.first
        on_its_page = _READER.search(first.text) or _LABEL.match(first.text)
        return first.stopped and not (first.depth or first.leans or on_its_page)

    def statement(self, heading: str = "") -> Statement:
        quotes = tuple(Quote(one.quote, near=one.offset) for one in self.sentences)
        return Statement(self.text, quotes, heading)


def passages(sentences: Iterable[Sentence]) -> list[Run]:
    """A sentence that leans on one that is no statement is left out, unless that leaves none."""
    groups: list[list[Sentence]] = []
    orphans: list[Sentence] = []
    previous = None
    for sentence in sentences:
        opens = sentence.place == 0 and (not previous or previous.headings != sentence.headings)
        # At the top of a section, "this option" is the heading.
        if not sentence.leans or (opens and _OWN_SUBJECT.match(sentence.text)):
            groups.append([sentence])
        elif groups and groups[-1][-1] is previous and previous and _follows(groups[-1], sentence):
            groups[-1].append(sentence)
        elif not groups:
            orphans.append(sentence)
        previous = sentence
    return [Run(tuple(group)) for group in groups or ([orphan] for orphan in orphans)]


def _follows(group: list[Sentence], sentence: Sentence) -> bool:
    words = sum(length(one.text) for one in (*group, sentence))
    adjacent = sentence.place == group[-1].place + 1 and sentence.offset - group[-1].end < 10
    return adjacent and words <= PASSAGE_WORDS


def key_passages(found: Sequence[Run], title: str) -> list[Run]:
    """The passages that tell most about the source, in its order."""
    found = [passage for passage in found if not _is_example(passage)] or found
    termed = [frozenset(terms(passage.text)) for passage in found]
    scores = _scores(found, termed, frozenset(terms(title)))
    waiting = heapq.nlargest(SHORTLIST, range(len(found)), key=scores.__getitem__)
    budget = min(MOST, round(WHOLE_SOURCE * max(1, len(found) / WHOLE_SOURCE) ** GROWTH))
    taken: Counter[tuple[str, ...]] = Counter()
    chosen: list[int] = []

    def worth(index: int) -> float:
        before = taken[found[index].first.headings]
        return scores[index] - (CROWDED_SECTION * (before - 1) if before else NEW_SECTION)

    while waiting and len(chosen) < budget:
        best = max(waiting, key=worth)
        if len(chosen) >= FEWEST and len(found) > WHOLE_SOURCE and worth(best) < WORTHWHILE:
            break
        waiting.remove(best)
        if len(found) > WHOLE_SOURCE:
            repeats = any(overlap(termed[best], termed[other]) >= REPEAT for other in chosen)
        else:
            repeats = any(found[best].text == found[other].text for other in chosen)
        if not repeats:
            chosen.append(best)
            taken[found[best].first.headings] += 1
    return [found[index] for index in sorted(chosen)]


def _is_example(passage: Run) -> bool:
    """A sentence that only makes sense beside its example's code."""
    return any(map(_EXAMPLES.search, passage.first.headings[1:])) and not _DEFINING.search(
        passage.text
    )


def _scores(
    found: Sequence[Run], termed: Sequence[frozenset[str]], title: frozenset[str]
) -> list[float]:
    counts = Counter(term for own in termed for term in own)
    central = [
        # Whole numbers add up alike in any order, and a set's order differs between processes.
        sum(round(100 * log(counts[term])) for term in own) / (len(own) + 8) ** 0.7
        for own in termed
    ]
    top = max(central, default=0) or 1
    sizes = Counter(passage.first.headings for passage in found)
    scores = []
    for index, passage in enumerate(found):
        first, text = passage.first, passage.text
        opens = not index or found[index - 1].first.headings != first.headings
        scores.append(
            central[index] / top / 2
            + FIRST_OF_SOURCE * (index == 0 and first.stopped and not (first.depth or first.aside))
            + IN_LEAD * (first.headings == found[0].first.headings and index < 5)
            + FIRST_OF_SECTION * opens
            + FIRST_OF_PARAGRAPH * (first.place == 0)
            + NAMES_TITLE * share(title, termed[index])
            + DEFINES * bool(_DEFINING.search(text))
            + HAS_FIGURE * bool(_FIGURE.search(text))
            + LARGE_SECTION * log(min(sizes[first.headings], 12))
            - ASIDE * first.aside
            - IN_LIST * min(first.depth, 2)
            - IN_STEPS * first.numbered
            - DEEP_HEADING * max(0, len(first.headings) - 2)
            - UNSTOPPED * (not first.stopped)
            - TERSE * (length(text) < TERSE_WORDS)
            - ADDRESSES_READER * bool(_READER.search(text))
            - LABELLED * bool(_LABEL.match(text))
        )
    return scores
