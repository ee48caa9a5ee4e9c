"""Search's hits as passages that may serve as evidence."""

import glob
from collections.abc import Iterable, Mapping

import msgspec
from msgspec.structs import replace

from rawiki.protocol.search import DEFAULT_MIN_SCORE, Hit, Search
from rawikid.bases.layout import RAW, is_article
from rawikid.models.service import Models
from rawikid.sources.document import Source
from rawikid.text.terms import terms
from rawikid.wiki.answer.documents import Documents, as_disputed
from rawikid.wiki.answer.pieces import Piece
from rawikid.wiki.answer.points import Point
from rawikid.wiki.answer.question import Asked, other_words
from rawikid.wiki.editor.overview import main_subjects, sources_of
from rawikid.wiki.errors import Refusal
from rawikid.wiki.store.listing import Listing
from rawikid.wiki.subjects.words import name_key
from rawikid.wiki.tools.browsing import SearchBase

_HITS, _FURTHER_HITS, _MARKS, _CLOSEST = 10, 6, 3, 3
# What follows search is stricter than its default cut, which a short row often fails.
_LEAST_SCORE = 0.05
# A statement that fails costs only its wording, so it must be surer than the editor demands.
_SURE = 0.7


class Excerpt(msgspec.Struct, frozen=True):
    """A hit's stretch of its file, as the file is now."""

    hit: Hit
    documents: Documents
    source: Source
    start: int
    end: int

    def pieces(self) -> list[Piece]:
        outdated = self.documents.superseded(self.source.path)
        return [
            piece
            for piece in self.documents.cutter(self.source.path).pieces(self.start, self.end)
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
    """The bases and the local models that one question may draw on."""

    def __init__(
        self, search: SearchBase, filters: Search, bases: Mapping[str, Documents], models: Models
    ) -> None:
        """An article could cite a source that the filters leave out, so they pass only sources."""
        self._search, self._bases, self.models = search, bases, models
        self._is_filtered = filters not in (Search(""), Search("", only="wiki"))
        only = filters.only or (RAW if self._is_filtered and not filters.paths else None)
        self._filters = replace(filters, only=only, top_k=_HITS, with_text=True)
        self._hits: list[Hit] = []
        self.degraded: list[str] = []
        self.chat_failed = False

    def candidates(self, asked: Asked) -> list[Excerpt]:
        """The best of all files, of those that a name stands for, and of those with a code."""
        others = other_words(asked)
        query = asked.subject or " ".join([asked.text, *others])
        request = replace(self._filters, query=query, min_score=_LEAST_SCORE)
        found = self._found(request)
        named = [mark for mark in asked.marks if mark.kind in ("name", "year", "version", "date")]
        for mark in [] if request.paths or not found else named[:_MARKS]:
            # Within its own file, a name tells no passage from another.
            rest = [*asked.words, *(one.text for one in asked.marks if one != mark), *others]
            name = glob.escape(mark.key)
            paths = [f"*{name}.*", f"*{name}[-_ a-z]*"]
            within = " ".join(rest) or query
            found += self._found(replace(request, query=within, paths=paths, top_k=_FURTHER_HITS))
        codes = [mark.key for mark in asked.marks if mark.kind == "code" and terms(mark.key)]
        for code in codes[:_MARKS]:
            if sum(code.lower() in (one.hit.text or "").lower() for one in found) < _FURTHER_HITS:
                phrases = [*request.phrases, code]
                found += self._found(replace(request, phrases=phrases, top_k=_FURTHER_HITS))
        return found

    def closest(self) -> list[Hit]:
        """The best hits of all searches so far, one for each place."""
        hits = (hit for hit in self._hits if hit.score >= DEFAULT_MIN_SCORE)
        places: dict[tuple[str, int], Hit] = {}
        for hit in sorted(hits, key=lambda hit: -hit.score):
            places.setdefault((hit.absolute_path, hit.offset), replace(hit, text=None))
        return list(places.values())[:_CLOSEST]

    def main_subjects(self, most: int) -> list[tuple[Documents, Listing]]:
        found = [
            (documents, entry)
            for documents in self._wikis()
            for entry in main_subjects(documents.wiki.entries(), most)
        ]
        return sorted(found, key=lambda each: -sources_of(each[1]))

    def articles_named(self, name: str) -> list[tuple[Documents, Listing]]:
        key = name_key(name)
        return [
            (documents, entry)
            for documents in self._wikis()
            for entry in documents.wiki.entries()
            if key in map(name_key, (entry.title, *entry.aliases))
        ]

    def _wikis(self) -> Iterable[Documents]:
        return () if self._is_filtered else self._bases.values()

    def _found(self, request: Search) -> list[Excerpt]:
        result = self._search(request)
        self.degrade(*result.degraded)
        self._hits += result.hits
        return [passage for hit in result.hits if (passage := self._passage(hit))]

    def degrade_once(self, reason: str) -> None:
        """Search may have given the same reason in a longer note."""
        if not any(reason in note for note in self.degraded):
            self.degrade(reason)

    def degrade(self, *reasons: str) -> None:
        self.degraded = list(dict.fromkeys([*self.degraded, *reasons]))

    def _passage(self, hit: Hit) -> Excerpt | None:
        documents = self._bases[hit.kb_id]
        if (source := documents.source(hit.path)) is None:
            return None
        text = hit.text or hit.snippet
        start = max(hit.offset - max(text.find(hit.snippet), 0), 0)
        return Excerpt(hit, documents, source, start, start + len(text))

    def bears_out(self, point: Point) -> bool:
        """Whether a model's statement passes the editor's checks against its quotations."""
        bases = [self._bases[one.evidence.kb_id] for one in point.cited]
        grounds = [base.ground(one) for base, one in zip(bases, point.cited, strict=True)]
        try:
            support = bases[0].judge.support(point.text, grounds)
        except Refusal:
            return False
        if support.kind == "unchecked":
            self.degrade(f"The answer is in its sources' words. {support.reason}")
        return support.stands and support.confidence >= _SURE

    def with_other_sides(self, points: list[Point]) -> list[Point]:
        """Each point, followed by what the wiki sets against it, whoever chose the points."""
        shown: list[Point] = []
        for point in points:
            against = [self._bases[one.evidence.kb_id].other_sides(one) for one in point.cited]
            cited = (
                as_disputed(c) if sides else c
                for c, sides in zip(point.cited, against, strict=True)
            )
            if (
                any(each.objects and each.overlaps(point) for each in shown)
                and len(point.cited) == 1
            ):
                continue
            shown.append(replace(point, cited=tuple(cited)))
            for side in (side for sides in against for side in sides):
                if not any(map(side.overlaps, shown)):
                    shown.append(side)
        return shown
