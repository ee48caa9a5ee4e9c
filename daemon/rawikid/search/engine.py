"""A search: gather and score in each base, merge by score, and show the best."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import msgspec
import numpy as np

from rawiki.protocol.search import Search, SearchResult
from rawikid.models.service import Models
from rawikid.models.values import ModelUnavailable
from rawikid.projection.chunking import embedded_text
from rawikid.projection.damage import ProjectionBroken
from rawikid.search import scoring
from rawikid.search.candidates import Pool, QueryVector, Target, gather
from rawikid.search.filters import Filters
from rawikid.search.hits import as_hit
from rawikid.search.question import parse
from rawikid.search.selection import SCORE_DIGITS, Scored, ranked, select

__all__ = ["Target", "search"]

# A prepared model loads in a few seconds. A download is not waited for.
_LOADING_SECONDS = 10
NO_HITS = "No hits: the evidence is insufficient."


def search(request: Search, targets: Sequence[Target], models: Models) -> SearchResult:
    question, filters = parse(request.query), Filters.of(request)
    degraded: list[str] = []
    vector, mode = None, request.mode
    if mode != "keyword" and targets:
        try:
            vector = _query_vector(request.query, models)
        except ModelUnavailable as error:
            degraded.append(f"{error} Only keywords were searched.")
            mode = "keyword"

    pools = []
    for target in targets:
        collect = partial(gather, target, question, vector, mode, filters, request.only)
        try:
            pools.append(target.projection.read(collect))
        except (ProjectionBroken, OSError) as error:
            degraded.append(f"{target.name}: it was not searched. {error}")
        else:
            degraded += (f"{target.name}: {note}" for note in _shortfalls(target, vector))

    scored = [each for base, pool in enumerate(pools) for each in _scored(base, pool)]
    if request.deep and scored:
        try:
            scored = _reranked(request.query, scored, pools, models)
        except ModelUnavailable as error:
            degraded.append(f"{error} The hits were not reranked.")
    chosen = select([each for each in scored if each.score >= request.min_score], request.top_k)
    hits = [as_hit(request, question, pools[each.base], each) for each in chosen]
    return SearchResult(hits, degraded, "" if hits else NO_HITS)


def _query_vector(query: str, models: Models) -> QueryVector:
    vector = models.embed_query(query, _LOADING_SECONDS)
    return QueryVector(models.embedder(0), vector)


def _shortfalls(target: Target, vector: QueryVector | None) -> list[str]:
    notes = target.projection.degraded()
    with suppress(ProjectionBroken, OSError):
        if vector and (waiting := target.projection.waiting(vector.embedder.key)):
            some, are = ("passage has", "is") if waiting == 1 else ("passages have", "are")
            notes.append(f"{waiting} {some} no vector yet, and {are} found by keywords alone.")
    return notes


def _scored(base: int, pool: Pool) -> list[Scored]:
    odds = scoring.total(scoring.parts(pool.signals))
    scores = scoring.as_score(odds).round(SCORE_DIGITS).tolist()
    files = pool.view.files
    return [
        Scored(base, number, passage.row, score, strength, files[passage.row.path].cites)
        for number, (passage, score, strength) in enumerate(
            zip(pool.passages, scores, odds.tolist(), strict=True)
        )
    ]


def _reranked(query: str, scored: list[Scored], pools: list[Pool], models: Models) -> list[Scored]:
    order = ranked(scored)
    rows = [each.row for each in order[: scoring.RERANKED]]
    read = models.rerank(query, [embedded_text(row.title, row) for row in rows], _LOADING_SECONDS)
    # A passage that the cross-encoder did not read gets its worst verdict, and so stays behind.
    verdicts = np.concatenate([read, np.full(len(order) - len(read), read.min())])
    foreign = np.array([pools[each.base].signals.foreign[each.number] for each in order])
    before = np.array([each.strength for each in order])
    odds = scoring.total(scoring.deep_parts(before, verdicts, foreign))
    scores = scoring.as_score(odds).round(SCORE_DIGITS).tolist()
    return [
        msgspec.structs.replace(each, score=score, strength=strength)
        for each, score, strength in zip(order, scores, odds.tolist(), strict=True)
    ]
