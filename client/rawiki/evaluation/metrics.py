"""nDCG, recall and reciprocal rank, by scikit-learn and as trec_eval defines them."""

from collections.abc import Sequence

import msgspec
import numpy as np
from sklearn.metrics import label_ranking_average_precision_score, ndcg_score, recall_score

from rawiki.evaluation.dataset import Question

DEPTH = 10


class Scores(msgspec.Struct, frozen=True):
    ndcg: float
    recall: float
    mrr: float


def score(questions: Sequence[Question], rankings: Sequence[Sequence[str]]) -> Scores:
    """The means over all questions. A ranking holds documents' ids, best first."""
    rows = [_score_one(*pair) for pair in zip(questions, rankings, strict=True)]
    return Scores(*map(float, np.mean(rows, axis=0)))


def _score_one(question: Question, ranking: Sequence[str]) -> tuple[float, float, float]:
    # Some sets take their queries from the corpus, and BEIR does not count such a match.
    others = (each for each in ranking if each != question.id or each in question.grades)
    top = list(dict.fromkeys(others))[:DEPTH]
    found = [question.grades.get(each, 0) for each in top] + [0] * (DEPTH - len(top))
    missed = [grade for each, grade in question.grades.items() if each not in top]
    grades = np.array(found + missed)
    places = np.arange(len(grades))
    ndcg = ndcg_score([grades], [-places], k=DEPTH, ignore_ties=True)
    recall = recall_score(grades > 0, places < DEPTH)
    if not any(found):
        return ndcg, recall, 0.0
    # With one relevant label, this precision is the reciprocal of its rank.
    first = places == np.flatnonzero(grades)[0]
    return ndcg, recall, label_ranking_average_precision_score([first], [-places])
