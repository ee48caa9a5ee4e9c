"""What the counts say of each candidate name."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rawikid.wiki.plan import words
from rawikid.wiki.plan.corpus import Corpus, Hashes, Indices, Uses
from rawikid.wiki.plan.model import Table
from rawikid.wiki.plan.reading import BREAK, CODE, HEADING, SPEAKER, SPOKEN, TITLE
from rawikid.wiki.plan.words import CAPITAL, HAN, MARK, PLURAL, SMALL, TAGS, hash_of

Floats = Any
Flags = NDArray[np.bool_]

LEAST_USES = 3
# A subject's uses come in bursts, which are counted over windows of so many words.
_WINDOW = 500
# Pronouns that may refer to a name so many words before.
_PRONOUNS, _REFERS = ("he him his she her 他 她", "it its 它 其", "they their", "who"), 15
_BATCH = 4096
_BREAK = hash_of(BREAK.key)
_SHAPES = "mark number capital upper mixed han hyphen quoted glued plural small"


def candidates_in(corpus: Corpus, among: Hashes | None = None) -> Iterator["Candidates"]:
    """In batches, by their hashes. A proper name is counted without its ordinary twin."""
    for uses in corpus.candidates(LEAST_USES, among):
        if len(uses.names):
            every = Candidates(corpus, uses)
            own = (every.proper < 0.5)[every.which] | every.capitals
            yield from Candidates.in_batches(corpus, uses[own], LEAST_USES)


class Candidates:
    """Some names. Their `uses` are ordered by name, and `which` numbers the name of each."""

    def __init__(self, corpus: Corpus, uses: Uses) -> None:
        self.corpus, self.uses = corpus, uses
        new = np.append(True, uses.names[1:] != uses.names[:-1])
        self.firsts, self.which = np.flatnonzero(new), new.cumsum() - 1
        self.names, self.counts = uses.names[self.firsts], np.bincount(self.which)

    @classmethod
    def in_batches(cls, corpus: Corpus, uses: Uses, least: int) -> Iterator["Candidates"]:
        _, counts = np.unique(uses.names, return_counts=True)
        uses = uses[np.repeat(counts >= least, counts)]
        bounds = np.append(0, counts[counts >= least].cumsum())
        for start, end in pairwise(np.unique([*bounds[::_BATCH], bounds[-1]])):
            yield cls(corpus, uses[start:end])

    @cached_property
    def capitals(self) -> Flags:
        shape = self.corpus.shape
        first, last = shape[self.uses.starts], shape[self.uses.ends - 1]
        return np.asarray((first & CAPITAL > 0) & (last & (CAPITAL | words.NUMBER) > 0))

    @cached_property
    def inside(self) -> Flags:
        """The uses whose capitals are their own, and no heading's or sentence's."""
        place, starts = self.corpus.place[self.uses.starts], self.uses.starts
        free = ~self.corpus.opens(starts) | (self.uses.ends - starts > 1) & self.capitals
        return np.asarray(free & (place != HEADING) & (place != TITLE))

    @cached_property
    def proper(self) -> Floats:
        """The share of those that have capitals. A name that is always capitalised leans so."""
        lean = 0.2 * (self._share(self.capitals) == 1)
        return (self._sum(self.inside & self.capitals) + lean) / (self._sum(self.inside) + 0.3)

    @cached_property
    def examples(self) -> Uses:
        """For each name, a use in its usual spelling, and in the singular if that is not rare."""
        shape, uses = self.corpus.shape.astype(np.int64), self.uses
        first, last = shape[uses.starts] & ~(words.HYPHEN | words.QUOTED), shape[uses.ends - 1]
        spelled = (self.which << 32) | first << 20 | last << 8 | (uses.ends - uses.starts)
        weights = np.where(self.inside, 1, 0.01) * np.where(last & PLURAL, 0.25, 1)
        weights[self.capitals & self.inside & (last & words.UPPER == 0)] = 1
        _, same = np.unique(spelled, return_inverse=True)
        votes = np.bincount(same, weights)[same] + weights / 1000
        return uses[np.lexsort((-votes, self.which))[self.firsts]]

    def table(self, neighbours: Sequence[str]) -> Table:
        """`neighbours` are the keys of the words and marks whose company is counted."""
        return dict((*self._spread(), *self._form(), *self._company(neighbours)))

    def _spread(self) -> Iterator[tuple[str, Floats]]:
        corpus, starts, counts = self.corpus, self.uses.starts, self.counts
        sources = corpus.source_at(starts)
        windows = starts - (starts - corpus.firsts[sources]) % _WINDOW
        yield "one", np.ones(len(counts))
        yield "small base", np.full(len(counts), np.log1p(50_000 / (len(corpus.hash) + 2000)))
        yield "uses", np.log(counts)
        yield "rate", np.log(counts / (len(corpus.hash) + 20_000))
        for name, values in (("windows", windows), ("sources", sources)):
            distinct, most = self._variety(values)
            yield name, np.log(distinct)
            yield f"uses in {name}", np.log(counts / distinct)
            yield f"most in {name}", np.log(most)
            yield f"share in {name}", most / counts
        yield "burst", self._share(np.abs(np.diff(starts, prepend=-_WINDOW)) < 60)
        yield "everywhere", self._variety(windows)[0] / (len(corpus.hash) / _WINDOW + 10)
        places = self._shares(corpus.place[starts], CODE)
        places[:, 0] = np.hypot(places[:, 0], places[:, SPOKEN])
        yield from ((f"place {at}", places[:, at]) for at in range(CODE))
        whole = (corpus.hash[starts - 1] == _BREAK) & (corpus.hash[self.uses.ends] == _BREAK)
        heads = (corpus.place[starts] == HEADING) | (corpus.place[starts] == TITLE)
        yield "headings", np.log1p(self._sum(heads))
        yield "whole headings", np.log1p(self._sum(heads & whole))
        yield "speaks", self._sum(whole & (corpus.place[starts] == SPEAKER)) > 0
        yield "alone", self._share(whole)

    def _form(self) -> Iterator[tuple[str, Floats]]:
        corpus, one = self.corpus, self.examples
        size = one.ends - one.starts
        own = np.minimum(one.starts[:, None] + np.arange(size.max()), one.ends[:, None] - 1)
        once = np.arange(size.max()) < size[:, None]
        zipf = corpus.zipf[own].clip(25) / 10
        han = corpus.shape[one.starts] & HAN > 0
        rate = np.log10(self.counts / (len(corpus.hash) + 20_000)) + 9
        letters = (corpus.size[own] * once).sum(1)
        yield "words", ((corpus.shape[own] & words.GLUED == 0) & once).sum(1)
        yield "one word", size == 1
        yield "letters", np.log(letters * np.where(han, 3, 1))
        yield "rarest", zipf.min(1)
        yield "commonest", zipf.max(1)
        yield "keyness", rate - zipf.min(1)
        yield "phrase keyness", (rate - 9 - ((zipf - 9) * once).sum(1)).clip(max=10)
        yield "small inside", (corpus.shape[own] & SMALL > 0).any(1)
        yield "lower inside", (corpus.shape[own] & (CAPITAL | SMALL | HAN) == 0).any(1)
        yield "proper", self.proper
        yield "inside", self._share(self.inside)
        for side, places in (("first", one.starts), ("last", one.ends - 1)):
            yield f"{side} zipf", corpus.zipf[places].clip(25) / 10
            yield f"{side} bound", np.log(self.counts / corpus.count_of(places)).clip(max=0)
            yield f"{side} letters", np.log(corpus.size[places] * np.where(han, 3.0, 1))

    def _company(self, neighbours: Sequence[str]) -> Iterator[tuple[str, Floats]]:
        corpus, starts, ends = self.corpus, self.uses.starts, self.uses.ends
        sides = {"before": starts - 1, "first": starts, "last": ends - 1, "after": ends}
        for side, places in sides.items():
            shape = corpus.shape[places]
            for bit, name in enumerate(_SHAPES.split()):
                yield f"{side} {name}", self._share(shape & 1 << bit > 0)
            tags = self._shares(corpus.tag[places], len(TAGS))
            yield from ((f"{side} -{tag}", tags[:, at]) for at, tag in enumerate(TAGS) if tag)
        known = np.array([hash_of(key) for key in neighbours], np.uint64)
        order = known.argsort()
        bounded = np.ones(len(starts), np.bool_)
        for side in ("before", "after"):
            hashes, shape = corpus.hash[sides[side]], corpus.shape[sides[side]]
            at = order[known.searchsorted(hashes, sorter=order) % len(known)]
            shares = self._shares(np.where(known[at] == hashes, at, len(known)), len(known) + 1)
            yield from ((f"{side}: {key}", shares[:, at]) for at, key in enumerate(neighbours))
            # Each mark counts as another word, since a name may well stand beside marks alone.
            unlike = np.where(shape & MARK, sides[side].astype(np.uint64), hashes)
            distinct, most = self._variety(unlike)
            yield f"{side} variety", np.log(distinct) / np.log(self.counts + 1)
            yield f"{side} same", (most - 1) / self.counts
            unlike = np.where(shape & SMALL, sides[side].astype(np.uint64), unlike)
            yield f"{side} same word", (self._variety(unlike)[1] - 1) / self.counts
            bounded &= shape & (MARK | SMALL) > 0
        following = corpus.hash.take(ends[:, None] + np.arange(_REFERS), mode="clip")
        for pronouns in _PRONOUNS:
            hashes = np.array(list(map(hash_of, pronouns.split())), np.uint64)
            yield f"then {pronouns}", self._share(np.isin(following, hashes).sum(1) > 0)
        yield "bounded", self._share(bounded)
        yield "bounded uses", np.log1p(self._sum(bounded))
        # Wording that is repeated whole, such as a footer, says one thing many times.
        around = corpus.hash.take([starts - 2, starts - 1, ends, ends + 1], mode="clip")
        distinct = self._variety(np.array([3, 5, 7, 11], np.uint64) @ around)[0]
        yield "wordings", np.log(distinct)
        yield "fresh", distinct / self.counts

    def _sum(self, flags: Flags) -> Floats:
        return np.add.reduceat(flags, self.firsts, dtype=np.float32)

    def _share(self, flags: Flags) -> Floats:
        """As its square root, since a first use of a sort says more than a tenth."""
        return np.sqrt(self._sum(flags) / self.counts)

    def _shares(self, values: NDArray[np.integer], size: int) -> Floats:
        cells = np.bincount(self.which * size + values, minlength=len(self.names) * size)
        return np.sqrt(cells.reshape(-1, size) / self.counts[:, None], dtype=np.float32)

    def _variety(self, values: NDArray[np.integer]) -> tuple[Indices, Indices]:
        """For each name, how many values its uses have, and how many have the commonest."""
        short = (values.astype(np.uint64) * np.uint64(words.BASE) >> np.uint64(32)).astype(np.int64)
        pairs, counts = np.unique(self.which << 32 | short, return_counts=True)
        distinct = np.bincount(pairs >> 32)
        return distinct, np.maximum.reduceat(counts, distinct.cumsum() - distinct)
