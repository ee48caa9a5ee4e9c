"""Where a question's terms stand in one text, in characters."""

from collections.abc import Iterable

import msgspec
import numpy as np

from rawikid.projection.chunking import HIDDEN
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


def marks_in(text: str, question: Question, weights: Weights) -> list[Mark]:
    """In order. The whole question, where it stands as a phrase, is one more mark."""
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
