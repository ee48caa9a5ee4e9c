"""The candidates of the training queries with their signals and labels, for `bench.tune`."""

import pickle
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from bench.sets import strangers
from rawiki.evaluation.dataset import Question, read_questions, write_sources
from rawiki.paths import Paths
from rawikid.bases.layout import Layout
from rawikid.models.service import Models
from rawikid.projection.chunking import embedded_text
from rawikid.projection.projection import Projection
from rawikid.search.candidates import QueryVector, Target, gather
from rawikid.search.filters import Filters
from rawikid.search.question import parse
from rawikid.search.signals import Signals
from rawikid.settings import Settings
from rawikid.sources.reader import Reader
from rawikid.sources.scan import scan
from rawikid.wiki.format.searchable import article_text

REAL_QUERIES = 600
STRANGE_QUERIES = 100
_LOADING_SECONDS = 600


class Sample(msgspec.Struct):
    """One query in one set. `origin` is the set that it comes from."""

    question: Question
    origin: str
    signals: Signals
    documents: list[str]
    texts: list[str]


def open_models() -> closing[Models]:
    return closing(Models(Settings(), Paths.resolve().models, lambda _: None))


def collect(data: Path, name: str, keep: Path, models: Models) -> list[Sample]:
    layout, limits = Layout(keep / name), Settings().limits
    ids = write_sources(data / name, layout.raw)
    reader = Reader(limits)
    projection = Projection(keep / name / "index", lambda: layout, reader, limits, article_text)
    files = scan(layout, limits.nesting).files.values()
    projection.learn([stat for stat in files if not projection.is_current(stat)], [])
    while projection.embed(models, 256):
        pass
    target = Target(name, name, layout, projection)
    asked = [(name, each) for each in read_questions(data / name, "train")[:REAL_QUERIES]]
    for other in strangers(name):
        for each in read_questions(data / other, "train")[:STRANGE_QUERIES]:
            asked.append((other, msgspec.structs.replace(each, grades={})))
    samples = []
    for origin, question in asked:
        vector = QueryVector(models.embedder(), models.embed_query(question.text, _LOADING_SECONDS))
        pool = projection.read(
            partial(gather, target, parse(question.text), vector, "hybrid", Filters())
        )
        rows = [passage.row for passage in pool.passages]
        texts = [embedded_text(row.title, row) for row in rows]
        samples.append(Sample(question, origin, pool.signals, [ids[r.path] for r in rows], texts))
    projection.close()
    return samples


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
