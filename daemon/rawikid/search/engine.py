"""A search: gather and score in each base, merge by score, and show the best."""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from rawiki.errors import InvalidRequest
from rawiki.protocol.search import Hit, Search, SearchResult
from rawikid.bases.layout import RAW, WIKI, Layout
from rawikid.models.service import Models
from rawikid.models.values import Embedder, Floats, ModelUnavailable
from rawikid.projection.chunking import HIDDEN, embedded_text
from rawikid.projection.projection import Projection, ProjectionBroken
from rawikid.projection.view import View
from rawikid.search import candidates
from rawikid.search.filters import Filters, reach
from rawikid.search.question import Question, parse
from rawikid.search.scoring import score
from rawikid.search.selection import Scored, select
from rawikid.search.signals import measure
from rawikid.search.snippets import snippet
from rawikid.search.weights import weigh


class Target(msgspec.Struct, frozen=True):
    name: str
    id: str
    layout: Layout
    projection: Projection


def search(request: Search, targets: Sequence[Target], models: Models) -> SearchResult:
    question = parse(request.query)
    degraded = []
    vector = None
    if request.mode != "keyword":
        try:
            vector = models.embedder(3), models.embed_query(request.query, 3)
        except ModelUnavailable as error:
            degraded.append(str(error))
    scored, found = [], []
    for base, target in enumerate(targets):

        def gather(view):
            weights = weigh(question, view.lookup)
            within = reach(view, target.layout, Filters.of(request), request.only)
            passages = candidates.by_words(question, weights, view.lookup, within)
            meaning = vector and candidates.Meaning(*vector, target.projection.segments(vector[0]))
            if meaning:
                passages += candidates.by_meaning(meaning, view.lookup, within, 24)
            passages = candidates.distinct(passages)
            near = meaning and (vector[0], candidates.similarities(meaning, passages))
            signals = measure(question, weights, view.lookup.mean_length, passages, near)
            return view, weights, passages, score(signals, "hybrid")

        view, weights, passages, scores = target.projection.read(gather)
        found.append((view, weights))
        degraded += target.projection.degraded()
        scored += [
            Scored(base, n, p.row, round(s, 4), s, view.files[p.row.path].cites)
            for n, (p, s) in enumerate(zip(passages, scores.tolist()))
            if s >= request.min_score
        ]
    hits = []
    for each in select(scored, request.top_k):
        target, row = targets[each.base], each.row
        cut = snippet(row.text, question, found[each.base][1], 0)
        hits.append(
            Hit(
                target.name,
                target.id,
                row.title or row.path.rpartition("/")[2].rsplit(".", 1)[0],
                row.path,
                str(target.layout.absolute(row.path)),
                "article" if each.is_article else "source",
                each.score,
                row.text[cut.start : cut.end],
                None if row.page else row.line + row.text.count("\n", 0, cut.focus),
                row.page,
                row.start + cut.start,
                row.heading,
                [(a - cut.start, b - cut.start) for a, b in cut.marks],
                text=row.text.replace(HIDDEN, " ") if request.with_text else None,
            )
        )
    return SearchResult(hits, degraded, "" if hits else "No hits: the evidence is insufficient.")
