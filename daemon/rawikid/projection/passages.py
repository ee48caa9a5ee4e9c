"""Tokenising chunks, many at a time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from rawikid.projection.chunking import digest, label
from rawikid.projection.records import Passage, Row
from rawikid.text.tokens import SPELLED_CHARS, pairs, spell, tokenize


def tokenize_rows(rows: Sequence[Row]) -> Iterator[tuple[Passage, str]]:
    """Each row as a passage, with its terms as the postings spell them: tokens, then pairs."""
    parts = [part for row in rows for part in searchable_parts(row)]
    tokens = tokenize("\n".join(parts))
    offsets = list(accumulate((len(part) + 1 for part in parts), initial=0))
    bounds = np.searchsorted(tokens.starts, offsets).tolist()
    pair_terms, seconds = pairs(tokens.values)
    pair_bounds = np.searchsorted(seconds, bounds[::3]).tolist()
    singles, doubles = spell(tokens.terms), spell(pair_terms)
    for number, row in enumerate(rows):
        start, label_start, text_start, end = bounds[3 * number : 3 * number + 4]
        first, last = pair_bounds[number : number + 2]
        passage = Passage(
            row,
            digest(f"{row.path}\0{row.start}"),
            tokens.values[start:end].tobytes(),
            label_start - start,
            text_start - start,
            end - start + last - first,
        )
        yield (
            passage,
            singles[start * SPELLED_CHARS : end * SPELLED_CHARS]
            + doubles[first * SPELLED_CHARS : last * SPELLED_CHARS],
        )


def searchable_parts(row: Row) -> tuple[str, str, str]:
    return row.path.partition("/")[2], label(row.title, row), row.text
