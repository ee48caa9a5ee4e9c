"""Gathering the passages of one base that are worth scoring, with all that speaks for each."""

import heapq
from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

import msgspec
import numpy as np

from rawiki.protocol.search import Mode
from rawikid.bases.layout import Layout
from rawikid.models.values import Embedder, Floats
from rawikid.projection.backlog import centre
from rawikid.projection.chunking import spoken_by
from rawikid.projection.keywords.lookup import Lookup, Scope
from rawikid.projection.passages import terms_key, tokenize_rows
from rawikid.projection.projection import Projection
from rawikid.projection.records import FileRecord, IndexedChunk
from rawikid.projection.vectors.nearest import Similarity, nearest, similarity
from rawikid.projection.view import View, listed_digests
from rawikid.search.filters import Filters, SearchScope, day_of, passing, reach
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
_ALL_TIME_NS = 2**63


class Target(msgspec.Struct, frozen=True):
    """A base to search. A path is `out_of_sight` while its folder or drive cannot be read."""

    name: str
    id: str
    layout: Layout
    projection: Projection
    out_of_sight: Callable[[str], bool] = lambda _: False


class QueryVector(msgspec.Struct, frozen=True):
    embedder: Embedder
    vector: Floats


class QueryReading(NamedTuple):
    question: Question
    vector: QueryVector | None


class CandidatePool(msgspec.Struct, frozen=True):
    """The candidates of one base. `signals` and `similarity` have a row for each passage.

    `named` has the keys of the openings of articles whose name the question is. `further` are
    the signals of its other readings. A list of files has `ages`, which are larger for newer ones.
    """

    target: Target
    view: View
    question: Question
    weights: Weights
    passages: list[IndexedChunk]
    signals: Signals
    similarity: Similarity | None
    named: frozenset[int] = frozenset()
    further: Sequence[Signals] = ()
    ages: Sequence[float] = ()


def gather(
    target: Target, readings: Sequence[QueryReading], mode: Mode, filters: Filters, view: View
) -> CandidatePool:
    """The first reading is the query itself. Each is measured on the candidates of all."""
    lookup, within = view.lookup, reach(view, target.id, target.layout, filters)
    question, query = readings[0]
    weighed = [weigh(one.question, lookup) for one in readings]
    articles = [view.files[path] for path in view.named.get(terms_key(question.sequence), ())]
    named = _openings(articles[:BY_PHRASE], lookup, within.scope)
    segments = target.projection.segments(query.embedder) if query else ()
    passages, searched = list(named), 0
    for (asked, vector), weights in zip(readings, weighed, strict=True):
        worded = [] if mode == "semantic" else _by_words(asked, weights, lookup, within)
        passages += worded
        if vector and segments:
            # Where words find little, as across languages, meaning fills the pool.
            count, allowed = max(BY_MEANING, BY_WORDS - len(worded)), within.digests()
            found = nearest(segments, vector.vector, centre(vector.embedder), allowed, count)
            passages += lookup.with_digests(found.tolist(), within.scope, _COPIES)
            searched = 0 if filters.phrases else min(len(allowed), sum(s.size for s in segments))
    passages = _distinct(passages)
    if speakers := within.scope.speakers:
        rows = [spoken_by(passage.row, speakers) for passage in passages]
        passages = [passage for passage, *_ in tokenize_rows(rows)]
    digests = np.array([passage.row.digest for passage in passages], np.int64)
    meanings = [
        (vector.embedder, similarity(segments, vector.vector, digests))
        if vector and segments
        else None
        for _, vector in readings
    ]
    signals, *further = (
        measure(one.question, weights, lookup.mean_length, passages, meaning, mode, searched)
        for one, weights, meaning in zip(readings, weighed, meanings, strict=True)
    )
    near, keys = meanings[0][1] if meanings[0] else None, frozenset(one.key for one in named)
    return CandidatePool(target, view, question, weighed[0], passages, signals, near, keys, further)


def newest(
    question: Question, filters: Filters, count: int, target: Target, view: View
) -> CandidatePool:
    """The openings of the newest files that pass the filters."""
    ages = {
        path: date.fromisoformat(day_of(record)).toordinal() + record.mtime_ns / _ALL_TIME_NS
        for path, record in passing(view, target.id, target.layout, filters).items()
        if record.digests
    }
    # Some may have gone since they were learned.
    paths = heapq.nlargest(2 * count, ages, key=lambda path: (ages[path], path))
    passages = _openings([view.files[path] for path in paths], view.lookup, Scope())
    weights = weigh(question, view.lookup)
    signals = measure(question, weights, view.lookup.mean_length, passages, None, "keyword")
    dated = [ages[passage.row.path] for passage in passages]
    return CandidatePool(target, view, question, weights, passages, signals, None, ages=dated)


def _openings(records: Sequence[FileRecord], lookup: Lookup, scope: Scope) -> list[IndexedChunk]:
    """The first passage of each of these files."""
    allowed = {record.version for record in records}.intersection(
        (record.version for record in records) if scope.versions is None else scope.versions
    )
    firsts = {r.version: int(listed_digests([r])[0]) for r in records if r.digests}
    narrowed = msgspec.structs.replace(scope, versions=tuple(allowed))
    found = _distinct(lookup.with_digests(list(firsts.values()), narrowed, len(firsts) + _COPIES))
    openings = (one for one in reversed(found) if firsts.get(one.row.version) == one.row.digest)
    return list({passage.row.version: passage for passage in openings}.values())


def _by_words(
    question: Question, weights: Weights, lookup: Lookup, reach: SearchScope
) -> list[IndexedChunk]:
    if not (making := weights.making()):
        return []
    passages = lookup.best(making, reach.scope, BY_WORDS)
    if len(passages) < BY_WORDS:
        return passages
    scores = postings_scores(match(passages, weights), weights, lookup.mean_length)
    order = np.lexsort((np.array([passage.key for passage in passages]), -scores))
    chosen = [passages[at] for at in order[:BY_WORDS].tolist()]
    if making.keys() >= set(question.terms) and 1 < len(question.sequence) <= _LONGEST_PHRASE:
        chosen += lookup.with_phrase(question.sequence, reach.scope, BY_PHRASE)
    return chosen


def _distinct(passages: Sequence[IndexedChunk]) -> list[IndexedChunk]:
    """Each once, in the order of their files and places."""
    by_place = {(passage.row.path, passage.row.start): passage for passage in passages}
    return [by_place[place] for place in sorted(by_place)]
