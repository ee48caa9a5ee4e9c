"""Candidate names with their scores."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
import numpy as np

from rawikid.text.amounts import is_weekday
from rawikid.text.dates import find_dates
from rawikid.wiki.plan.corpus import Corpus, Hashes, Uses
from rawikid.wiki.plan.features import Candidates, candidates_in
from rawikid.wiki.plan.model import SURELY_REAL, Model, chance, traits_of
from rawikid.wiki.plan.people import ONLY_FOR_PEOPLE
from rawikid.wiki.plan.reading import BREAK, HEADING, SEPARATOR, TITLE
from rawikid.wiki.plan.subject import KINDS, SubjectKind
from rawikid.wiki.plan.words import CAPITAL, HAN, MARK, SMALL, UPPER, name_words

# Names that have a lower logit of being real are not kept.
_KEPT = -2.0
_FIRST_NAMES = 3
_COMMON_ZIPF = 52
_PERSON = KINDS.index("person")


class Name(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A name as it is usually written, and the keys of its words. `uses` are by source.

    `kinds` has a probability for each of `KINDS`. `fuller` has, for a surname, each use with
    first names: a text often gives those only once.
    """

    text: str
    words: tuple[str, ...]
    real: float
    probability: float
    kinds: tuple[float, ...]
    proper: bool
    uses: dict[int, int]
    fuller: tuple[tuple[str, int], ...] = ()


class _Counted(msgspec.Struct, frozen=True):
    """A name before its words are read. Its scores are logits."""

    hash: int
    spans: list[tuple[int, int]]  # its usual spelling, then its uses with first names
    real: float
    discussed: float
    kinds: list[float]
    proper: bool
    speaks: bool
    in_text: bool  # as a name, and not only in titles and headings
    uses: dict[int, int]


