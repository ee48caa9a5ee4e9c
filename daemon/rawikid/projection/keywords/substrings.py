"""The substring scan of the catalog, which answers while the postings are rebuilt."""

from collections.abc import Sequence
from functools import cached_property

import msgspec

from rawikid.projection.catalog import NUMBERS, Catalog
from rawikid.projection.keywords.lookup import Phrase, Scope, Term
from rawikid.projection.passages import tokenize_rows
from rawikid.projection.records import ChunkRow, IndexedChunk
from rawikid.text.tokens import Terms

_FOLDED = "lower(concat_ws(' ', path, title, heading, lead_in, days, text))"
_TEXTS = f"(SELECT *, {_FOLDED} AS folded FROM chunks)"
_LENGTH_SAMPLE = 100
# A scan knows nothing of term counts, so it proposes more than is asked for.
_SURPLUS = 2


class SubstringLookup:
    """A `Lookup` that is slower, and misses other spellings, such as accented ones."""

    def __init__(self, catalog: Catalog, size: int) -> None:
        self._catalog = catalog
        self.size = size

    @cached_property
    def mean_length(self) -> float:
        sample = self._passages(f"FROM chunks LIMIT {_LENGTH_SAMPLE}", [])
        return max(1.0, sum(passage.length for passage in sample) / max(1, len(sample)))

    def frequencies(self, terms: Sequence[Term]) -> list[int]:
        if not terms:
            return []
        counts = ", ".join("count(*) FILTER (contains(folded, ?))" for _ in terms)
        found = self._catalog.select(f"SELECT {counts} FROM {_TEXTS}", [t.text for t in terms])
        return list(found[0])

    def entries(self, prefix: str, most: int | None = None) -> list[str]:
        """None: a scan has no vocabulary."""
        return []

    def best(self, weights: dict[Term, float], scope: Scope, count: int) -> list[IndexedChunk]:
        score = " + ".join(f"contains(folded, ?)::INT * {w:.6f}" for w in weights.values())
        condition, values = _condition(scope)
        return self._passages(
            f"SELECT * EXCLUDE (folded, score) FROM (SELECT *, {score} AS score FROM {_TEXTS}) "
            f"WHERE score > 0 AND {condition} ORDER BY score DESC, path, start "
            f"LIMIT {_SURPLUS * count}",
            [*(term.text for term in weights), *values],
        )

    def with_phrase(self, terms: Terms, scope: Scope, count: int) -> list[IndexedChunk]:
        """None: `best` already puts first the passages that hold all of the terms."""
        return []

    def with_digests(self, digests: Sequence[int], scope: Scope, each: int) -> list[IndexedChunk]:
        condition, values = _condition(scope)
        return self._passages(
            f"FROM chunks WHERE digest IN {NUMBERS} AND {condition} "
            f"QUALIFY row_number() OVER (PARTITION BY digest ORDER BY path, start) <= {each}",
            [msgspec.json.encode(digests), *values],
        )

    def holding(self, phrases: Sequence[Phrase]) -> set[int]:
        condition, values = _condition(Scope(phrases=tuple(phrases)))
        found = self._catalog.select(f"SELECT version FROM chunks WHERE {condition}", values)
        return {version for (version,) in found}

    def _passages(self, query: str, values: Sequence[object]) -> list[IndexedChunk]:
        rows = [ChunkRow(*found) for found in self._catalog.select(query, values)]
        return [passage for passage, *_ in tokenize_rows(rows)]


def _condition(scope: Scope) -> tuple[str, list[object]]:
    area = f"{scope.area}/" if scope.area else ""
    tests: list[tuple[str, object]] = [("starts_with(path, ?)", area)]
    tests += [(f"contains({_FOLDED}, ?)", phrase.text.lower()) for phrase in scope.phrases]
    if scope.versions is not None:
        tests.append((f"version IN {NUMBERS}", msgspec.json.encode(scope.versions)))
    if scope.speakers:
        tests.append(("list_has_any(split(speakers, chr(10)), ?)", list(scope.speakers)))
    return " AND ".join(test for test, _ in tests), [value for _, value in tests]
