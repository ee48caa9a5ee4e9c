"""All the sources' words as arrays, and where names occur in them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import msgspec
import numpy as np
from numpy.typing import NDArray

from rawikid.wiki.plan.matcher import shape_needed
from rawikid.wiki.plan.reading import BREAK, CODE
from rawikid.wiki.plan.words import (
    BASE,
    CAPITAL,
    HAN,
    LONGEST_KEY,
    MARK,
    NUMBER,
    SMALL,
    TOKEN,
    name_words,
    spelling,
)

Hashes = NDArray[np.uint64]
Indices = NDArray[np.intp]

# In words, or in the characters of rare Chinese ones.
LONGEST_NAME = 6
# Uses that are counted at once, which bounds the memory.
_SHARD = 1_500_000
_COUNTERS = 499_979
_POWERS = np.array([pow(BASE, size, 2**64) for size in range(LONGEST_KEY + 1)], np.uint64)


class Uses(msgspec.Struct, frozen=True):
    """For each use of some names: the name's hash, its first word, and the word after its last."""

    names: Hashes
    starts: Indices
    ends: Indices

    def __getitem__(self, which: Indices | NDArray[np.bool_] | slice) -> "Uses":
        return Uses(self.names[which], self.starts[which], self.ends[which])

    @staticmethod
    def joined(parts: Iterable["Uses"]) -> "Uses":
        """Ordered by name, then by place."""
        none = np.zeros(0, np.uint64), np.zeros(0, np.intp), np.zeros(0, np.intp)
        uses = Uses(
            *map(np.concatenate, zip(none, *map(msgspec.structs.astuple, parts), strict=True))
        )
        return uses[np.lexsort((uses.starts, uses.names))]


class Corpus:
    def __init__(self, readings: Sequence[bytes]) -> None:
        tokens = np.frombuffer(b"".join([BREAK.token, *readings, BREAK.token]), TOKEN)
        self.hash: Hashes = tokens["hash"].copy()
        self.shape: NDArray[np.uint16] = tokens["shape"].copy()
        self.size, self.tag, self.zipf, self.place = (
            tokens[field].copy() for field in ("size", "tag", "zipf", "place")
        )
        self.words = len(tokens) - 2
        self.firsts: Indices = np.cumsum([1, *(len(one) // TOKEN.itemsize for one in readings)])

    def source_at(self, places: Indices) -> Indices:
        return self.firsts.searchsorted(places, "right") - 1

    def opens(self, places: Indices) -> NDArray[np.bool_]:
        """Whether a capital there may be only that of a sentence or a quotation."""
        before = self.hash[places - 1]
        return np.asarray((self.shape[places - 1] & MARK > 0) & (before != ord(",")))

    def candidates(self, least: int, among: Hashes | None = None) -> Iterator[Uses]:
        """The runs of words that could be names and occur `least` times, a shard at a time."""
        starts = np.flatnonzero((self.shape & (MARK | NUMBER) == 0) & (self.place != CODE))
        if among is not None:
            starts = starts[_is_among(self.hash[starts], among)]
        shards = 1 + len(starts) // _SHARD
        own = (self.hash[starts] % np.uint64(shards)).astype(np.uint16)
        for shard in range(shards):
            some = starts[own == shard]
            yield Uses.joined(self._runs(some[self._may_bound(some)], least, among))

    def runs(self) -> Hashes:
        """The hash of every run of words that a name could be, or begin with."""
        starts = np.flatnonzero(self.shape & MARK == 0)
        uses, found = Uses(self.hash[starts], starts, starts + 1), []
        for _ in range(LONGEST_NAME):
            found.append(uses.names)
            uses = self._longer(uses[self.shape[uses.ends] & MARK == 0])
        return np.unique(np.concatenate(found))

    def uses_of(self, name: str) -> Uses:
        """Wherever a `Matcher` of this name alone would find it."""
        words = name_words(name)
        key = spelling(words)
        hashes = accumulate(map(ord, key), lambda value, code: (value * BASE + code) % 2**64)
        beginnings = np.array(list(hashes), np.uint64)
        order, bounds = self._index
        buckets = sorted({value & 0xFFFF for value in beginnings.tolist()})
        starts = np.concatenate(
            [order[:0], *(order[bounds[at] : bounds[at + 1]] for at in buckets)]
        )
        uses = Uses(self.hash[starts], starts, starts + 1)
        found = []
        while len((uses := uses[np.isin(uses.names, beginnings)]).names):
            found.append(uses[uses.names == beginnings[-1]])
            uses = self._longer(uses[(uses.names != beginnings[-1]) & (uses.ends < len(order))])
        uses = Uses.joined(found)
        needed = shape_needed(words)
        return uses[self.shape[uses.ends - 1] & needed == needed]

    def count_of(self, places: Indices) -> Indices:
        """How often the words there occur. Now and then two words share a counter."""
        return np.asarray(self._counts[self.hash[places] % np.uint64(_COUNTERS)].sum(1))

    def is_ordinary(self, places: Indices) -> NDArray[np.bool_]:
        """Whether the words there also occur in lower case."""
        return np.asarray(self._counts[self.hash[places] % np.uint64(_COUNTERS), 0] > 0)

    @cached_property
    def _counts(self) -> Indices:
        cells = (self.hash % np.uint64(_COUNTERS)).astype(np.intp) * 2 + (self.shape & CAPITAL > 0)
        return np.bincount(cells, minlength=2 * _COUNTERS).reshape(-1, 2)

    @cached_property
    def _index(self) -> tuple[Indices, Indices]:
        buckets = self.hash.astype(np.uint16)
        counts = np.bincount(buckets, minlength=1 << 16)
        return buckets.argsort(kind="stable"), np.concatenate([[0], counts.cumsum()])

    def _may_bound(self, places: Indices) -> NDArray[np.bool_]:
        """A small word begins or ends a name only with a capital of its own."""
        shape = self.shape[places]
        named = (shape & CAPITAL > 0) & ~self.opens(places) & (self.size[places] > 2)
        return np.asarray((shape & SMALL == 0) | named)

    def _longer(self, uses: Uses) -> Uses:
        names = uses.names * _POWERS[self.size[uses.ends]] + self.hash[uses.ends]
        return Uses(names, uses.starts, uses.ends + 1)

    def _runs(self, starts: Indices, least: int, among: Hashes | None) -> Iterator[Uses]:
        uses = Uses(self.hash[starts], starts, starts + 1)
        for words in range(1, LONGEST_NAME + 1):
            if among is not None:
                uses = uses[_is_among(uses.names, among)]
            _, which, counts = np.unique(uses.names, return_inverse=True, return_counts=True)
            uses = uses[counts[which] >= least]
            whole = self._may_bound(uses.ends - 1)
            yield uses[whole & (self.size[uses.starts] > 1) if words == 1 else whole]
            longest = np.where(self.shape[uses.starts] & HAN, LONGEST_NAME, LONGEST_NAME - 1)
            uses = self._longer(uses[(self.shape[uses.ends] & MARK == 0) & (words < longest)])


def _is_among(hashes: Hashes, ordered: Hashes) -> NDArray[np.bool_]:
    if not len(ordered):
        return np.zeros(len(hashes), np.bool_)
    return np.asarray(ordered[ordered.searchsorted(hashes) % len(ordered)] == hashes)
