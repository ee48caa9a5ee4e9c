"""Finding passages in one commit of the postings, whatever edits led to it.

Tantivy's statistics count deleted chunks until a merge happens to drop them, and it orders equal
scores by age. So it only proposes passages here, under live statistics, for search to score.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby
from typing import Protocol

import msgspec
import numpy as np
import tantivy
from tantivy import DocAddress, Occur, Query

from rawikid.bases.layout import RAW, WIKI
from rawikid.projection.keywords.postings import SCHEMA, guarded
from rawikid.projection.records import IndexedChunk
from rawikid.text.tokens import Terms, spell

# Tantivy adds up a score in float32, in an order that depends on the segment.
_ROUNDING = 1.0001
# Bounds a query's time when deletions have skewed the mean length; compaction ends that.
_MOST_PROPOSED = 2000
# Each passage that is read maps some 64 KB around it, of an index that has 2 KB for each.
_LARGE, _MOST_READ = 100_000, 3000
_REMEMBERED_TERMS = 10_000
_MEAN_LENGTH = re.compile(r'"value": ([^,]+),\s+"description": "avgdl')

_decode_passage = msgspec.msgpack.Decoder(IndexedChunk).decode


class Term(msgspec.Struct, frozen=True, gc=False):
    """`text` is what a passage that holds the term is sure, or nearly sure, to contain."""

    value: int
    text: str


class Phrase(msgspec.Struct, frozen=True):
    """Tokens that follow each other, and the text that they were read from."""

    terms: Terms
    text: str


class Scope(msgspec.Struct, frozen=True):
    """The passages that a search may return: of one area, and of these versions, where set.

    Each of them holds all of `phrases`, and words of one of `speakers`.
    """

    area: str | None = None
    versions: tuple[int, ...] | None = None
    phrases: tuple[Phrase, ...] = ()
    speakers: tuple[str, ...] = ()


class Lookup(Protocol):
    """What search needs of the postings, and of the scan that stands in for them."""

    @property
    def size(self) -> int: ...

    @property
    def mean_length(self) -> float: ...

    def frequencies(self, terms: Sequence[Term]) -> list[int]:
        """How many passages hold each term."""

    def entries(self, prefix: str, most: int | None = None) -> list[str]:
        """Those of the vocabulary that begin so, the commonest first."""

    def best(self, weights: dict[Term, float], scope: Scope, count: int) -> list[IndexedChunk]:
        """At least the `count` passages with the best BM25 under these weights."""

    def with_phrase(self, terms: Terms, scope: Scope, count: int) -> list[IndexedChunk]:
        """Up to `count` passages in which these tokens follow each other."""

    def with_digests(self, digests: Sequence[int], scope: Scope, each: int) -> list[IndexedChunk]:
        """Up to `each` passages for each embedded text."""

    def holding(self, phrases: Sequence[Phrase]) -> set[int]:
        """The versions that have a passage with all of these."""


def _live_count(searcher: tantivy.Searcher, term: str) -> int:
    """tantivy's own frequency counts deleted passages too."""
    found = searcher.search(Query.term_query(SCHEMA, "terms", term, "basic"), 1)
    return int(found.count)  # type: ignore[attr-defined]


