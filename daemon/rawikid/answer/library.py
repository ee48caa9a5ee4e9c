"""What one question may draw on: search's hits as passages, within the selected sources."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from rawiki.protocol.search import Hit, Search, SearchResult
from rawikid.answer.documents import Documents, as_disputed
from rawikid.answer.points import Point
from rawikid.answer.stretches import Stretch
from rawikid.bases.layout import RAW, is_article
from rawikid.models.service import Models
from rawikid.passages import Passage
from rawikid.sources.document import Source

_HITS = 10


class Library:
    """`selection` gives the paths in a base that pass `filters`."""

    def __init__(
        self,
        search: Callable[[Search], SearchResult],
        filters: Search,
        bases: Mapping[str, Documents],
        selection: Callable[[str], Collection[str]],
        models: Models,
    ) -> None:
        self._search, self.bases, self.models = search, bases, models
        self._is_filtered = replace(filters, only=None) != Search("")
        self._selection = cache(selection)
        self.filters = replace(filters, top_k=_HITS, min_score=0)
        self.hits: list[Hit] = []
        self.degraded: list[str] = []

    def wikis(self) -> Iterable[Documents]:
        return () if self._is_filtered or self.filters.only == RAW else self.bases.values()

    def degrade(self, *reasons: str) -> None:
        self.degraded = list(dict.fromkeys([*self.degraded, *reasons]))

    def stretches(self, request: Search) -> list[Stretch]:
        """Each passage of each hit. An article's claim stands for the passages that it cites."""
        result = self._search(request)
        self.degrade(*result.degraded)
        self.hits += result.hits
        # The scores of two searches do not compare, but how far each is behind its best does.
        best = max((hit.score for hit in result.hits), default=0)
        hits = (replace(hit, score=hit.score - best) for hit in result.hits)
        return [one for hit in hits for one in self._of_hit(hit)]

    def _of_hit(self, hit: Hit) -> Iterator[Stretch]:
        documents = self.bases[hit.kb_id]
        if (source := documents.source(hit.path)) is None:
            return
        article = documents.article(hit.path) if is_article(hit.path) else None
        claims = [one for one in article.claims if one.citations] if article else []
        for stretch in self._within(documents, source, hit.score, *hit.span):
            line = source.document.line_at(stretch.start) if claims else 0
            claim = next((one for one in claims if one.line <= line <= one.end_line), None)
            if claim is None:
                yield stretch
            elif point := documents.point_of(claim):
                for cited in point.cited:
                    path, start = cited.evidence.path, cited.evidence.offset
                    if self._may_quote(hit.kb_id, path) and (behind := documents.source(path)):
                        yield from self._within(documents, behind, hit.score, start, cited.end)

    def _within(
        self, documents: Documents, source: Source, score: float, start: int, end: int
    ) -> Iterator[Stretch]:
        row = documents.around(source, start, end)
        row = [one if self._is_heard(one) else replace(one, furniture=True) for one in row]
        for at, one in enumerate(row):
            if start < one.end and one.start < end and one.kind != "heading" and not one.furniture:
                yield Stretch(documents, source, score, row, at, at + 1)

    def _is_heard(self, passage: Passage) -> bool:
        speaker, names = passage.context.speaker.casefold(), self.filters.speakers
        return not names or any(name.casefold() in speaker for name in names)

    def _may_quote(self, kb_id: str, path: str) -> bool:
        """A selection of nothing but articles takes in what they cite."""
        if not self._is_filtered:
            return True
        selected = self._selection(kb_id)
        return path in selected or all(map(is_article, selected))

    def with_other_sides(self, points: list[Point]) -> list[Point]:
        """Each point, followed by what the wiki sets against it, whoever chose the points."""
        shown: list[Point] = []
        for point in points:
            if len(point.cited) == 1 and any(one.objects and one.overlaps(point) for one in shown):
                continue
            against = [self.bases[one.evidence.kb_id].other_sides(one) for one in point.cited]
            marked = zip(point.cited, against, strict=True)
            shown.append(replace(point, cited=tuple(as_disputed(c) if s else c for c, s in marked)))
            for side in (side for sides in against for side in sides):
                if not all(self._may_quote(c.evidence.kb_id, c.evidence.path) for c in side.cited):
                    side = Point("", (), objects=True)
                if side not in shown and not any(map(side.overlaps, shown)):
                    shown.append(side)
        return shown
