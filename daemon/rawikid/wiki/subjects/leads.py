"""How well a passage would open the article of a phrase in it.

The weights are log odds, rounded from a regression on model-labelled openings of newsletters,
a manual and statutes.
"""

import re
from math import inf

from rawikid.text import lexicon
from rawikid.text.wording import length
from rawikid.wiki.subjects.passages import READER, Run

# What the passage says of the phrase.
DEFINES = 2.0
NAMES = 1.7
ITS_SUBJECT = 1.5
# "The RPC is…" means one that was named before.
ONE_OF_ITS_KIND = -0.6
PURPOSE = 0.7
DESCRIBES = 0.4
ACTS = 0.8
BRACKETS = 0.9
INTRODUCED = 0.6
IN_LABEL = 0.4
IS_LABEL = 0.6
SUPPOSED = -0.7
OWNS = -0.3
# What the passage is like.
LABELLED = 0.6
OPENS_PARAGRAPH = 0.7
OPENS_SOURCE = 0.6
TELLS = 0.25
NESTED = -1.1
A_STEP = -0.6
UNSTOPPED = -1.1
CODE = -1.0
OF_ITS_PAGE = -1.0
TO_READER = -0.8
POINTS_BACK = -0.4
TERSE, TERSE_WORDS = -0.8, 16
LONG, LONG_WORDS = -0.01, 38

_LONGEST_LABEL = 110
_NEAR_WORDS = 4
_LABEL_END = re.compile(": |： ?")
_BEFORE_SUBJECT = lexicon.pattern("before_subject")
_DEFINED_AFTER = lexicon.pattern("defined_after")
_MEANT_BEFORE = lexicon.pattern("meant_before")
_MEANT_AFTER = lexicon.pattern("meant_after")
_PURPOSE_AFTER = lexicon.pattern("purpose_after")
_DESCRIBED_AFTER = lexicon.pattern("described_after")
_SUPPOSED_AFTER = lexicon.pattern("supposed_after")
_INTRODUCED_BEFORE = lexicon.pattern("introduced_before")
_INTRODUCES = lexicon.pattern("introduces")
_POINTS_BACK = lexicon.pattern("points_back")
_OF_ITS_PAGE = lexicon.pattern("of_its_page")


class Lead:
    """A passage's first sentence, which may start with a label such as "Brewing: "."""

    def __init__(self, passage: Run, dated: bool) -> None:
        first, text, words = passage.first, passage.text, length(passage.text)
        label = _LABEL_END.search(first.text, 0, _LONGEST_LABEL)
        self.text, self._body = first.text, label.end() if label else 0
        self._news = [found.end() for found in _INTRODUCED_BEFORE.finditer(first.text, self._body)]
        self.of_its_page = bool(first.leans or _OF_ITS_PAGE.search(text))
        self.to_reader = bool(READER.search(text))
        self.worth = (
            LABELLED * bool(label)
            + OPENS_PARAGRAPH * (first.place == 0 and not first.aside)
            + OPENS_SOURCE * (len(first.headings) <= 1 and not (dated or first.depth))
            + TELLS * bool(_INTRODUCES.search(text))
            + NESTED * (first.depth > 1)
            + A_STEP * first.numbered
            + UNSTOPPED * (not first.stopped)
            + CODE * (first.text.count("`") > 2)
            + OF_ITS_PAGE * self.of_its_page
            + TO_READER * self.to_reader
            + POINTS_BACK * bool(_POINTS_BACK.search(first.text))
            + TERSE * max(0.0, 1 - words / TERSE_WORDS)
            + LONG * max(0.0, words - LONG_WORDS)
        )

    def is_label(self, start: int) -> bool:
        return start < self._body

    def of_label(self, start: int, rest: int) -> float:
        """For a name from `start` to `rest`, where its brackets end."""
        is_all = _BEFORE_SUBJECT.fullmatch(self.text, 0, start) and self._body - rest <= 2
        return IN_LABEL + IS_LABEL * bool(is_all)

    def of_use(self, start: int, rest: int, named: bool, acts: bool) -> float:
        text = self.text
        worth = NAMES * named + ACTS * acts + SUPPOSED * bool(_SUPPOSED_AFTER.match(text, rest))
        worth += BRACKETS * (text[rest - 1] in ")）" or text[start - 1 : start] in ("(", "（"))
        worth += OWNS * text.startswith(("'s", "’s", "的", " 的"), rest)
        defined = _DEFINED_AFTER.match(text, rest)
        if not _BEFORE_SUBJECT.fullmatch(text, self._body, start):
            if _MEANT_AFTER.match(text, rest) and _MEANT_BEFORE.search(text, 0, start):
                return worth + ITS_SUBJECT + DEFINES * (not named)
            near = (length(text[end:start]) for end in self._news if end <= start)
            introduced = min(near, default=inf) <= _NEAR_WORDS
            return worth + DESCRIBES * bool(defined) + INTRODUCED * introduced
        definite = text[self._body : start].lower().startswith("the ")
        worth += ONE_OF_ITS_KIND if definite and not defined else ITS_SUBJECT
        if defined:
            return worth + DEFINES
        if _PURPOSE_AFTER.match(text, rest):
            return worth + PURPOSE
        return worth + DESCRIBES * bool(_DESCRIBED_AFTER.match(text, rest))

    def defines(self, start: int, rest: int) -> bool:
        """Whether it begins by saying what a name is or is for, which needs no date."""
        text = self.text
        return bool(
            _BEFORE_SUBJECT.fullmatch(text, self._body, start)
            and (_DEFINED_AFTER.match(text, rest) or _PURPOSE_AFTER.match(text, rest))
            and not text.startswith((" was ", " were "), rest)
        )
