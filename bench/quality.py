"""Ranking quality and the default `min_score` on the test queries, beside peers."""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.peers import Bm25s, LanceHybrid
from bench.sets import SETS, strangers
from rawiki.evaluation import LoadedCorpus, loaded_corpus
from rawiki.evaluation.dataset import GradedQuery, read_questions, read_records, source_text
from rawiki.evaluation.metrics import score
from rawiki.protocol.search import DEFAULT_MIN_SCORE, MAX_TOP_K

STRANGE_QUERIES = 30
MAINS = {"embedder": {"on_battery": True}}


def strange_questions(data: Path, name: str) -> list[GradedQuery]:
    others = (read_questions(data / other, "test") for other in strangers(name))
    return [question for each in others for question in each[:STRANGE_QUERIES]]


def measure(data: Path, name: str, keep: Path, plain: bool) -> dict[str, float]:
    questions, strange = read_questions(data / name, "test"), strange_questions(data, name)
    figures = {}
    with loaded_corpus(data / name, keep / name, MAINS) as corpus:
        for mode in ("keyword", "semantic"):
            figures[mode] = score(questions, corpus.rankings(questions, mode, False)).ndcg
        figures |= _ours("hybrid", corpus, questions, strange, deep=False)
        figures |= _ours("deep", corpus, questions, strange, deep=True)
        lance = LanceHybrid(corpus.client, None, keep / name)
    found = [[corpus.ids[path] for path in lance.search(q.text, MAX_TOP_K)] for q in questions]
    figures["LanceDB hybrid"] = score(questions, found).ndcg
    bm25 = Bm25s({str(r.id): source_text(r) for r in read_records(data / name / "corpus.jsonl")})
    figures["bm25s"] = score(questions, [bm25.search(q.text, 10) for q in questions]).ndcg
    if plain:
        sections = MAINS | {"models": {"runtime": "torch"}}
        with loaded_corpus(data / name, keep / f"{name}-torch", sections) as corpus:
            found = corpus.rankings(questions, "hybrid", False)
        figures["hybrid on sentence-transformers"] = score(questions, found).ndcg
    return figures


def _ours(
    label: str,
    corpus: LoadedCorpus,
    questions: Sequence[GradedQuery],
    strange: Sequence[GradedQuery],
    deep: bool,
) -> dict[str, float]:
    results = list(corpus.answers(questions, deep=deep, top_k=MAX_TOP_K, min_score=0))
    rankings = [[corpus.ids[hit.path] for hit in result.hits] for result in results]
    # A question keeps its hits if a right one among its first ten is still shown.
    right = [
        [hit.score for hit in result.hits[:10] if corpus.ids[hit.path] in question.grades]
        for question, result in zip(questions, results, strict=True)
    ]
    return {
        label: score(questions, rankings).ndcg,
        f"{label}: real questions with hits": float(
            np.mean([result.hits[0].score >= DEFAULT_MIN_SCORE for result in results])
        ),
        f"{label}: right hits kept": float(
            np.mean([scores[0] >= DEFAULT_MIN_SCORE for scores in right if scores])
        ),
        f"{label}: unrelated questions with none": float(
            np.mean([not result.hits for result in corpus.answers(strange, deep=deep)])
        ),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    parser.add_argument("--keep", type=Path, help="a folder in which vectors last between runs")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--plain", nargs="*", default=SETS, help="sets to embed without int8 too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for each in options.sets:
            kept = (options.keep or Path(scratch)).resolve()
            measured = measure(options.data / "retrieval", each, kept, each in options.plain)
            for what, value in measured.items():
                print(f"{each:12} {what:42} {value:.4f}", flush=True)