class PostingsLookup:
    """Raises `Damaged`."""

    def __init__(self, searcher: tantivy.Searcher) -> None:
        self._searcher = searcher
        self._live_count = lru_cache(_REMEMBERED_TERMS)(partial(_live_count, searcher))
        with guarded():
            self.size = searcher.num_docs
            self.size_with_deleted = sum(searcher.doc_freq("area", area) for area in (RAW, WIKI))
        self._skew: float | None = None
        self._passages_read = 0

    @property
    def has_read_much(self) -> bool:
        """Whether much of a large index is resident, until its files are mapped anew."""
        return self.size > _LARGE and self._passages_read > _MOST_READ

    @cached_property
    def mean_length(self) -> float:
        with guarded():
            found = self._searcher.aggregate(Query.all_query(), {"n": {"sum": {"field": "length"}}})
        return max(1.0, float(found["n"]["value"] or 0) / max(1, self.size))

    def versions(self) -> dict[int, int]:
        """The number of passages of each version."""
        with guarded():
            found = self._searcher.terms_with_prefix("version", "", Query.all_query())
        return {int(version): count for version, count in found if count}

    def frequencies(self, terms: Sequence[Term]) -> list[int]:
        with guarded():
            return [self._frequency(term) for term in _spelled(term.value for term in terms)]

    def entries(self, prefix: str, most: int | None = None) -> list[str]:
        live = None if self.size == self.size_with_deleted else Query.all_query()
        with guarded():
            found = self._searcher.terms_with_prefix("vocabulary", prefix, live, most)
        return [entry for entry, count in found if count]

    def best(self, weights: dict[Term, float], scope: Scope, count: int) -> list[IndexedChunk]:
        with guarded():
            clauses = []
            for term, weight in zip(
                _spelled(t.value for t in weights), weights.values(), strict=True
            ):
                held = self._searcher.doc_freq("terms", term)
                own_idf = math.log(1 + (self.size_with_deleted - held + 0.5) / (held + 0.5))
                query = Query.term_query(SCHEMA, "terms", term, "freq")
                clauses.append((Occur.Should, Query.boost_query(query, weight / own_idf)))
            query = _within(Query.boolean_query(clauses), scope)
            return self._passages(self._contenders(query, count))

    def with_phrase(self, terms: Terms, scope: Scope, count: int) -> list[IndexedChunk]:
        with guarded():
            query = _within(_phrase_query(terms), scope)
            hits = self._searcher.search(query, count, False, "key", order=tantivy.Order.Asc).hits
            return self._passages(address for _, address in hits)

    def with_digests(self, digests: Sequence[int], scope: Scope, each: int) -> list[IndexedChunk]:
        if not digests:
            return []
        with guarded():
            query = _within(Query.term_set_query(SCHEMA, "digest", digests), scope)
            limit = 2 * len(digests)
            while len(hits := self._searcher.search(query, limit, False).hits) == limit:
                limit *= 8
            addresses = self._by_key([address for _, address in hits])
            taken: Counter[object] = Counter()
            chosen = []
            values = self._searcher.fast_field_values("digest", addresses)
            for address, digest in zip(addresses, values, strict=True):
                taken[digest] += 1
                if taken[digest] <= each:
                    chosen.append(address)
            return self._passages(chosen)

    def holding(self, phrases: Sequence[Phrase]) -> set[int]:
        with guarded():
            query = _within(Query.all_query(), Scope(phrases=tuple(phrases)))
            found = self._searcher.terms_with_prefix("version", "", query)
        return {int(version) for version, count in found if count}

    def _frequency(self, term: str) -> int:
        if self.size == self.size_with_deleted:
            return self._searcher.doc_freq("terms", term)
        return self._live_count(term)

    def _contenders(self, query: Query, count: int) -> list[DocAddress]:
        """Every hit that could be among the best `count`, were the mean length the live one."""
        limit = 3 * count
        while len(hits := self._searcher.search(query, limit, False).hits) > count:
            floor = hits[count - 1][0] / (self._length_skew(query, hits[0][1]) * _ROUNDING)
            tied = hits[-1][0] * _ROUNDING >= hits[count - 1][0]
            if len(hits) < limit or hits[-1][0] < floor or (limit > _MOST_PROPOSED and not tied):
                hits = [hit for hit in hits if hit[0] >= floor]
                break
            limit *= 6
        contenders: list[DocAddress] = []
        for _, group in groupby(hits, key=lambda hit: hit[0]):
            equals = [address for _, address in group]
            contenders += self._by_key(equals)[:count] if len(equals) > count else equals
        return contenders[:_MOST_PROPOSED]

    def _length_skew(self, query: Query, hit: DocAddress) -> float:
        """The most by which tantivy's mean length can lift one score against another."""
        if self._skew is None:
            told = _MEAN_LENGTH.findall(query.explain(self._searcher, hit).to_json())
            ratio = float(told[0]) / self.mean_length
            self._skew = max(ratio, 1 / ratio)
        return self._skew

    def _by_key(self, addresses: list[DocAddress]) -> list[DocAddress]:
        keys = np.array(self._searcher.fast_field_values("key", addresses), np.int64)
        return [addresses[at] for at in keys.argsort().tolist()]

    def _passages(self, addresses: Iterable[DocAddress]) -> list[IndexedChunk]:
        found = [_decode_passage(self._searcher.doc(at)["passage"][0]) for at in addresses]
        self._passages_read += len(found)
        return found


def _spelled(values: Iterable[int]) -> list[str]:
    return spell(np.fromiter(values, np.int64)).split()


def _phrase_query(terms: Terms) -> Query:
    first, *rest = spell(terms).split()
    if not rest:
        return Query.term_query(SCHEMA, "terms", first, "basic")
    return Query.phrase_query(SCHEMA, "terms", [first, *rest])


def _within(query: Query, scope: Scope) -> Query:
    limits = [_phrase_query(phrase.terms) for phrase in scope.phrases]
    if scope.area:
        limits.append(Query.term_query(SCHEMA, "area", scope.area, "basic"))
    if scope.versions is not None:
        limits.append(Query.term_set_query(SCHEMA, "version", list(map(str, scope.versions))))
    if scope.speakers:
        limits.append(Query.term_set_query(SCHEMA, "speaker", list(scope.speakers)))
    if not limits:
        return query
    musts = [query, *(Query.const_score_query(limit, 0) for limit in limits)]
    return Query.boolean_query([(Occur.Must, must) for must in musts])
