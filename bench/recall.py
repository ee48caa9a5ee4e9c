"""Recall at 10 of the vector scan against the exact one, on real vectors."""

import argparse
from pathlib import Path

import numpy as np

from bench.sets import SETS
from bench.signals import open_models
from rawiki.evaluation.dataset import read_questions
from rawikid.models.service import Models
from rawikid.projection.backlog import Backlog, centre
from rawikid.projection.vectors.nearest import nearest, similarity
from rawikid.search.candidates import BY_MEANING

_LOADING_SECONDS = 600


def recall(dataset: Path, kept: Path, models: Models) -> float:
    embedder = models.embedder()
    [folder] = kept.glob("home/index/*/projection/vectors")
    store = Backlog(folder).store(embedder.key)
    segments, digests = store.segments(), np.unique(store.digests())
    shares = []
    for question in read_questions(dataset, "test"):
        query = models.embed_query(question.text, _LOADING_SECONDS)
        exact = digests[np.argsort(-similarity(segments, query, digests).cosine)[:10]]
        found = nearest(segments, query, centre(embedder), digests, BY_MEANING)[:10]
        shares.append(np.isin(exact, found).mean())
    return float(np.mean(shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    parser.add_argument("keep", type=Path, help="the folder that `bench.quality --keep` filled")
    options = parser.parse_args()
    with open_models() as opened:
        for name in SETS:
            share = recall(options.data / "retrieval" / name, options.keep / name, opened)
            print(f"{name:12} {share:.4f}", flush=True)
