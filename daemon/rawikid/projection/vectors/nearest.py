"""The vector scan: sign bits choose the few windows that get exact cosines."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, pairwise
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.models.values import Floats
from rawikid.projection.vectors.files import among
from rawikid.projection.vectors.segments import Digests, Segment, cosines, sign_words
from rawikid.text.folding import Indices

# Up to this many texts, the exact scan is as quick.
_EXACT_UP_TO = 300
# Each pass keeps so many windows times the square root of the number of texts, and no fewer than
# the least. That holds recall at ten above 0.98.
_NEAR_PER_ROOT, _LEAST_NEAR = 16, 3200
_EXACT_PER_ROOT, _LEAST_EXACT = 2, 800
# A text ranks by its best window and by its whole, so a few times more are scored in full.
_FULLY_SCORED = 4
# Every so-manieth row shows where to look for the first pass's cut.
_SAMPLED = 16
# Segments, most of which have 16,000 rows or more.
_WORTH_A_THREAD = 8
# Whole numbers add up alike in any order.
_STEPS = 2**16
# The bits of each byte, in the order of `sign_words`.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.int32)


class Similarity(msgspec.Struct, frozen=True):
    """For each text, the cosines of its best window and of its windows' mean; NaN if it waits.

    `spans` are the best windows' ranges in the embedded texts.
    """

    best: Floats
    whole: Floats
    spans: NDArray[np.int32]

    @property
    def cosine(self) -> Floats:
        return (self.best + self.whole) / 2


def similarity(segments: Sequence[Segment], query: Floats, digests: Digests) -> Similarity:
    best, whole = np.full((2, len(digests)), np.nan, np.float32)
    spans = np.zeros((len(digests), 2), np.int32)
    held = []
    for segment in segments:
        firsts, counts = segment.rows_of(digests)
        if (here := counts.nonzero()[0]).size:
            held.append((segment, here, firsts[here], counts[here]))
    if not held:
        return Similarity(best, whole, spans)
    found = cosines(chain(*(one.vectors(rows, sizes) for one, _, rows, sizes in held)), query)
    here, firsts, counts = (np.concatenate([one[at] for one in held]) for at in (1, 2, 3))
    starts = np.cumsum(counts) - counts
    winners = np.lexsort((-found, np.repeat(starts, counts)))[starts]
    lengths = np.concatenate([one.sum_lengths[rows] for one, _, rows, _ in held])
    best[here] = found[winners]
    whole[here] = np.add.reduceat(found, starts) / np.maximum(lengths, 1e-6)
    rows = np.zeros(len(digests), np.intp)
    rows[here] = firsts + winners - starts
    for segment, own, _, _ in held:
        spans[own] = segment.spans[rows[own]]
    return Similarity(best, whole, spans)


def nearest(
    segments: Sequence[Segment], query: Floats, centre: Floats, allowed: Digests, count: int
) -> Digests:
    """The `count` texts among the sorted digests `allowed` that are most like the query.

    Each pass cuts at a value, never at a number of rows, so the order of the rows does not matter.
    """
    if segments and len(allowed) > _EXACT_UP_TO:
        root, direction = int(len(allowed) ** 0.5), query - centre
        rows = _near(segments, direction, allowed, max(_LEAST_NEAR, _NEAR_PER_ROOT * root))
        rows = _promising(segments, rows, direction, max(_LEAST_EXACT, _EXACT_PER_ROOT * root))
        kept = list(zip(segments, rows, strict=True))
        digests = np.concatenate([one.digests[own] for one, own in kept])
        found = cosines(chain(*(one.vectors(own, np.ones_like(own)) for one, own in kept)), query)
        allowed = np.unique(digests[np.lexsort((digests, -found))[: _FULLY_SCORED * count]])
    cosine = similarity(segments, query, allowed).cosine
    order = np.argsort(-cosine, kind="stable")[:count]
    return allowed[order[~np.isnan(cosine[order])]]


def _near(
    segments: Sequence[Segment], direction: Floats, allowed: Digests, wanted: int
) -> list[Indices]:
    """The allowed rows of each segment that differ from the query in the fewest signs."""
    [signs] = sign_words(direction[None])
    distances = _distances(segments, signs)
    sample = np.concatenate([each[::_SAMPLED] for each in distances])
    up_to = np.cumsum(np.bincount(sample)) * _SAMPLED
    looked_at = wanted * max(1, int(up_to[-1]) // (4 * len(allowed)))
    while True:
        cut = int(up_to.searchsorted(looked_at)) if looked_at < up_to[-1] else len(direction)
        rows = [(each <= cut).nonzero()[0] for each in distances]
        digests = np.concatenate([s.digests[r] for s, r in zip(segments, rows, strict=True)])
        # In order, the binary searches mostly read what the last one left in the cache.
        order, kept = digests.argsort(), np.empty(len(digests), np.bool_)
        kept[order] = among(digests[order], allowed)
        rows = [own[keep] for own, keep in zip(rows, _parted(kept, rows), strict=True)]
        if sum(map(len, rows)) >= wanted or cut == len(direction):
            return _least(rows, [d[r] for d, r in zip(distances, rows, strict=True)], wanted)
        looked_at *= 2


def _distances(segments: Sequence[Segment], signs: NDArray[np.uint64]) -> list[NDArray[np.uint16]]:
    def scan(some: Sequence[Segment]) -> list[NDArray[np.uint16]]:
        counts = (np.bitwise_count(segment.signs ^ signs[:, None]) for segment in some)
        return [each.sum(axis=0, dtype=np.uint16) for each in counts]

    if (half := len(segments) // 2) < _WORTH_A_THREAD:
        return scan(segments)
    with ThreadPoolExecutor(1, "scan") as beside:
        later = beside.submit(scan, segments[half:])
        return scan(segments[:half]) + later.result()


def _promising(
    segments: Sequence[Segment], rows: list[Indices], direction: Floats, wanted: int
) -> list[Indices]:
    """Of these rows, those that do best when each sign counts by the query's component."""
    words = np.hstack([one.signs.take(own, 1) for one, own in zip(segments, rows, strict=True)])
    weights = np.zeros(64 * len(words), np.int32)
    weights[: len(direction)] = np.rint(-direction * _STEPS)
    costs = weights.reshape(-1, 8) @ _BITS.T
    total = np.zeros(words.shape[1], np.int32)
    for place, cost in enumerate(costs):
        total += cost.take(words[place // 8].view(np.uint8)[place % 8 :: 8])
    return _least(rows, _parted(total, rows), wanted)


def _parted(values: NDArray[Any], rows: list[Indices]) -> list[NDArray[Any]]:
    return [values[a:b] for a, b in pairwise(accumulate(map(len, rows), initial=0))]


def _least(rows: list[Indices], values: Sequence[NDArray[Any]], wanted: int) -> list[Indices]:
    """The rows with the `wanted` lowest values, and those that tie with the last."""
    if len(every := np.concatenate(values)) <= wanted:
        return rows
    cut = np.partition(every, wanted - 1)[wanted - 1]
    return [own[value <= cut] for own, value in zip(rows, values, strict=True)]
