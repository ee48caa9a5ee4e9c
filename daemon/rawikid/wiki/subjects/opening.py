"""The passage that opens a subject's article: the one that a stranger can best start with."""

import re
from collections.abc import Sequence

from rawikid.text import lexicon
from rawikid.wiki.subjects.mentions import DEFINING
from rawikid.wiki.subjects.store import Evidence
from rawikid.wiki.subjects.words import name_key, phrases, words_in

CANDIDATES = 30
# Added to a passage's score.
FULL_NAME = 0.7
OPENS_PARAGRAPH = 0.7
INTRODUCES = 0.6
EARLY = 0.5
CARRIES_ON = -0.8
TICKET = -0.7
DEFINES = 0.5

_CARRYING_ON = lexicon.pattern("carrying_on")
_INTRODUCES = lexicon.pattern("introduces")
_TICKET = re.compile(r"#\d{2}|\d\.\d+\.\d")


def opening(evidence: Sequence[Evidence], title: str) -> Evidence | None:
    """`evidence` has the best first. Dated sources explain a thing when they first tell of it."""
    key, candidates = name_key(title), evidence[:CANDIDATES]
    dates = sorted({one.source.date for one in evidence} - {""})

    def fitness(one: Evidence) -> float:
        text, first, date = one.passage.text, one.passage.first, one.source.date
        return (
            one.score
            + FULL_NAME * any(found == key for _, _, found in phrases(words_in(first.text)))
            + OPENS_PARAGRAPH * (first.place == 0 and not first.aside)
            + INTRODUCES * bool(_INTRODUCES.search(text))
            + EARLY * (1 - dates.index(date) / len(dates) if date else 0.5)
            + CARRIES_ON * bool(_CARRYING_ON.search(first.text))
            + TICKET * bool(_TICKET.search(first.text))
            + DEFINES * (one.score >= DEFINING)
        )

    return max(candidates, key=fitness, default=None)
