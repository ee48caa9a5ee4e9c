"""Choosing a source's key statements. The choice depends on the source alone."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from math import log

from rawikid.text import lexicon
from rawikid.text.terms import overlap, share, terms
from rawikid.text.wording import length
from rawikid.wiki.subjects.passages import LABEL, READER, Run

# A short source gives all that it says. A hundred passages give 23 and a thousand 41.
WHOLE_SOURCE = 14
GROWTH = 0.25
MOST = 48
# Of a longer source, past the first few, a passage is taken only if it is worth this much.
FEWEST = 6
WORTHWHILE = 0.3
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
TO_READER = 0.12
LABELLED = 0.15
# Two or three claims under a heading read better than one under each, or ten under one.
NEW_SECTION = 0.2
CROWDED_SECTION = 0.07
TERSE_WORDS = 9

_EXAMPLES = lexicon.pattern("examples")
_DEFINING = lexicon.pattern("defining")
_FIGURE = re.compile(r"(?<![\w.`-])\d|[\u4e00-\u9fff]\d", re.ASCII)


def key_passages(found: Sequence[Run], title: str) -> list[Run]:
    """The passages that tell most about the source, the best first."""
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
    return [found[index] for index in chosen]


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
            - TO_READER * bool(READER.search(text))
            - LABELLED * bool(LABEL.match(text))
        )
    return scores
