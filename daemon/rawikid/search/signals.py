"""What speaks for each candidate, as numbers that mean the same in any base, for any embedder."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawiki.protocol.search import Mode
from rawikid.models.values import Embedder
from rawikid.projection.records import IndexedChunk
from rawikid.projection.vectors.nearest import Similarity
from rawikid.search.matching import bm25, density, match, phrases, telling, with_implied
from rawikid.search.question import Question
from rawikid.search.weights import Scores, Weights
from rawikid.text.scripts import is_foreign

K1, B = 1.2, 0.9
# About two sentences, and a few words.
NEARBY_TOKENS, ADJACENT_TOKENS = 48, 8
# Shorter than this share of the mean, a passage gains no more, or one word would beat all.
_SHORTEST = 0.25
# The training questions are sentences, so the weights say nothing of fewer terms than this.
_FEWEST_TERMS = 6
# The passage of this rank by meaning shows what chance alone reaches in a base.
_CROWD_RANK = 20
# Between these numbers of chunks, a base goes from few matches by chance to many.
_SMALL, _LARGE = 50, 300


class Signals(msgspec.Struct, frozen=True):
    """`values` has, for each signal, a number for each passage. docs/search.md explains them.

    Where the question names a day, a passage is `on_day` if it has it, and `off_day` if it has
    neither that nor a word of the rest of the question.
    """

    values: dict[str, Scores]
    has_vector: NDArray[np.bool_]
    foreign: NDArray[np.bool_]
    mode: Mode
    embedder: str
    on_day: NDArray[np.bool_]
    off_day: NDArray[np.bool_]


def measure(
    question: Question,
    weights: Weights,
    mean_length: float,
    passages: Sequence[IndexedChunk],
    vectors: tuple[Embedder, Similarity] | None,
    mode: Mode,
    searched: int = 0,
) -> Signals:
    """`searched` counts the texts among which the closest in meaning were looked for."""
    matches = match(passages, weights)
    counts = with_implied(matches.counts.sum(axis=1), weights)
    worded = (counts * weights.makes).any(axis=1)
    lengths = matches.lengths / mean_length
    whole, typed = phrases(matches, passages, question)
    meaning = np.full(len(passages), np.nan)
    if vectors:
        embedder, found = vectors
        meaning[:] = (found.cosine - embedder.background) / (embedder.related - embedder.background)
    has_vector = ~np.isnan(meaning)
    closest = np.concatenate([np.sort(meaning[has_vector])[::-1], np.zeros(_CROWD_RANK)])
    words = bm25(counts, lengths, weights.idf / weights.total, K1, B) * worded
    ones = np.ones(len(passages))
    values = {
        "bm25": words,
        "root": np.sqrt(words),
        "nearby": density(matches, weights, NEARBY_TOKENS) * worded,
        "adjacent": density(matches, weights, ADJACENT_TOKENS) * worded,
        "telling": telling(counts, weights) * worded,
        "phrase": (whole.astype(np.float64) + typed) / 2 * worded,
        "meaning": np.nan_to_num(meaning),
        "length": np.log(np.maximum(lengths, _SHORTEST)),
        "terms": ones * np.log(max(len(question.terms), _FEWEST_TERMS)),
        "topic": ones * closest[0],
        "crowd": ones * closest[_CROWD_RANK - 1],
        "size": ones * np.log(min(max(searched, _SMALL), _LARGE) / _SMALL),
        "bias": ones,
    }
    name = vectors[0].key.rpartition("@")[0] if vectors else ""
    foreign = [is_foreign(passage.row.text, question.script) for passage in passages]
    days = [at for at, term in enumerate(weights.terms) if term.value in question.days]
    rest = weights.makes.copy()
    rest[[part for day in days for part in weights.implied[day]]] = False
    on_day, off_day = counts[:, days].sum(axis=1) > 0, counts[:, rest].sum(axis=1) == 0
    return Signals(values, has_vector, np.array(foreign, np.bool_), mode, name, on_day, off_day)
