"""The terms that a text has beside its tokens: the keys of its spelled things, and its humps."""

import msgspec
import numpy as np

from rawikid.text.folding import Indices, code_points
from rawikid.text.spellings import humps, spelled_things
from rawikid.text.tokens import Terms, Tokens, word_terms

# No spelling reaches further than this from its digits, so the rest of a text need not be read.
_REACH = 28
_NUMBERING = [ord(mark) for mark in "第月"]
_WIDE_DIGIT = ord("０")


class Aliases(msgspec.Struct, frozen=True):
    """Terms in the order of their `places`, the first tokens of their ranges in the text."""

    terms: Terms
    places: Indices
    starts: Indices
    ends: Indices


def aliases(text: str, tokens: Tokens) -> Aliases:
    points = code_points(text)
    digits = (points - ord("0") < 10) | (points - _WIDE_DIGIT < 10) | np.isin(points, _NUMBERING)
    capital, small = points - ord("A") < 26, points - ord("a") < 26
    humped = capital[1:-1] & (small[:-2] | (capital[:-2] & small[2:]))
    found: list[tuple[int, int, str]] = []
    around, offsets = _around(text, np.flatnonzero(digits))
    for thing in spelled_things(around):
        start, end = offsets[thing.start], offsets[thing.end - 1] + 1
        found += [(start, end, key) for key in (thing.key, *thing.wider)]
    around, offsets = _around(text, np.flatnonzero(humped))
    found += [(offsets[a], offsets[b - 1] + 1, around[a:b].lower()) for a, b in humps(around)]
    found.sort()
    starts, ends = np.array([each[:2] for each in found], np.intp).reshape(-1, 2).T
    terms = word_terms([key for _, _, key in found])
    places = np.minimum(tokens.ends.searchsorted(starts, "right"), len(tokens.ends) - 1)
    # What the first two tokens of the range say already would count twice.
    plain, following = tokens.terms, np.minimum(places + 1, len(tokens.ends) - 1)
    new = (plain[places] != terms) & (plain[following] != terms)
    return Aliases(terms[new], places[new], starts[new], ends[new])


def _around(text: str, anchors: Indices) -> tuple[str, Indices]:
    """The stretches of a text near these offsets, joined, and the offset of each character."""
    if not anchors.size:
        return "", anchors
    gaps = np.flatnonzero(np.diff(anchors) > 2 * _REACH)
    starts = np.maximum(anchors[np.append(0, gaps + 1)] - _REACH, 0)
    ends = np.minimum(anchors[np.append(gaps, -1)] + _REACH, len(text))
    sizes = ends - starts + 1
    offsets = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    stretches = (text[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True))
    return ";".join(stretches), offsets
