"""The passage that opens a subject's article: the one that a stranger can best start with."""

import re
from collections.abc import Collection, Iterable, Sequence

from rawikid.text import lexicon
from rawikid.text.wording import length
from rawikid.wiki.subjects.mentions import whole_uses
from rawikid.wiki.subjects.store import Evidence
from rawikid.wiki.subjects.words import name_key

CANDIDATES = 40
# Added to a passage's score.
WHOLE_NAME = 0.6
FULL_NAME = 0.9
DESCRIBED = 0.8
ITS_SUBJECT = 1.2
IN_PASSING = -0.7
EARLY_WORDS = 10
OPENS_PARAGRAPH = 0.6
INTRODUCES = 0.6
EARLY = 0.5
CARRIES_ON = -0.8
TICKET = -0.7
DEFINES = 1.2
IN_TITLE = 0.7
OPENS_SOURCE = 0.6
TERSE = -1.0
TERSE_WORDS = 14
POINTS_BACK = -0.6

_DESCRIBED_AFTER = lexicon.pattern("described_after")
_DEFINED_AFTER = lexicon.pattern("defined_after")
_PURPOSE_AFTER = lexicon.pattern("purpose_after")
_NAMED_BEFORE = lexicon.pattern("named_before")
_CARRYING_ON = lexicon.pattern("carrying_on")
_POINTS_BACK = lexicon.pattern("points_back")
_INTRODUCES = lexicon.pattern("introduces")
_AFTER_LABEL = re.compile(": |： ?")
_ARTICLE = re.compile(r"(an? |the |一[个种笔] ?)?[`“]?", re.IGNORECASE)
_TICKET = re.compile(r"#\d{2}|\d\.\d+\.\d")


def opening(evidence: Sequence[Evidence], title: str, keys: Collection[str]) -> Evidence | None:
    """`evidence` has the best first. Dated sources explain a thing when they first tell of it."""
    key, candidates = name_key(title), evidence[:CANDIDATES]
    dates = sorted({one.source.date for one in evidence} - {""})

    def fitness(one: Evidence) -> float:
        text, first, date = one.passage.text, one.passage.first, one.source.date
        uses = list(whole_uses(first.text, keys))
        clauses = _clauses(uses)
        is_definition = _defines(clauses)
        return (
            one.score
            + ITS_SUBJECT * any(_is_described("", after) for after in _predicates(clauses))
            + IN_PASSING * all(length(before) > EARLY_WORDS for before, _ in clauses)
            + WHOLE_NAME * bool(uses)
            + FULL_NAME * any(found == key for found, _, _ in uses)
            + DESCRIBED * any(_is_described(before, after) for _, before, after in uses)
            + OPENS_PARAGRAPH * (first.place == 0 and not first.aside)
            + INTRODUCES * bool(_INTRODUCES.search(text))
            + EARLY * (1 - dates.index(date) / len(dates) if date else 0.5)
            + CARRIES_ON * bool(_CARRYING_ON.search(first.text))
            + POINTS_BACK * bool(_POINTS_BACK.search(first.text))
            + TERSE * max(0.0, 1 - length(text) / TERSE_WORDS) * (not is_definition)
            + IN_TITLE * (key in name_key(one.source.title))
            + OPENS_SOURCE * (len(first.headings) <= 1 and not (date or first.depth))
            + TICKET * bool(_TICKET.search(first.text))
            + DEFINES * is_definition
        )

    return max(candidates, key=fitness, default=None)


def defines(evidence: Evidence, keys: Collection[str]) -> bool:
    """Whether a passage begins by saying what the subject is or is for, which needs no date."""
    return _defines(_clauses(whole_uses(evidence.passage.first.text, keys)))


def _defines(clauses: list[tuple[str, str]]) -> bool:
    return any(
        (_DEFINED_AFTER.match(after) or _PURPOSE_AFTER.match(after))
        and not after.startswith((" was ", " were "))
        for after in _predicates(clauses)
    )


def _clauses(uses: Iterable[tuple[str, str, str]]) -> list[tuple[str, str]]:
    """What stands before and after each use of a name, without a label such as "Brewing: "."""
    return [(_AFTER_LABEL.split(before)[-1], after) for _, before, after in uses]


def _predicates(clauses: list[tuple[str, str]]) -> list[str]:
    return [after for before, after in clauses if _ARTICLE.fullmatch(before)]


def _is_described(before: str, after: str) -> bool:
    follows = _DEFINED_AFTER.match(after) or _DESCRIBED_AFTER.match(after)
    return bool(follows or _NAMED_BEFORE.search(before[-16:]))
