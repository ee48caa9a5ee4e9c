"""How much each term of a question says in one base."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.projection.keywords.lookup import Lookup, Term
from rawikid.search.question import Question
from rawikid.text.tokens import Terms

Scores = NDArray[np.float64]

# A longer question keeps its rarest terms; more would cost time and hardly change the order.
MOST_TERMS = 64
# As if the base held this many more chunks, with none of the terms. Without them, a word in the
# only file of a base would weigh a fifth of a word that is nowhere.
_UNSEEN_CHUNKS = 20


class Weights(msgspec.Struct, frozen=True):
    """The terms that the base holds, sorted by value. `makes` marks those that can make a hit.

    `total` is the idf of the whole question, unseen terms included. Dividing by it makes a score
    absolute: it fades by itself when the question's words are not in the base.
    """

    terms: list[Term]
    values: Terms
    idf: Scores
    makes: NDArray[np.bool_]
    total: float

    def making(self) -> dict[Term, float]:
        return {self.terms[at]: float(self.idf[at]) for at in np.flatnonzero(self.makes)}


def weigh(question: Question, lookup: Lookup) -> Weights:
    terms = question.terms + question.characters
    held = np.array(lookup.frequencies(terms), np.float64)
    idf = np.log1p((lookup.size + _UNSEEN_CHUNKS - held + 0.5) / (held + 0.5))
    makes = np.arange(len(terms)) < len(question.terms)
    rarest = np.argsort(-idf, kind="stable")
    seen = rarest[held[rarest] > 0]
    kept = np.concatenate([seen[makes[seen]][:MOST_TERMS], seen[~makes[seen]][:MOST_TERMS]])
    total = idf.sum() * idf[kept].sum() / idf[seen].sum() if seen.size else 1.0
    values = np.array([term.value for term in terms], np.int64)
    kept = kept[values[kept].argsort()]
    return Weights([terms[at] for at in kept], values[kept], idf[kept], makes[kept], float(total))
