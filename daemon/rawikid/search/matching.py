"""Where a question's terms stand in passages, and what that is worth."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.projection.passages import searchable_parts
from rawikid.projection.records import TERM_BITS, IndexedChunk
from rawikid.search.question import Question
from rawikid.search.weights import Scores, Weights
from rawikid.text.folding import Indices
from rawikid.text.tokens import CHARACTER_BITS, JOINED, WORD, Terms

# Tantivy's own BM25 constants, which the choice of candidates must share.
_POSTINGS_K1, _POSTINGS_B = 1.2, 0.75
_SIEVE = (1 << 16) - 1


class Occurrences(msgspec.Struct, frozen=True):
    """Each time that a term occurs: the place of its last token, and the term's number."""

    places: Indices
    terms: Indices


class Matches(msgspec.Struct, frozen=True):
    """`counts` is by passage, part (name, label or text) and term. `owners` go with `found`."""

    tokens: Terms
    bounds: Indices
    found: Occurrences
    owners: Indices
    counts: Scores
    lengths: Scores


def occurrences(tokens: Terms, weights: Weights) -> Occurrences:
    values = weights.values
    if not values.size:
        return Occurrences(np.empty(0, np.intp), np.empty(0, np.intp))
    # The low bits of a pair are those of its second character, so one table sifts for all terms.
    sieve = np.zeros(_SIEVE + 1, np.bool_)
    sieve[values & _SIEVE] = True
    places = np.flatnonzero(sieve.take(tokens & _SIEVE))
    seconds = places[tokens[places] >= JOINED]
    plain = JOINED - 1
    paired = (tokens[seconds - 1] & plain) << CHARACTER_BITS | tokens[seconds] & plain
    suspects = np.concatenate([tokens[places] & plain, paired])
    terms = values.searchsorted(suspects)
    real = values.take(terms, mode="clip") == suspects
    return Occurrences(np.concatenate([places, seconds])[real], terms[real])


def phrase_starts(tokens: Terms, sequence: Terms) -> Indices:
    """Where the question's tokens follow each other, whatever punctuation lies between."""
    room = max(0, len(tokens) - len(sequence) + 1) if sequence.size else 0
    starts = np.flatnonzero(tokens[:room] & (JOINED - 1) == sequence[:1]) if room else np.arange(0)
    for step in range(1, len(sequence)):
        if not starts.size:
            break
        starts = starts[tokens[starts + step] & (JOINED - 1) == sequence[step]]
    return starts


def match(passages: Sequence[IndexedChunk], weights: Weights) -> Matches:
    tokens = np.frombuffer(b"".join([passage.tokens for passage in passages]), np.int64)
    shapes = [(0, p.label_start, p.text_start, len(p.tokens) // 8, p.length) for p in passages]
    shape = np.array(shapes, np.intp).reshape(-1, 5)
    starts = np.cumsum(shape[:, 3]) - shape[:, 3]
    bounds = (starts[:, None] + shape[:, :3]).ravel()
    found = occurrences(tokens, weights)
    placed = np.frombuffer(b"".join([passage.aliases for passage in passages]), np.uint64)
    if placed.size:
        held, terms = weights.numbers_of((placed & (1 << TERM_BITS) - 1).astype(np.int64))
        places = np.repeat(starts, [len(passage.aliases) // 8 for passage in passages])
        places = (places + (placed >> TERM_BITS).astype(np.intp))[held]
        found = Occurrences(np.append(found.places, places), np.append(found.terms, terms))
    parts = bounds.searchsorted(found.places, "right") - 1
    size = len(weights.values)
    counts = np.bincount(parts * size + found.terms, minlength=len(bounds) * size)
    by_part = counts.reshape(len(passages), 3, size).astype(np.float64)
    return Matches(tokens, bounds, found, parts // 3, by_part, shape[:, 4].astype(np.float64))


def bm25(counts: Scores, relative_lengths: Scores, idf: Scores, k1: float, b: float) -> Scores:
    """Without the factor k1 + 1, so that no term gives more than its idf."""
    damping = k1 * (1 - b + b * relative_lengths)
    scores: Scores = (counts / (counts + damping[:, None]) * idf).sum(axis=1)
    return scores


def postings_scores(matches: Matches, weights: Weights, mean_length: float) -> Scores:
    """What tantivy would give, were its statistics free of deleted chunks."""
    # It keeps a length in one byte: exactly up to 40, and beyond that the four leading bits.
    excess = np.maximum(matches.lengths - 24, 1)
    step = 2 ** np.maximum(np.floor(np.log2(excess)) - 3, 0)
    lengths = np.minimum(matches.lengths, excess // step * step + 24)
    counts = matches.counts.sum(axis=1)
    return bm25(counts, lengths / mean_length, weights.leads, _POSTINGS_K1, _POSTINGS_B)


def with_implied(counts: NDArray[Any], weights: Weights) -> NDArray[Any]:
    """`counts`, whose last axis is by term, where each whole counts for its parts too."""
    for whole, parts in weights.implied.items():
        counts[..., parts] = np.maximum(counts[..., parts], counts[..., whole, None])
    return counts


def telling(counts: Scores, weights: Weights) -> Scores:
    """Each passage's share of the question's terms, weighed by how rare they are among these.

    A term that all the candidates have has brought them here, and cannot tell them apart.
    """
    held = counts > 0
    holders = held.sum(axis=0)
    rarity = np.log((len(held) + 1) / (holders + 0.5)) * (holders > 0)
    rarity *= weights.makes & (weights.idf > 0)
    found = weights.idf[holders > 0].sum() / weights.total
    shares: Scores = held @ rarity * found / max(rarity.sum(), 1e-9)
    return shares


def density(matches: Matches, weights: Weights, width: int) -> Scores:
    """The largest share of the question's idf that each passage has within `width` tokens."""
    count, size = len(matches.lengths), len(weights.values)
    if not matches.owners.size:
        return np.zeros(count)
    halves = (matches.found.places - matches.bounds[::3][matches.owners]) // (width // 2)
    seen = np.zeros((count, int(halves.max()) + 2, size), np.bool_)
    seen[matches.owners, halves, matches.found.terms] = True
    seen = with_implied(seen, weights)
    shares = np.einsum("ijk,k->ij", seen[:, 1:] | seen[:, :-1], weights.idf)
    best: Scores = shares.max(axis=1) / weights.total
    return best


def phrases(
    matches: Matches, passages: Sequence[IndexedChunk], question: Question
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which passages hold the whole question in order, and which of them just as it was typed."""
    whole, typed = np.zeros((2, len(passages)), np.bool_)
    starts = phrase_starts(matches.tokens, question.sequence)
    parts = matches.bounds.searchsorted(starts, "right") - 1
    unbroken = (
        parts == matches.bounds.searchsorted(starts + len(question.sequence) - 1, "right") - 1
    )
    wanted = _plain(question.text).rstrip("?")
    # Unspaced text has no inflections, and must score the same in simplified and traditional.
    is_certain = bool((question.sequence < WORD).all())
    for part in np.unique(parts[unbroken]).tolist():
        number, which = divmod(part, 3)
        whole[number] = True
        if not typed[number]:
            text = searchable_parts(passages[number].row)[which]
            typed[number] = is_certain or wanted in _plain(text)
    return whole, typed


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
