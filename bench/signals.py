"""The candidates of the training queries with their signals and labels, for `bench.tune`."""

import pickle
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np

from bench.sets import small_bases, strangers
from rawiki.evaluation.dataset import GradedQuery, read_questions, write_sources
from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.projection.chunking import embedded_text
from rawikid.projection.projection import Projection
from rawikid.search.candidates import QueryReading, QueryVector, Target, gather
from rawikid.search.filters import Filters
from rawikid.search.question import parse
from rawikid.search.signals import Signals
from rawikid.settings import Settings
from rawikid.sources.reader import Reader
from rawikid.sources.scan import scan
from rawikid.wiki.article.searchable import article_text

REAL_QUERIES = 600
STRANGE_QUERIES = 100
_LOADING_SECONDS = 600


class Sample(msgspec.Struct):
    """One query in one set. `origin` is the set that it comes from."""

    question: GradedQuery
    origin: str
    signals: Signals
    documents: list[str]
    texts: list[str]
    small: bool = False


def open_models() -> closing[Models]:
    return closing(Models(Settings(), Paths.resolve().models, lambda _: None))


def collect(data: Path, name: str, keep: Path, models: Models) -> list[Sample]:
    """In the whole corpus, and in small bases, where less matches by chance."""
    layout, index = Layout(keep / name), keep / name / "index"
    ids = write_sources(data / name, layout.raw)
    real = read_questions(data / name, "train")[:REAL_QUERIES]
    strange = [
        (other, msgspec.structs.replace(each, grades={}))
        for other in strangers(name)
        for each in read_questions(data / other, "train")[:STRANGE_QUERIES]
    ]
    embed = cache(lambda text: models.embed_query(text, _LOADING_SECONDS))
    samples = []
    bases = [(set(ids.values()), real), *small_bases(real)]
    for number, (documents, questions) in enumerate(bases):
        asked = [(name, each) for each in questions]
        asked += strange[number - 1 :: len(bases) - 1] if number else strange
        files = {path: document for path, document in ids.items() if document in documents}
        with _learned(layout, index, files, models) as target:
            for origin, question in asked:
                vector = QueryVector(models.embedder(), embed(question.text))
                samples.append(sample(target, files, origin, question, vector, bool(number)))
    return samples


def sample(
    target: Target,
    ids: dict[str, str],
    origin: str,
    question: GradedQuery,
    vector: QueryVector,
    small: bool,
) -> Sample:
    pool = target.projection.read(
        partial(gather, target, [QueryReading(parse(question.text), vector)], "hybrid", Filters())
    )
    rows = [passage.row for passage in pool.passages]
    texts = [embedded_text(row.title, row) for row in rows]
    return Sample(question, origin, pool.signals, [ids[row.path] for row in rows], texts, small)


@contextmanager
def _learned(layout: Layout, index: Path, ids: dict[str, str], models: Models) -> Iterator[Target]:
    """A reset keeps the vectors, so nothing is embedded twice."""
    limits = Settings().limits
    with closing(Projection(index, lambda: layout, Reader(limits), limits, article_text)) as built:
        built.reset()
        files = scan(layout, limits.nesting).files
        built.learn([files[path] for path in ids], [])
        while built.embed(models, 256):
            pass
        yield Target("set", "set", layout, built)


class Verdicts:
    """The cross-encoder's logits, kept from run to run since they take long."""

    def __init__(self, file: Path, models: Models) -> None:
        self._file, self._models = file, models
        self._known = pickle.loads(file.read_bytes()) if file.exists() else {}

    def of(self, query: str, texts: list[str]) -> np.ndarray:
        if new := [text for text in texts if (query, text) not in self._known]:
            logits = self._models.rerank(query, new, _LOADING_SECONDS)
            self._known |= {(query, t): float(v) for t, v in zip(new, logits, strict=True)}
        return np.array([self._known[query, text] for text in texts])

    def save(self) -> None:
        self._file.write_bytes(pickle.dumps(self._known))
