"""The vector scan: a first pass over sign bits, then exact cosines for the few that remain."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.models.values import Floats
from rawikid.projection.vectors.files import among
from rawikid.projection.vectors.segments import Digests, Segment, sign_words

# Up to this many texts, the exact scan is as quick as two passes.
_EXACT_UP_TO = 300
# The first pass keeps this many windows times the square root of the number of texts, and no
# fewer than the least. That holds recall at ten above 0.98.
_KEPT_PER_ROOT = 6
_LEAST_KEPT = 600
# A text ranks by its best window and by its whole, so a few times more are scored in full.
_FULLY_SCORED = 4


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
    for segment in segments:
        firsts, counts = segment.rows_of(digests)
        here = np.flatnonzero(counts)
        if not here.size:
            continue
        firsts, counts = firsts[here], counts[here]
        starts = np.cumsum(counts) - counts
        rows = np.repeat(firsts - starts, counts) + np.arange(counts.sum())
        cosines = segment.cosines(rows, query)
        winners = np.lexsort((-cosines, np.repeat(here, counts)))[starts]
        best[here] = cosines[winners]
        lengths = np.maximum(segment.columns["sum_length"][firsts], 1e-6)
        whole[here] = np.add.reduceat(cosines, starts) / lengths
        spans[here, 0] = segment.columns["start"][rows[winners]]
        spans[here, 1] = segment.columns["end"][rows[winners]]
    return Similarity(best, whole, spans)


def nearest(
    segments: Sequence[Segment], query: Floats, centre: Floats, allowed: Digests, count: int
) -> Digests:
    """The `count` texts among the sorted digests `allowed` that are most like the query."""
    if segments and len(allowed) > _EXACT_UP_TO:
        digests, cosines = _promising(segments, query, centre, allowed)
        allowed = np.unique(digests[np.lexsort((digests, -cosines))[: _FULLY_SCORED * count]])
    cosine = similarity(segments, query, allowed).cosine
    order = np.argsort(-cosine, kind="stable")[:count]
    return allowed[order[~np.isnan(cosine[order])]]


def _promising(
    segments: Sequence[Segment], query: Floats, centre: Floats, allowed: Digests
) -> tuple[Digests, Floats]:
    """The digests and exact cosines of the allowed windows whose signs are nearest the query's.

    The cut is a distance, never a number of rows, so the order of the rows does not matter.
    """
    wanted = max(_LEAST_KEPT, int(_KEPT_PER_ROOT * len(allowed) ** 0.5))
    distances = [_distances(segment, query - centre) for segment in segments]
    reach = 2 * len(query) + 1
    up_to = np.cumsum(sum(np.bincount(each, minlength=reach) for each in distances))
    looked_at = wanted * max(1, int(up_to[-1]) // (4 * len(allowed)))
    while True:
        cut = up_to.searchsorted(looked_at)
        rows = [np.flatnonzero(each <= cut) for each in distances]
        rows = [r[among(s.digests[r], allowed)] for s, r in zip(segments, rows, strict=True)]
        near = np.concatenate([d[r] for d, r in zip(distances, rows, strict=True)])
        if len(near) >= wanted or looked_at >= up_to[-1]:
            break
        looked_at *= 3
    if len(near) > wanted:
        cut = np.partition(near, wanted - 1)[wanted - 1]
        rows = [r[d[r] <= cut] for d, r in zip(distances, rows, strict=True)]
    kept = list(zip(segments, rows, strict=True))
    return (
        np.concatenate([segment.digests[found] for segment, found in kept]),
        np.concatenate([segment.cosines(found, query) for segment, found in kept]),
    )


def _distances(segment: Segment, direction: Floats) -> NDArray[np.uint16]:
    """How many signs differ. Those of the query's larger components count twice."""
    sizes = np.abs(direction)
    signs, larger = sign_words(np.stack([direction, sizes - np.median(sizes)]))
    total = np.zeros(segment.size, np.uint16)
    for column, word, mask in zip(segment.signs, signs, larger, strict=True):
        differing = column ^ word
        counted = np.bitwise_count(differing)
        differing &= mask
        counted += np.bitwise_count(differing)
        total += counted
    return total
