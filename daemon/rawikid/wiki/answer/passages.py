"""Search's hits as passages that may serve as evidence."""

from collections.abc import Mapping

import msgspec

from rawiki.protocol.search import Hit, Search
from rawikid.bases.layout import is_article
from rawikid.sources.document import Source
from rawikid.wiki.answer.documents import Documents, as_disputed
from rawikid.wiki.answer.pieces import Piece, pieces
from rawikid.wiki.answer.points import Point
from rawikid.wiki.tools.browsing import SearchBase
from rawikid.wiki.wiki import Wiki

# The cross-encoder of a deep search sees ten passages.
_HITS = 10


class Excerpt(msgspec.Struct, frozen=True):
    """A hit's stretch of its file, as the file is now."""

    hit: Hit
    documents: Documents
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """Without struck words, and those that the wiki knows to be outdated."""
        text, kept, position = self.source.document.standing(), [], self.start
        for cited in sorted(self.documents.superseded(self.source.path), key=lambda one: one.end):
            if cited.end > position and cited.evidence.offset < self.end:
                kept.append(text[position : cited.evidence.offset])
                position = cited.end
        return " … ".join([*kept, text[position : self.end]])

    def pieces(self) -> list[Piece]:
        outdated = self.documents.superseded(self.source.path)
        return [
            piece
            for piece in pieces(self.source, self.start, self.end)
            if not any(
                one.evidence.offset < piece.end and piece.start < one.end for one in outdated
            )
        ]

    def point(self, quote: str, text: str, near: int) -> Point | None:
        """Words of this passage as a point. Those of a cited claim lead on to its sources."""
        cited = self.documents.find(self.source.path, quote, near)
        if cited is None or any(map(cited.overlaps, self.documents.superseded(self.source.path))):
            return None
        article = self.documents.article(self.source.path) if is_article(self.source.path) else None
        line = cited.evidence.line or 0
        for claim in article.claims if article else ():
            if claim.line <= line <= claim.end_line and claim.citations:
                return self.documents.point_of(claim)
        return Point(text, (cited,))


class Library:
    """The bases that one question may draw on."""

    def __init__(self, search: SearchBase, wikis: Mapping[str, Wiki]) -> None:
        self._search, self._wikis = search, wikis
        self._shelves: dict[str, Documents] = {}
        self.degraded: list[str] = []

    def passages(self, query: str) -> list[Excerpt]:
        result = self._search(Search(query, top_k=_HITS, deep=True, with_text=True))
        self.degrade(*result.degraded)
        return [passage for hit in result.hits if (passage := self._passage(hit))]

    def degrade(self, *reasons: str) -> None:
        self.degraded = list(dict.fromkeys([*self.degraded, *reasons]))

    def _passage(self, hit: Hit) -> Excerpt | None:
        if hit.kb_id not in self._shelves:
            self._shelves[hit.kb_id] = Documents(self._wikis[hit.kb_id], hit.kb, hit.kb_id)
        documents = self._shelves[hit.kb_id]
        if (source := documents.source(hit.path)) is None:
            return None
        text = hit.text or hit.snippet
        start = max(hit.offset - max(text.find(hit.snippet), 0), 0)
        return Excerpt(hit, documents, source, start, start + len(text))

    def checked(self, point: Point) -> Point:
        """A model's point, or its sources' own sentences unless they plainly bear it out.

        Raises `Refusal` if they contradict it.
        """
        bases = [self._shelves[one.evidence.kb_id] for one in point.cited]
        grounds = [base.ground(one) for base, one in zip(bases, point.cited, strict=True)]
        support = bases[0].judge.support(point.text, grounds)
        if support.kind == "unchecked":
            self.degrade(f"The answer is in its sources' words. {support.reason}")
        if support.stands:
            return point
        said = (one.named or one.text for ground in grounds for one in ground.sentences)
        return Point(" ".join(dict.fromkeys(said)), point.cited)

    def with_other_sides(self, points: list[Point]) -> list[Point]:
        """Each point, followed by what the wiki sets against it, whoever chose the points."""
        shown: list[Point] = []
        for point in points:
            against = [self._shelves[one.evidence.kb_id].other_sides(one) for one in point.cited]
            cited = (
                as_disputed(c) if sides else c
                for c, sides in zip(point.cited, against, strict=True)
            )
            if (
                any(each.objects and each.overlaps(point) for each in shown)
                and len(point.cited) == 1
            ):
                continue
            shown.append(Point(point.text, tuple(cited)))
            for side in (side for sides in against for side in sides):
                if not any(map(side.overlaps, shown)):
                    shown.append(side)
        return shown
