"""Gathering the passages of one base that are worth scoring, with all that speaks for each."""

from collections.abc import Sequence

import msgspec
import numpy as np

from rawikid.models.values import Embedder, Floats
from rawikid.projection.backlog import centre
from rawikid.projection.lookup import Lookup
from rawikid.projection.nearest import Similarity, nearest, similarity
from rawikid.projection.records import Passage
from rawikid.projection.segments import Segment
from rawikid.search.filters import Reach
from rawikid.search.matching import match, postings_scores
from rawikid.search.question import Question
from rawikid.search.weights import Weights

# Enough for the largest `top_k`. The pools never depend on it, so neither does a score.
BY_WORDS = 64
BY_MEANING = 24
BY_PHRASE = 12
# Copies of one text in several files, which would otherwise fill the pool.
_COPIES = 4
# A longer question is pasted text, which its rare terms find by themselves.
_LONGEST_PHRASE = 32


class Meaning(msgspec.Struct, frozen=True):
    """A question's vector, and the vectors of a base."""

    embedder: Embedder
    query: Floats
    segments: Sequence[Segment]


def by_words(question: Question, weights: Weights, lookup: Lookup, reach: Reach) -> list[Passage]:
    if not (making := weights.making()):
        return []
    passages = lookup.best(making, reach.scope, BY_WORDS)
    if len(passages) < BY_WORDS:
        return passages
    scores = postings_scores(match(passages, weights), weights, lookup.mean_length)
    order = np.lexsort(([passage.key for passage in passages], -scores))
    chosen = [passages[at] for at in order[:BY_WORDS].tolist()]
    if len(making) == len(question.terms) and 1 < len(question.sequence) <= _LONGEST_PHRASE:
        chosen += lookup.with_phrase(question.sequence, reach.scope, BY_PHRASE)
    return chosen


def by_meaning(meaning: Meaning, lookup: Lookup, reach: Reach, count: int) -> list[Passage]:
    if not meaning.segments:
        return []
    found = nearest(
        meaning.segments, meaning.query, centre(meaning.embedder), reach.digests(), count
    )
    return lookup.with_digests(found.tolist(), reach.scope, _COPIES)


def distinct(passages: Sequence[Passage]) -> list[Passage]:
    """Each once, in the order of their files and places."""
    by_place = {(passage.row.path, passage.row.start): passage for passage in passages}
    return [by_place[place] for place in sorted(by_place)]


def similarities(meaning: Meaning, passages: Sequence[Passage]) -> Similarity:
    digests = np.array([passage.row.digest for passage in passages], np.int64)
    return similarity(meaning.segments, meaning.query, digests)
