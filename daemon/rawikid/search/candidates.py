"""Gathering the passages of one base that are worth scoring, with all that speaks for each."""

from collections.abc import Sequence

import msgspec
import numpy as np

from rawiki.protocol.search import Area, Mode
from rawikid.bases.layout import Layout
from rawikid.models.values import Embedder, Floats
from rawikid.projection.backlog import centre
from rawikid.projection.keywords.lookup import Lookup
from rawikid.projection.projection import Projection
from rawikid.projection.records import Passage
from rawikid.projection.vectors.nearest import Similarity, nearest, similarity
from rawikid.projection.view import View
from rawikid.search.filters import Filters, Reach, reach
from rawikid.search.matching import match, postings_scores
from rawikid.search.question import Question
from rawikid.search.signals import Signals, measure
from rawikid.search.weights import Weights, weigh

# Enough for the largest `top_k`. The pools never depend on it, so neither does a score.
BY_WORDS = 64
BY_MEANING = 24
BY_PHRASE = 12
# Copies of one text in several files, which would otherwise fill the pool.
_COPIES = 4
# A longer question is pasted text, which its rare terms find by themselves.
_LONGEST_PHRASE = 32


class Target(msgspec.Struct, frozen=True):
    """A base to search."""

    name: str
    id: str
    layout: Layout
    projection: Projection


class QueryVector(msgspec.Struct, frozen=True):
    embedder: Embedder
    vector: Floats


class Pool(msgspec.Struct, frozen=True):
    """The candidates of one base. `signals` and `similarity` have a row for each passage."""

    target: Target
    view: View
    weights: Weights
    passages: list[Passage]
    signals: Signals
    similarity: Similarity | None


def gather(
    target: Target,
    question: Question,
    query: QueryVector | None,
    mode: Mode,
    filters: Filters | None,
    area: Area | None,
    view: View,
) -> Pool:
    lookup, within = view.lookup, reach(view, target.layout, filters, area)
    weights = weigh(question, lookup)
    passages = [] if mode == "semantic" else _by_words(question, weights, lookup, within)
    near, meaning = None, None
    if query and (segments := target.projection.segments(query.embedder)):
        # Where words find little, as across languages, meaning fills the pool.
        count = max(BY_MEANING, BY_WORDS - len(passages))
        found = nearest(segments, query.vector, centre(query.embedder), within.digests(), count)
        passages = _distinct(passages + lookup.with_digests(found.tolist(), within.scope, _COPIES))
        digests = np.array([passage.row.digest for passage in passages], np.int64)
        near = similarity(segments, query.vector, digests)
        meaning = query.embedder, near
    else:
        passages = _distinct(passages)
    signals = measure(question, weights, lookup.mean_length, passages, meaning, mode)
    return Pool(target, view, weights, passages, signals, near)


def _by_words(question: Question, weights: Weights, lookup: Lookup, reach: Reach) -> list[Passage]:
    if not (making := weights.making()):
        return []
    passages = lookup.best(making, reach.scope, BY_WORDS)
    if len(passages) < BY_WORDS:
        return passages
    scores = postings_scores(match(passages, weights), weights, lookup.mean_length)
    order = np.lexsort((np.array([passage.key for passage in passages]), -scores))
    chosen = [passages[at] for at in order[:BY_WORDS].tolist()]
    if len(making) == len(question.terms) and 1 < len(question.sequence) <= _LONGEST_PHRASE:
        chosen += lookup.with_phrase(question.sequence, reach.scope, BY_PHRASE)
    return chosen


def _distinct(passages: Sequence[Passage]) -> list[Passage]:
    """Each once, in the order of their files and places."""
    by_place = {(passage.row.path, passage.row.start): passage for passage in passages}
    return [by_place[place] for place in sorted(by_place)]
