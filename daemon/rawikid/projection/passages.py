"""Tokenising chunks, many at a time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from rawikid.projection.chunking import digest, label
from rawikid.projection.records import TERM_BITS, ChunkRow, IndexedChunk
from rawikid.text.aliases import aliases
from rawikid.text.tokens import SPELLED_CHARS, WORD, Terms, pairs, spell, tokenize
from rawikid.text.vocabulary import is_listed, languages_of, stem_entries

# No date or identifier runs on across this.
BETWEEN = "\n;\n"


def tokenize_rows(rows: Sequence[ChunkRow]) -> Iterator[tuple[IndexedChunk, str, set[str]]]:
    """Each row as a passage, its terms (tokens, pairs, aliases), and its vocabulary entries."""
    parts = [part for row in rows for part in searchable_parts(row)]
    text = BETWEEN.join(parts)
    tokens = tokenize(text)
    others = aliases(text, tokens)
    offsets = list(accumulate((len(part) + len(BETWEEN) for part in parts), initial=0))
    bounds = np.searchsorted(tokens.starts, offsets).tolist()
    pair_terms, seconds = pairs(tokens.values)
    pair_bounds = np.searchsorted(seconds, bounds[::3]).tolist()
    alias_bounds = np.searchsorted(others.places, bounds[::3])
    within = others.places - np.repeat(bounds[:-1:3], np.diff(alias_bounds))
    placed = within.astype(np.uint64) << TERM_BITS | others.terms.astype(np.uint64)
    terms = tokens.terms
    singles, doubles, further = spell(terms), spell(pair_terms), spell(others.terms)
    places = np.flatnonzero(terms >= WORD)
    word_bounds = np.searchsorted(places, bounds[::3]).tolist()
    for number, row in enumerate(rows):
        own = slice(*word_bounds[number : number + 2])
        words = set(tokens.words[own])
        entries = set(filter(is_listed, words))
        for language in languages_of(row.text, words):
            spans = zip(
                *(at[places[own]].tolist() for at in (tokens.starts, tokens.ends)), strict=True
            )
            entries.update(stem_entries(language, {text[a:b] for a, b in spans}))
        start, label_start, text_start, end = bounds[3 * number : 3 * number + 4]
        first, last = pair_bounds[number : number + 2]
        since, until = alias_bounds[number : number + 2]
        passage = IndexedChunk(
            row,
            digest(f"{row.path}\0{row.start}"),
            tokens.values[start:end].tobytes(),
            label_start - start,
            text_start - start,
            end - start + last - first + int(until - since),
            placed[since:until].tobytes(),
        )
        yield (
            passage,
            singles[start * SPELLED_CHARS : end * SPELLED_CHARS]
            + doubles[first * SPELLED_CHARS : last * SPELLED_CHARS]
            + further[since * SPELLED_CHARS : until * SPELLED_CHARS],
            entries,
        )


def searchable_parts(row: ChunkRow) -> tuple[str, str, str]:
    name = row.path.partition("/")[2]
    days = (day for day in row.days.splitlines() if day not in name and day not in row.text)
    return name, ";".join(filter(None, (label(row.title, row), row.lead_in, *days))), row.text


def name_key(name: str) -> int:
    """The same for the spellings of a name that search takes as the same."""
    return terms_key(tokenize(name).terms)


def terms_key(terms: Terms) -> int:
    return digest(spell(terms))
