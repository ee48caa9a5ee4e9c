"""The files of one base as they are now, and what its wiki holds against their words."""

import re
import threading
from collections.abc import Iterator
from functools import cache

from cachetools import LRUCache, cached
from msgspec.structs import replace

from rawiki.errors import RawikiError
from rawiki.protocol.compile import Evidence
from rawikid.answer.points import Cited, Point
from rawikid.bases.layout import is_article
from rawikid.passages import Passage, cut
from rawikid.sources.document import Source, SourceError
from rawikid.text.folding import folded_words
from rawikid.text.markdown.blocks import first_lines
from rawikid.wiki.article.article import Article, ClaimBlock
from rawikid.wiki.article.searchable import article_text
from rawikid.wiki.check.grounds import Ground, Grounds
from rawikid.wiki.check.meaning import PATIENCE_SECONDS, Judge
from rawikid.wiki.check.quotations import Finder
from rawikid.wiki.errors import Refusal
from rawikid.wiki.wiki import Wiki

_GONE = (SourceError, Refusal, RawikiError, OSError)
# A source is cut in parts of so many characters, and so many passages are kept between questions.
_PART, _KEPT = 500_000, 60_000
# A list or a turn may reach this far beyond a hit.
_MARGIN = 1500


@cached(
    LRUCache(_KEPT, lambda passages: len(passages) + 10),
    lambda source, part: (source.path, source.sha256 or source.document.text, part),
    threading.Lock(),
)
def _passages(source: Source, part: int) -> list[Passage]:
    found = cut(source, part * _PART, (part + 1) * _PART)
    return [one for one in found if one.start >= part * _PART]