class Scorer:
    """`sources` numbers those of the corpus, and `written` reads one's words by its number."""

    def __init__(
        self, model: Model, corpus: Corpus, sources: Sequence[int], written: Callable[[int], str]
    ) -> None:
        self._model, self._corpus, self._written = model, corpus, written
        self._sources = np.array(sources)

    def likely(self, among: Hashes | None = None) -> dict[int, Name]:
        """By their hashes, the names that may be real: all, or those `among` some hashes."""
        return self._named(candidates_in(self._corpus, among), _KEPT)

    def given(self, names: Iterable[str]) -> dict[int, Name]:
        """These names whatever their scores, if they are used at all."""
        found = [self._corpus.uses_of(name.lower()) for name in names]
        found = list({int(one.names[0]): one for one in found if len(one.names)}.values())
        return self._named(Candidates.in_batches(self._corpus, Uses.joined(found), 1), -math.inf)

    def _named(self, batches: Iterable[Candidates], least: float) -> dict[int, Name]:
        # A source's words are read once, after all the names are known.
        counted = [one for batch in batches for one in self._counted(batch, least)]
        texts = self._texts({span for one in counted for span in one.spans})
        counted.sort(key=lambda one: sum(one.uses.values()))
        return {one.hash: self._name(one, [texts[span] for span in one.spans]) for one in counted}

    def _name(self, one: _Counted, texts: list[tuple[str, int]]) -> Name:
        [(text, _), *fuller] = texts
        traits, words = traits_of(text), name_words(text)
        real = self._model.is_real(one.real, traits)
        odds = list(map(math.exp, self._model.kinds.with_traits(one.kinds, traits)))
        keys = tuple(word.key for word in words if not word.shape & MARK)
        if one.speaks:
            odds, real = _only("person"), max(real, SURELY_REAL)
        elif not one.in_text or _is_no_name(text, keys):
            odds, real = _only("concept"), _KEPT
        elif one.proper and len(keys) > 1 and keys[0] in ONLY_FOR_PEOPLE:
            odds = _only("person")
        elif not one.proper and not any(word.shape & HAN for word in words):
            odds[:3] = 0, 0, 0  # people, places and organisations have capitals
        full = tuple(use for use in fuller if not _is_no_name(use[0], use[0].lower().split()))
        scores = chance(real), self._model.probability(real, one.discussed)
        kinds = tuple(odd / sum(odds) for odd in odds)
        return Name(text, keys, *scores, kinds, one.proper, one.uses, full)

    def _counted(self, batch: Candidates, least: float) -> Iterator[_Counted]:
        model, one = self._model, batch.examples
        table = batch.table(model.neighbours)
        real, kinds = model.real_logits(table), model.kinds.logits(table)
        discussed = model.discussed.logits(table)[:, 0]
        speaks, proper, several = table["speaks"], batch.proper >= 0.5, one.ends - one.starts > 1
        in_text = np.expm1(table["headings"]) < batch.counts - 0.5
        # "Although Lee" has its first capital only where it opens a sentence.
        opens = np.logical_and.reduceat(self._corpus.opens(batch.uses.starts), batch.firsts)
        is_common = self._corpus.zipf[one.starts] >= _COMMON_ZIPF
        in_text &= ~(opens & several & proper & is_common & self._corpus.is_ordinary(one.starts))
        sources = self._sources[self._corpus.source_at(batch.uses.starts)]
        for at in np.flatnonzero((real / 2 >= least) | proper | speaks).tolist():
            own = slice(batch.firsts[at], batch.firsts[at] + batch.counts[at])
            spans = [(int(one.starts[at]), int(one.ends[at]))]
            if proper[at] and not several[at] and kinds[at, _PERSON] > kinds[at].max() - 1:
                spans += self._with_first_names(batch.uses[own])
            yield _Counted(
                int(batch.names[at]),
                spans,
                float(real[at]),
                float(discussed[at]),
                kinds[at].tolist(),
                bool(proper[at]),
                bool(speaks[at]),
                bool(in_text[at]),
                dict(Counter(sources[own].tolist())),
            )

    def _with_first_names(self, uses: Uses) -> Iterator[tuple[int, int]]:
        corpus, starts = self._corpus, uses.starts
        for _ in range(_FIRST_NAMES):
            before = starts - 1
            shape = corpus.shape[before]
            named = shape & (CAPITAL | UPPER | SMALL) == CAPITAL
            named |= (shape & CAPITAL > 0) & (corpus.size[before] == 1) & ~corpus.opens(before)
            starts = starts - (named & ~(corpus.opens(before) & corpus.is_ordinary(before)))
        whole = (starts < uses.starts) & (corpus.shape[uses.ends] & CAPITAL == 0)
        whole &= ~np.isin(corpus.place[starts], (HEADING, TITLE))
        return zip(starts[whole].tolist(), uses.ends[whole].tolist(), strict=True)

    def _texts(self, spans: set[tuple[int, int]]) -> dict[tuple[int, int], tuple[str, int]]:
        """The text of each range of words, and the number of its source."""
        texts, words, first, number = {}, [BREAK.written], 0, 0
        for start, end in sorted(spans):
            if start >= first + len(words):
                [at] = self._corpus.source_at(np.array([start]))
                number, first = int(self._sources[at]), int(self._corpus.firsts[at])
                words = self._written(number).split(SEPARATOR)
            text = "".join(words[start - first : end - first]).replace("`", "")
            texts[start, end] = " ".join(text.lstrip(" -‑·・.").split()), number
        return texts


def _is_no_name(text: str, words: Sequence[str]) -> bool:
    """A date, or a name with a word before its form of address: "poor Mrs. Lee"."""
    is_date = is_weekday(text) or any(len(text) <= day.end - day.start for day in find_dates(text))
    return is_date or any(word.rstrip(".") in ONLY_FOR_PEOPLE for word in words[1:-1])


def _only(kind: SubjectKind) -> list[float]:
    return [float(one == kind) for one in KINDS]
