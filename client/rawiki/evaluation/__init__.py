"""Ranking quality on a data set in BEIR layout, measured through a real daemon."""

import os
import tempfile
import time
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from rawiki.client import Client
from rawiki.errors import Conflict, InvalidRequest, InvalidSettings, Unavailable
from rawiki.evaluation.dataset import GradedQuery, read_questions, write_sources
from rawiki.evaluation.metrics import score
from rawiki.evaluation.private import Sections, full_search, private_daemon
from rawiki.exchange import OnProgress
from rawiki.paths import Paths
from rawiki.protocol.envelope import Progress
from rawiki.protocol.search import MAX_TOP_K, Mode, Search, SearchResult

__all__ = ["Evaluation", "evaluate"]

# Marks a folder as one whose files an evaluation may replace.
_MARK = "rawiki-eval-1"


class Evaluation(msgspec.Struct, frozen=True):
    """Means over the queries, each cut at ten documents."""

    dataset: str
    split: str
    mode: str
    deep: bool
    model: str
    documents: int
    queries: int
    ndcg_at_10: float
    recall_at_10: float
    mrr_at_10: float


class LoadedCorpus(msgspec.Struct, frozen=True):
    """A daemon whose only base is a corpus. `ids` gives the document of each source's path."""

    client: Client
    ids: dict[str, str]

    def answers(self, questions: Sequence[GradedQuery], **options: Any) -> Iterator[SearchResult]:
        began = time.monotonic()
        for done, question in enumerate(questions, 1):
            yield full_search(self.client, Search(question.text, **options))
            if self.client.on_progress:
                left = (time.monotonic() - began) / done * (len(questions) - done)
                self.client.on_progress(Progress("search", None, done, len(questions), left))

    def rankings(self, questions: Sequence[GradedQuery], mode: Mode, deep: bool) -> list[list[str]]:
        # Several hits can be passages of one document.
        results = self.answers(questions, mode=mode, deep=deep, top_k=MAX_TOP_K, min_score=0)
        return [[self.ids[hit.path] for hit in result.hits] for result in results]


def evaluate(
    folder: str | os.PathLike[str],
    *,
    split: str = "test",
    mode: Mode = "hybrid",
    deep: bool = False,
    limit: int | None = None,
    model: str | None = None,
    keep: str | os.PathLike[str] | None = None,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Search for the split's first `limit` queries, with the user's model settings.

    `model` tries another embedder. `keep` is a folder in which the vectors last until the next run.
    """
    if limit is not None and limit < 1:
        raise InvalidRequest("The limit must be 1 or more.")
    dataset = Path(folder).expanduser().resolve()
    questions = read_questions(dataset, split)[:limit]
    sections = _model_settings("" if mode == "keyword" else model)
    with tempfile.TemporaryDirectory(prefix="rawiki-eval-") as scratch:
        place = Path(keep or scratch).expanduser().resolve()
        with loaded_corpus(dataset, place, sections, on_progress) as corpus:
            scores = score(questions, corpus.rankings(questions, mode, deep))
            embedder = next(m for m in corpus.client.status().models if m.role == "embedder")
    return Evaluation(
        dataset=dataset.name,
        split=split,
        mode=mode,
        deep=deep,
        model=embedder.name,
        documents=len(corpus.ids),
        queries=len(questions),
        ndcg_at_10=scores.ndcg,
        recall_at_10=scores.recall,
        mrr_at_10=scores.mrr,
    )


@contextmanager
def loaded_corpus(
    dataset: Path, place: Path, sections: Sections, on_progress: OnProgress | None = None
) -> Iterator[LoadedCorpus]:
    if place.exists() and not (place / _MARK).exists() and (place.is_file() or os.listdir(place)):
        raise Conflict(f"{place} holds other files. Name a new or an empty folder to keep.")
    place.mkdir(parents=True, exist_ok=True)
    (place / _MARK).touch()
    with private_daemon(place / "home", sections, on_progress) as client:
        ids = write_sources(dataset, place / "corpus" / "raw")
        client.init(str(place / "corpus"), settings={"compile": "manual"})
        for problem in client.learn().bases[0].failed:
            raise Unavailable(f"Document {ids[problem.path]} cannot be learned: {problem.message}")
        client.wait()
        yield LoadedCorpus(client, ids)


def _model_settings(model: str | None) -> Sections:
    file = Paths.resolve().settings_file
    try:
        own = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        sections = {name: dict(own.get(name, {})) for name in ("embedder", "reranker", "models")}
    except (OSError, TypeError, ValueError) as error:
        raise InvalidSettings(f"{file}: {error}. Correct it, or remove it.") from None
    embedder = sections["embedder"]
    embedder["on_battery"] = True
    if model is not None and model != embedder.get("model"):
        for of_one_model in ("query_prefix", "passage_prefix", "window_tokens"):
            embedder.pop(of_one_model, None)
        if model and os.path.isdir(os.path.expanduser(model)):
            model = str(Path(model).expanduser().resolve())
            embedder.pop("url", None)
        embedder["model"] = model
    return sections