class Documents:
    """Serves one question, and reads each file once. Unlike search, it never lags the disk."""

    def __init__(self, wiki: Wiki, kb: str, kb_id: str) -> None:
        self.wiki, self._kb, self.kb_id = wiki, kb, kb_id
        self.article = cache(self._article)
        self.source = cache(self._source)
        self._folded: dict[str, str] = {}
        self._finder = cache(self._new_finder)
        self._grounds: dict[str, Grounds] = {}
        self.judge = Judge(wiki.checker, patience=PATIENCE_SECONDS)
        self._rejected = cache(self._rejected_words)
        self._marked = cache(self._marked_claims)

    def _article(self, path: str) -> Article | None:
        try:
            return self.wiki.article(path)
        except _GONE:
            return None

    def _source(self, path: str) -> Source | None:
        if is_article(path):
            article = self.article(path)
            return Source(path, "", article_text(article.text)) if article else None
        try:
            return self.wiki.source(path)
        except _GONE:
            return None

    def around(self, source: Source, start: int, end: int) -> list[Passage]:
        """The passages in and near a range. Those that the wiki has set aside are furniture."""
        start, end = max(0, start - _MARGIN), end + _MARGIN
        parts = (_passages(source, at) for at in range(start // _PART, end // _PART + 1))
        near = (one for part in parts for one in part if start < one.end and one.start < end)
        gone = [(one.evidence.offset, one.end) for one in self.superseded(source.path)]
        return [
            replace(one, furniture=True)
            if any(first < one.end and one.start < last for first, last in gone)
            else one
            for one in near
        ]

    def mentions(self, source: Source, key: str) -> bool:
        if source.path not in self._folded:
            self._folded[source.path] = folded_words(source.document.text.replace(",", ""))
        return folded_words(key) in self._folded[source.path]

    def _new_finder(self, path: str) -> Finder | None:
        source = self.source(path)
        return Finder(source.document) if source else None

    def find(self, path: str, quote: str, near: int = 0) -> Cited | None:
        source, finder = self.source(path), self._finder(path)
        if not source or not finder or not (span := finder.find(quote, near)):
            return None
        file = str(self.wiki.layout.absolute(path))
        line = None if span.page else span.line
        place = source.title, span.text, line, span.page, span.start
        evidence = Evidence(0, self._kb, self.kb_id, path, file, *place)
        near_by = _passages(source, span.start // _PART)
        if passage := next((one for one in near_by if one.end > span.start), None):
            evidence = replace(evidence, context=passage.context, label=passage.context.label)
        return Cited(evidence, span.end)

    def ground(self, cited: Cited) -> Ground:
        """The whole sentences of a quotation that `find` gave."""
        source, found = self.source(cited.evidence.path), cited.evidence
        assert source
        grounds = self._grounds.setdefault(found.path, Grounds(source))
        return grounds.of(found.offset, cited.end, found.quote)

    def point_of(self, claim: ClaimBlock) -> Point | None:
        """A claim with its sources' words, unless it is marked or one of those has gone.

        What a person wrote without a citation has only the article to rest on.
        """
        if claim.status == "outdated" or claim.unverified:
            return None
        quotes = ((one.path, one.quote) for one in claim.citations)
        if self.wiki.rulings.against(claim.article, claim.id, quotes, self._holds):
            return None
        if not claim.citations:
            return self._uncited(claim)
        cited = tuple(self._citations(claim))
        return Point(claim.text, cited) if len(cited) == len(claim.citations) else None

    def _uncited(self, claim: ClaimBlock) -> Point | None:
        finder = self._finder(claim.article)
        if finder is None:
            return None
        lines = finder.document.text.split("\n")[claim.line - 1 : claim.end_line]
        cited = self.find(claim.article, "\n".join(lines), finder.start_of(claim.line, None))
        return Point(claim.text, (cited,)) if cited else None

    def _citations(self, claim: ClaimBlock) -> Iterator[Cited]:
        for citation in claim.citations:
            finder = self._finder(citation.path)
            near = finder.start_of(citation.line, citation.page) if finder else 0
            if cited := self.find(citation.path, citation.quote, near):
                yield cited

    def _marked_claims(self, path: str) -> list[tuple[Cited, ClaimBlock]]:
        """The disputed and outdated claims that cite a source, each with its quotation there."""
        entries = self.wiki.citing_entries(path)
        paths = (entry.path for entry in entries if entry.disputed or entry.outdated)
        return [
            (cited, claim)
            for article in filter(None, map(self.article, paths))
            for claim in article.claims
            if claim.status != "current" and path in claim.sources
            for cited in self._citations(claim)
            if cited.evidence.path == path
        ]

    def _rejected_words(self, path: str) -> list[Cited]:
        source, found = self.source(path), list[Cited]()
        if source is None or is_article(path):
            return []
        text, citing = source.document.text, [one.path for one in self.wiki.citing_entries(path)]
        for words in self.wiki.rulings.rejected_in(path, text, citing, self._holds):
            starts = {0, len(text), *(one.start() for one in re.finditer(re.escape(words), text))}
            found += filter(None, (self.find(path, words, start) for start in starts))
        return found

    def _holds(self, quoted: tuple[str, str]) -> bool:
        return self.find(*quoted) is not None

    def superseded(self, path: str) -> list[Cited]:
        """Words that still stand in a source, though their claim is outdated or rejected.

        In an article, they are its unverified claims.
        """
        if is_article(path):
            return self._unverified(path)
        return self._rejected(path) + [
            cited
            for cited, claim in self._marked(path)
            if claim.status == "outdated"
            and len(list(self._citations(claim))) == len(claim.citations)
        ]

    def _unverified(self, path: str) -> list[Cited]:
        article, finder = self.article(path), self._finder(path)
        if not article or not finder:
            return []
        lines, found = first_lines(article.blocks), []
        for claim in (one for one in article.claims if one.unverified):
            start, mark = (finder.start_of(lines[at], None) for at in (claim.block, claim.end))
            place = Evidence(0, self._kb, self.kb_id, path, "", "", "", claim.line, None, start)
            found.append(Cited(place, mark + len(article.blocks[claim.end].text)))
        return found

    def other_sides(self, cited: Cited) -> list[Point]:
        """What the wiki sets against a quotation."""
        sides: dict[str, Point] = {}
        for place, claim in self._marked(cited.evidence.path):
            article = self.article(claim.article)
            if article and claim.status == "disputed" and place.overlaps(cited):
                for other in article.claims:
                    same = (other.against or other.id) == (claim.against or claim.id)
                    if same and other.id != claim.id and (point := self._side(other)):
                        sides[other.id] = point
        return list(sides.values())

    def _side(self, claim: ClaimBlock) -> Point | None:
        point = self.point_of(claim)
        if point is None:
            return None
        cited = tuple(map(as_disputed, point.cited))
        return replace(point, cited=cited, objects=True, label=cited[0].evidence.label)


def as_disputed(cited: Cited) -> Cited:
    return replace(cited, evidence=replace(cited.evidence, disputed=True))
