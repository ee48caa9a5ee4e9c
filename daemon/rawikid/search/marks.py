"""Where a question's terms stand in a text, in characters."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

import msgspec
import numpy as np

from rawikid.projection.chunking import HIDDEN
from rawikid.projection.passages import BETWEEN
from rawikid.search.matching import occurrences, phrase_starts
from rawikid.search.question import Question
from rawikid.search.weights import Weights
from rawikid.text.aliases import aliases
from rawikid.text.tokens import CHARACTER_BITS, WORD, tokenize

Span = tuple[int, int]

_PHRASE = -1


class Mark(msgspec.Struct, frozen=True, order=True):
    start: int
    end: int
    term: int
    worth: float


class Marker:
    """Gives a text's marks in order. The whole question, where it stands as a phrase, is one."""

    def __init__(self, question: Question, weights: Weights) -> None:
        self._question, self._weights = question, weights
        self._found: dict[str, list[Mark]] = {"": []}

    def __call__(self, text: str) -> list[Mark]:
        self.prepare([text])
        return self._found[text]

    def prepare(self, texts: Iterable[str]) -> None:
        """Many short texts take little longer in one go than one of them alone."""
        if not (new := [text for text in dict.fromkeys(texts) if text not in self._found]):
            return
        starts = list(accumulate((len(text) + len(BETWEEN) for text in new), initial=0))
        found: list[list[Mark]] = [[] for _ in new]
        for mark in _marks(BETWEEN.join(new), self._question, self._weights):
            at = bisect_right(starts, mark.start) - 1
            if (end := mark.end - starts[at]) <= len(new[at]):
                found[at].append(Mark(mark.start - starts[at], end, mark.term, mark.worth))
        self._found.update(zip(new, found, strict=True))


def _marks(text: str, question: Question, weights: Weights) -> list[Mark]:
    tokens = tokenize(text)
    found = occurrences(tokens.values, weights)
    values = weights.values[found.terms]
    firsts = found.places - ((values >= 1 << CHARACTER_BITS) & (values < WORD))
    others = aliases(text, tokens)
    held, numbers = weights.numbers_of(others.terms)
    terms = np.concatenate([found.terms, numbers])
    starts = np.concatenate([tokens.starts[firsts], others.starts[held]])
    ends = np.concatenate([tokens.ends[found.places], others.ends[held]])
    columns = (column[weights.makes[terms]].tolist() for column in (starts, ends, terms))
    marks = [
        Mark(start, end, each, float(weights.idf[each]))
        for start, end, term in zip(*columns, strict=True)
        for each in (term, *weights.implied.get(term, ()))
    ]
    typed = question.text.casefold()
    for first in phrase_starts(tokens.values, question.sequence).tolist():
        start, end = int(tokens.starts[first]), int(tokens.ends[first + len(question.sequence) - 1])
        if HIDDEN not in text[start:end]:
            as_typed = text[start:end].casefold() in typed
            marks.append(Mark(start, end, _PHRASE, weights.total * (1 + as_typed) / 2))
    return sorted(marks)


def worth(marks: Iterable[Mark]) -> float:
    """Each term counts once."""
    return sum({mark.term: mark.worth for mark in sorted(marks, key=lambda m: m.worth)}.values())


def merged(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined
