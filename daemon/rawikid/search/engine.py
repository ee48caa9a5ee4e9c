"""A search: gather and score in each base, merge by score, and show the best."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace

from rawiki.protocol.search import Search, SearchResult
from rawikid.models.service import Models
from rawikid.models.values import ModelUnavailable
from rawikid.projection.chunking import embedded_text
from rawikid.projection.damage import ProjectionBroken
from rawikid.projection.view import View
from rawikid.search import scoring
from rawikid.search.candidates import (
    CandidatePool,
    QueryReading,
    QueryVector,
    Target,
    gather,
    newest,
)
from rawikid.search.filters import Filters
from rawikid.search.forms import guesses
from rawikid.search.hits import hits
from rawikid.search.question import parse
from rawikid.search.related import related_question
from rawikid.search.selection import Scored, ranked

__all__ = ["Target", "search"]

# A prepared model loads in a few seconds. A download is not waited for.
_LOADING_SECONDS = 10
# The article that a query names leads by this much in log odds, from at least an even score.
_NAMED_LEAD = 0.5
# Words are guessed at only below this score. A query with more unknown ones is on another subject.
_GOOD_SCORE, _MOST_UNKNOWN = 0.5, 2
NO_HITS = "No hits: the evidence is insufficient."


def search(request: Search, targets: Sequence[Target], models: Models) -> SearchResult:
    result, pools = _search(request, targets, models, {})
    best = result.hits[0].score if result.hits else 0
    if best >= _GOOD_SCORE or not (guessed := _guessed(request, pools)):
        return result
    words = rf"(?<![A-Za-z\d])(?:{'|'.join(map(re.escape, guessed))})(?![A-Za-z\d])"
    query = re.sub(words, lambda word: guessed[word[0]][0], request.query)
    further: dict[str, Sequence[str]] = {its[0]: its[1:] for its in guessed.values()}
    again, _ = _search(replace(request, query=query), targets, models, further)
    # In a sentence, an unknown word is more often a real one than a slip.
    least = best if len(pools[0].question.terms) <= _MOST_UNKNOWN else _GOOD_SCORE
    is_better = again.hits and again.hits[0].score > least
    return replace(again, respelled=guessed) if is_better else result


def _guessed(request: Search, pools: Sequence[CandidatePool]) -> dict[str, list[str]]:
    """What may be meant by each word that no base has in any form."""
    if not pools or request.mode == "semantic" or request.phrases:
        return {}
    question = pools[0].question
    known = {term.value for pool in pools for term in pool.weights.terms}
    known.update(*((whole.value, *parts) for whole, parts in question.wholes.items()))
    unknown = [term for term in question.terms if term.value not in known]
    words = [question.written[term] for term in unknown if term in question.written]
    found: dict[str, list[str]] = {}
    for word in words if len(unknown) <= _MOST_UNKNOWN else ():
        for pool in pools:
            with suppress(ProjectionBroken, OSError):
                for guess in pool.target.projection.read(partial(_guesses, word)):
                    found[word] = list(dict.fromkeys([*found.get(word, ()), guess]))
    return found


def _guesses(word: str, view: View) -> Sequence[str]:
    return guesses(word, view.lookup)


def _search(
    request: Search, targets: Sequence[Target], models: Models, guessed: dict[str, Sequence[str]]
) -> tuple[SearchResult, list[CandidatePool]]:
    filters, degraded = Filters.of(request), list[str]()
    typed = request.query.casefold()
    phrases = (phrase for phrase in request.phrases if phrase.casefold() not in typed)
    question = replace(parse(" ".join([request.query, *phrases])), guesses=guessed)
    if request.related is not None:
        question, file = related_question(request.related, question, targets)
        filters = replace(filters, but=file)
    if request.speakers and not question.text:
        question = parse(" ".join(request.speakers))
    if not question.text:
        listing = partial(newest, question, filters, request.top_k)
        return _listed(request, _pools(targets, listing, degraded), degraded), []

    vector = None if request.mode == "keyword" else _vector(question.text, models, degraded)
    readings = [QueryReading(question, vector)]
    if request.earlier and request.related is None:
        followed = f"{request.earlier[-1]} {question.text}"
        readings.append(
            QueryReading(parse(followed), vector and _vector(followed, models, degraded))
        )

    def collect(target: Target, view: View) -> CandidatePool:
        return gather(target, readings, request.mode if vector else "keyword", filters, view)

    pools = _pools(targets, collect, degraded)
    for pool in pools:
        degraded += _unembedded(pool.target, vector)
    scored = [each for base, pool in enumerate(pools) for each in _scored(base, pool)]
    if request.deep and scored:
        try:
            scored = _reranked(readings[-1].question.text, scored, pools, models)
        except ModelUnavailable as error:
            degraded.append(f"{error} The hits were not reranked.")
    scored = [
        each for each in map(_tempered, _named_first(scored)) if each.score >= request.min_score
    ]
    if request.related is not None:
        scored = list({each.file: each for each in reversed(ranked(scored))}.values())
    found, notes = hits(request, pools, scored)
    return SearchResult(found, degraded + notes, "" if found else NO_HITS), pools


def _pools(
    targets: Sequence[Target], collect: Callable[[Target, View], CandidatePool], degraded: list[str]
) -> list[CandidatePool]:
    pools = []
    for target in targets:
        try:
            pools.append(target.projection.read(partial(collect, target)))
        except (ProjectionBroken, OSError) as error:
            degraded.append(f"{target.name}: it was not searched. {error}")
        else:
            degraded += (f"{target.name}: {note}" for note in target.projection.degraded())
    return pools


def _listed(request: Search, pools: list[CandidatePool], degraded: list[str]) -> SearchResult:
    """With nothing to match there are no scores, and the newest file comes first."""
    files = [
        Scored(base, number, passage.row, 0, pool.ages[number])
        for base, pool in enumerate(pools)
        for number, passage in enumerate(pool.passages)
    ]
    found, notes = hits(request, pools, files)
    return SearchResult(found, degraded + notes, "" if found else "No file passes the filters.")


def _vector(query: str, models: Models, degraded: list[str]) -> QueryVector | None:
    try:
        vector = models.embed_query(query, _LOADING_SECONDS)
        return QueryVector(models.embedder(0), vector)
    except ModelUnavailable as error:
        degraded.append(f"{error} Only keywords were searched.")
        return None


def _unembedded(target: Target, vector: QueryVector | None) -> list[str]:
    with suppress(ProjectionBroken, OSError):
        if vector and (waiting := target.projection.waiting(vector.embedder.key)):
            some, are = ("passage has", "is") if waiting == 1 else ("passages have", "are")
            note = f"{waiting} {some} no vector yet, and {are} found by keywords alone."
            return [f"{target.name}: {note}"]
    return []


def _scored(base: int, pool: CandidatePool) -> list[Scored]:
    odds, files = scoring.total(scoring.parts(pool.signals)).tolist(), pool.view.files
    scored = [
        Scored(base, at, one.row, 0, odds[at], files[one.row.path].cites, one.key in pool.named)
        for at, one in enumerate(pool.passages)
    ]
    for signals in pool.further:
        mean = (scoring.total(scoring.parts(signals)) + odds) / 2
        scored = [each.moved("earlier", to) for each, to in zip(scored, mean.tolist(), strict=True)]
    return scored


def _reranked(
    query: str, scored: list[Scored], pools: list[CandidatePool], models: Models
) -> list[Scored]:
    order = sorted(scored, key=lambda each: (-each.strength, each.file, each.row.start))
    rows = [each.row for each in order[: scoring.RERANKED]]
    read = models.rerank(query, [embedded_text(row.title, row) for row in rows], _LOADING_SECONDS)
    # A passage that the cross-encoder did not read gets its worst verdict, and so stays behind.
    verdicts = np.concatenate([read, np.full(len(order) - len(read), read.min())])
    foreign = np.array([pools[each.base].signals.foreign[each.number] for each in order])
    before = np.array([each.strength for each in order])
    tables = scoring.tables_for(pools[order[0].base].signals.embedder)
    odds = scoring.total(scoring.deep_parts(before, verdicts, foreign, tables))
    return [each.moved("reranker", to) for each, to in zip(order, odds.tolist(), strict=True)]


def _named_first(scored: list[Scored]) -> list[Scored]:
    if not any(each.is_named for each in scored):
        return scored
    lead = max(0, *(each.strength for each in scored)) + _NAMED_LEAD
    return [each.moved("name", lead) if each.is_named else each for each in scored]


def _tempered(each: Scored) -> Scored:
    tempered = scoring.tempered(each.strength)
    each = each if tempered == each.strength else each.moved("ceiling", tempered)
    return replace(each, score=scoring.as_score(tempered))
