"""What speaks for each candidate, as numbers that mean the same in any base, for any embedder."""

from collections.abc import Sequence

import msgspec
import numpy as np

from rawiki.protocol.search import Mode
from rawikid.models.values import Embedder
from rawikid.projection.nearest import Similarity
from rawikid.projection.records import Passage
from rawikid.search.matching import TEXT, bm25, density, match, phrases
from rawikid.search.question import Question, script_of
from rawikid.search.weights import Scores, Weights

K1, B = 1.2, 0.75
# About a sentence.
WINDOW_TOKENS = 24


class Signals(msgspec.Struct, frozen=True):
    """Each has a value for each passage. The first five are shares of the question's idf."""

    bm25: Scores
    coverage: Scores  # of the terms that it holds
    proximity: Scores  # of those within one sentence's length
    title: Scores  # of those in its file's name, title or headings
    phrase: Scores  # 1 if it holds the question as typed, and half if its words in order
    meaning: Scores  # 0 for an unrelated passage, 1 for one that answers; NaN without a vector
    foreign: Scores  # 1 if it is in another script than the question
    known: float  # the share of the question's idf that is anywhere in the base
    terms: int
    mode: Mode


def measure(
    question: Question,
    weights: Weights,
    mean_length: float,
    passages: Sequence[Passage],
    vectors: tuple[Embedder, Similarity] | None,
    mode: Mode,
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
        bm25=bm25(counts, matches.lengths / mean_length, shares, K1, B),
        coverage=((counts > 0) * shares).sum(axis=1),
        proximity=density(matches, weights, WINDOW_TOKENS) * worded,
        title=(matches.counts[:, :TEXT].any(axis=1) * shares).sum(axis=1) * worded,
        phrase=(whole.astype(np.float64) + typed) / 2 * worded,
        meaning=meaning.astype(np.float64),
        foreign=np.array([script_of(p.row.text) != question.script for p in passages], np.float64),
        known=weights.known,
        terms=len(question.terms),
        mode=mode,
    )
