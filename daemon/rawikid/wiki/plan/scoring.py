"""Candidate names with their scores."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
import numpy as np

from rawikid.wiki.plan.corpus import Corpus, Hashes, Uses
from rawikid.wiki.plan.features import Candidates, candidates_in
from rawikid.wiki.plan.model import Model
from rawikid.wiki.plan.reading import BREAK, HEADING, SEPARATOR, TITLE
from rawikid.wiki.plan.subject import KINDS
from rawikid.wiki.plan.words import CAPITAL, HAN, MARK, SMALL, UPPER, name_words

# Names that are less likely to be real than this are not kept.
_KEPT = 0.1
_FIRST_NAMES = 3
_PERSON = KINDS.index("person")


class Name(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A name as it is usually written, and the keys of its words. `uses` are by source.

    `kinds` has a probability for each of `KINDS`. `fuller` has, for a surname, each use with
    first names: a text often gives those only once.
    """

    text: str
    words: tuple[str, ...]
    real: float
    discussed: float
    kinds: tuple[float, ...]
    proper: bool
    uses: dict[int, int]
    fuller: tuple[tuple[str, int], ...] = ()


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
        return self._named(Candidates.in_batches(self._corpus, Uses.joined(found), 1), 0)

    def _named(self, batches: Iterable[Candidates], least: float) -> dict[int, Name]:
        # A source's words are read once, after all the names are known.
        rows = [row for batch in batches for row in self._rows(batch, least)]
        texts = self._texts({span for *_, spans in rows for span in spans})
        names = {}
        for value, name, [own, *fuller] in sorted(rows, key=lambda row: sum(row[1].uses.values())):
            text = texts[own][0]
            words = tuple(word.key for word in name_words(text) if not word.shape & MARK)
            full = tuple(texts[span] for span in fuller)
            names[value] = msgspec.structs.replace(name, text=text, words=words, fuller=full)
        return names

    def _rows(
        self, batch: Candidates, least: float
    ) -> Iterator[tuple[int, Name, list[tuple[int, int]]]]:
        corpus, model, one = self._corpus, self._model, batch.examples
        table = batch.table(model.neighbours)
        real, discussed = model.is_real(table), model.is_discussed(table)
        kinds = model.kind_chances(table)
        speaks = table.columns["speaks"] > 0
        kinds[speaks], real[speaks] = np.eye(len(KINDS))[_PERSON], real[speaks].clip(0.9)
        proper = batch.proper >= 0.5
        # In a script with capitals, what has none is no person, place or organisation.
        kinds[
            ~proper & ~speaks & (corpus.shape[one.starts] & HAN == 0), : KINDS.index("product")
        ] = 0
        sources = self._sources[corpus.source_at(batch.uses.starts)]
        several = one.ends - one.starts > 1
        for at in np.flatnonzero((real >= least) | proper & several).tolist():
            own = slice(batch.firsts[at], batch.firsts[at] + batch.counts[at])
            spans = [(int(one.starts[at]), int(one.ends[at]))]
            if proper[at] and not several[at] and kinds[at, _PERSON] > 0.2:
                spans += self._with_first_names(batch.uses[own])
            scores = float(real[at]), float(discussed[at]), tuple(kinds[at].tolist())
            name = Name("", (), *scores, bool(proper[at]), dict(Counter(sources[own].tolist())))
            yield int(batch.names[at]), name, spans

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
