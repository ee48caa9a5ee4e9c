"""What speaks for each candidate, as numbers that mean the same in any base and for any embedder."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.models.values import Embedder
from rawikid.projection.nearest import Similarity
from rawikid.projection.records import Passage
from rawikid.search.matching import LABEL, TEXT, bm25, density, match, phrases
from rawikid.search.question import Question, script_of
from rawikid.search.weights import Scores, Weights

K1, B = 1.2, 0.75
# About a sentence.
WINDOW_TOKENS = 24


class Signals(msgspec.Struct, frozen=True):
    bm25: Scores
    coverage: Scores
    proximity: Scores
    title: Scores
    phrase: Scores
    meaning: Scores
    worded: NDArray[np.bool_]
    known: float
    terms: int
    foreign: float


def measure(
    question: Question,
    weights: Weights,
    mean_length: float,
    passages: Sequence[Passage],
    vectors: tuple[Embedder, Similarity] | None,
) -> Signals:
    matches = match(passages, weights)
    worded = (matches.counts.sum(axis=1) * weights.makes).any(axis=1)
    counts = matches.counts.sum(axis=1) * worded[:, None]
    shares = weights.idf / weights.total
    whole, typed = phrases(matches, passages, question)
    meaning = np.full(len(passages), np.nan)
    if vectors:
        embedder, found = vectors
        meaning = (found.cosine - embedder.background) / (embedder.related - embedder.background)
    return Signals(
        bm25(counts, matches.lengths / mean_length, shares, K1, B),
        ((counts > 0) * shares).sum(axis=1),
        density(matches, weights, WINDOW_TOKENS) * worded,
        (matches.counts[:, :TEXT].any(axis=1) * shares).sum(axis=1) * worded,
        (whole.astype(np.float64) + typed) / 2 * worded,
        meaning.astype(np.float64),
        worded,
        weights.known,
        len(question.terms),
        0.0,
    )
